#pragma once

#include "mcp/database/work_limits.h"

#include <string_view>

// What a statement may reach, judged by the names in it. Both err towards yes.
namespace countersign {

class MySqlConnection;

// Directly, or through a view.
[[nodiscard]] Result<bool> mayCallStoredFunction(MySqlConnection &connection, std::string_view text,
                                                 const Limits &limits);

// A table that no rollback restores, such as one of MyISAM or Aria.
[[nodiscard]] Result<bool> mayReachNonTransactionalTable(MySqlConnection &connection,
                                                         std::string_view text,
                                                         const Limits &limits);

} // namespace countersign
