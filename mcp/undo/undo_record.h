#pragma once

#include "mcp/preview/changes.h"

namespace countersign {

// Where a write went, and as whom. It holds no secret, so a new password does not void an undo.
struct UndoOrigin {
    std::string connection;
    std::string location;
    std::string user;
};

// The rows that each statement of a write changed, in the order in which they ran.
using UndoSteps = std::vector<Changes>;

// CBOR.
[[nodiscard]] std::string encodeUndoRecord(const UndoOrigin &origin, const UndoSteps &steps);
[[nodiscard]] Result<UndoOrigin> undoOriginOf(std::string_view record);
// Against the tables as they are now. Fails if their columns or keys have changed.
[[nodiscard]] Result<UndoSteps> undoStepsOf(Workbench &bench, std::string_view record);

} // namespace countersign
