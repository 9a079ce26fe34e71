#include "mcp/approval/undo_plan.h"

#include "mcp/undo/undo_store.h"

namespace countersign {

Result<PlannedWrite> planUndo(DatabaseAccess &, UndoStore &undo, const CallContext &,
                              const std::string &id)
{
    RETURN_IF_FAILED(undo.load(id));
    return fail(Error::Code::Unavailable, "This undo record is from a newer Countersign.");
}

} // namespace countersign
