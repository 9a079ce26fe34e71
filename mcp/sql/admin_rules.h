#pragma once

#include "mcp/sql/admin_statement.h"

namespace countersign::sql {

// Holds DDL to the gate's refusals, down to the code that it would store for a later call to run.
// `rest` is the index of the token after the object's name.
[[nodiscard]] Result<> screenAdmin(Dialect dialect, const TokenList &tokens,
                                   const AdminStatement &statement, size_t rest);

} // namespace countersign::sql
