#pragma once

#include "mcp/preview/changes.h"

namespace countersign {

// The changes of one statement, by their indexes, in rounds. Taking them back round by round breaks
// no unique or foreign key on the way. Nothing if they wait for each other in a circle.
using UndoRounds = std::vector<std::vector<size_t>>;
[[nodiscard]] std::optional<UndoRounds> undoRounds(std::span<const Change> changes);

inline constexpr std::string_view whyNoUndoOrder =
    "Its rows swap unique values or refer to each other in a circle, so none can be put back "
    "first.";

} // namespace countersign
