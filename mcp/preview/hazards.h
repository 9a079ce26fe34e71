#pragma once

#include "mcp/preview/derived_rows.h"

// What a table's definition and its rows mean for a write. Each gives a sentence, or nothing.
namespace countersign {

[[nodiscard]] std::string triggerWarning(const TableFacts &table, const Events &events);
[[nodiscard]] Result<std::string> whyTableHasNoUndo(Workbench &bench, const TableFacts &table,
                                                    const Events &events);
[[nodiscard]] std::string whyRowsHaveNoUndo(const Workbench &bench, const DerivedRows &rows);
[[nodiscard]] std::string whyTooManyForUndo();
inline constexpr std::string_view rowsAreUnknown = "Its rows are not known.";

} // namespace countersign
