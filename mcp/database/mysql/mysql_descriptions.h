#pragma once

#include "mcp/database/catalog.h"
#include "mcp/database/rows.h"

namespace countersign {

// One aspect of some tables of one schema, such as their columns.
struct MySqlDescriptionPart {
    // Takes the schema, then the tables' names in place of {}. Each row starts with a table's name.
    std::string_view query;
    void (*add)(TableDescription &table, const Row &row);
};

// In the order in which they must be added.
[[nodiscard]] std::vector<MySqlDescriptionPart> mySqlDescriptionParts(bool isMariaDb);

} // namespace countersign
