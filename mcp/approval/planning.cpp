#include "mcp/approval/planning.h"

#include "mcp/approval/admin_plan.h"
#include "mcp/approval/row_write_plan.h"
#include "mcp/sql/admin_statement.h"

namespace countersign {

Result<PlannedWrite> planWrite(DatabaseAccess &database, UndoStore &undo, const CallContext &call,
                               const WriteOrder &order)
{
    if (order.mayAdminister && order.statements.size() == 1) {
        // If this fails, checkWrite() does too, and logs it.
        const Result<ConnectionFacts> facts = database.facts(call, order.connection);
        if (facts && sql::isAdminStatement(facts->dsn.dialect, order.statements.front().text))
            return planAdmin(database, call, order.connection, order.statements.front());
    }
    const Result<WriteTarget> target =
        database.checkWrite(call, order.connection, order.statements);
    RETURN_IF_FAILED(target);
    return PlannedWrite{*target, makeRowWritePlan(database, undo, *target, order.statements)};
}

} // namespace countersign
