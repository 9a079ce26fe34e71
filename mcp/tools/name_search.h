#pragma once

#include "mcp/database/catalog.h"

namespace countersign {

// Ignores letter case. With * or % the pattern must match the whole name, else any part of it.
[[nodiscard]] bool matchesPattern(std::string_view pattern, std::string_view schema,
                                  std::string_view name);

// Takes the name as it is stored or as SQL would write it, with or without its schema. An unknown
// name gets the nearest matches.
[[nodiscard]] Result<TableSummary> findTable(std::span<const TableSummary> tables,
                                             std::string_view name);

} // namespace countersign
