#pragma once

#include "mcp/database/catalog.h"

namespace countersign {

// The name as describe_table takes it: with its schema where needed, and quoted if it has a dot.
[[nodiscard]] std::string displayName(const TableSummary &table);

// What is empty or usual is left out: agents pay for every byte.
[[nodiscard]] std::string tableJson(const TableDescription &table);
// Columns and keys only, one short string each.
[[nodiscard]] std::string tableOutlineJson(const TableDescription &table);

} // namespace countersign
