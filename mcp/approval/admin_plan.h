#pragma once

#include "mcp/approval/planning.h"

namespace countersign {

// One DDL or maintenance statement, on a connection in admin mode.
[[nodiscard]] Result<PlannedWrite> planAdmin(DatabaseAccess &database, const CallContext &call,
                                             std::string_view connection,
                                             const sql::Statement &statement);

} // namespace countersign
