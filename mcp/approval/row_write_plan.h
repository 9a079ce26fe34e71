#pragma once

#include "mcp/approval/write_plan.h"

namespace countersign {

class UndoStore;

// For INSERT, UPDATE and DELETE: shows the rows, and commits only if they are still those.
[[nodiscard]] std::shared_ptr<WritePlan> makeRowWritePlan(DatabaseAccess &database, UndoStore &undo,
                                                          WriteTarget target,
                                                          std::vector<sql::Statement> statements);

} // namespace countersign
