#pragma once

#include "mcp/database/catalog.h"

// What SQLite's pragmas leave out, and only the stored CREATE statement tells.
namespace countersign {

// Adds CHECK constraints and the expressions of generated columns.
void completeFromCreateTable(TableDescription &table, std::string_view createTable);
// Adds the expressions of columns without a name, and the condition of a partial index.
void completeFromCreateIndex(Index &index, std::string_view createIndex);

} // namespace countersign
