#pragma once

#include "mcp/preview/changes.h"

// What a table's definition means for a write to it. Each gives a sentence, or nothing.
namespace countersign {

[[nodiscard]] std::string triggerWarning(const TableFacts &table, const Events &events);
[[nodiscard]] Result<std::string> whyTableHasNoUndo(Workbench &bench, const TableFacts &table,
                                                    const Events &events);
[[nodiscard]] std::string whyTooManyForUndo();

} // namespace countersign
