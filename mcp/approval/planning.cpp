#include "mcp/approval/planning.h"

#include "mcp/approval/row_write_plan.h"

namespace countersign {

Result<PlannedWrite> planWrite(DatabaseAccess &database, UndoStore &undo, const CallContext &call,
                               const WriteOrder &order)
{
    const Result<WriteTarget> target =
        database.checkWrite(call, order.connection, order.statements);
    RETURN_IF_FAILED(target);
    return PlannedWrite{*target, makeRowWritePlan(database, undo, *target, order.statements)};
}

} // namespace countersign
