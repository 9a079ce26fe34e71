#pragma once

#include "mcp/approval/write_plan.h"

namespace countersign {

class UndoStore;

struct WriteOrder {
    std::string connection;
    std::vector<sql::Statement> statements;
    std::string reason;
    bool mayAdminister = false; // Only the built-in tool may, and never an extension.
};

struct PlannedWrite {
    WriteTarget target;
    std::shared_ptr<WritePlan> plan;
};

// Refuses whatever no approval could allow. Runs nothing and locks nothing.
[[nodiscard]] Result<PlannedWrite> planWrite(DatabaseAccess &database, UndoStore &undo,
                                             const CallContext &call, const WriteOrder &order);

} // namespace countersign
