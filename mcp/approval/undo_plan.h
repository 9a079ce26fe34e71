#pragma once

#include "mcp/approval/planning.h"

namespace countersign {

// Takes back the committed write `id`, whole or not at all.
[[nodiscard]] Result<PlannedWrite> planUndo(DatabaseAccess &database, UndoStore &undo,
                                            const CallContext &call, const std::string &id);

} // namespace countersign
