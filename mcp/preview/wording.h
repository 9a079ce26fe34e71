#pragma once

#include "mcp/preview/derived_rows.h"

namespace countersign {

// "3,500"
[[nodiscard]] std::string groupedDigits(long long number);
// "1 row", "3,500 rows"
[[nodiscard]] std::string rowsText(long long count);

struct TableSize {
    long long rows = 0;
    bool isExact = false;
};

// "Updates 12 of about 3,500 rows in track". With no table, it ends after the counts.
[[nodiscard]] std::string headlineOf(const RowCounts &counts, std::string_view table,
                                     std::optional<TableSize> size = {});

} // namespace countersign
