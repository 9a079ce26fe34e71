#pragma once

#include "mcp/base/result.h"
#include "mcp/sql/statement.h"

namespace countersign::sql {

struct AdminStatement;

// The gate's first layer: one statement of a known kind with the `wanted` effect, or the reason why
// not. The engine's read-only mode is the second.
[[nodiscard]] Result<Admitted> admit(Dialect dialect, const Statement &statement, Effect wanted);
// The same for the DDL and maintenance of admin mode, which admit() refuses.
[[nodiscard]] Result<AdminStatement> admitAdmin(Dialect dialect, const Statement &statement);

} // namespace countersign::sql
