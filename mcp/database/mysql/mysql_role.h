#pragma once

#include "mcp/database/work_limits.h"

#include <string_view>

// What it takes to act as a user's role on MariaDB, where a role adds to the account's rights and
// does not take its place.
namespace countersign {

class MySqlConnection;

namespace sql {
struct AdminStatement;
}

// From no role. After a failure the connection may have one all the same, which must be dropped.
[[nodiscard]] Result<> assumeMariaDbRole(MySqlConnection &connection, const std::string &role,
                                         const Limits &limits);
// Fails if the connection should have a role, and stored code has switched away from it.
[[nodiscard]] Result<> checkMariaDbRoleKept(MySqlConnection &connection, const Limits &limits);

// These two refuse what would reach past the role, to the account that all users share.
[[nodiscard]] Result<> screenUnderMariaDbRole(std::string_view text);
[[nodiscard]] Result<> screenUnderMariaDbRole(const sql::AdminStatement &statement);

} // namespace countersign
