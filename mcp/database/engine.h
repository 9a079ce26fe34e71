#pragma once

#include "mcp/database/dsn.h"
#include "mcp/database/session.h"

namespace countersign {

struct SessionOptions {
    // A session for reading is never asked to check() or begin(), and refuses writes by itself.
    sql::Effect purpose = sql::Effect::Read;
    // If not 0, the port on 127.0.0.1 of a tunnel to the DSN's host. TLS still verifies that host.
    int tunnelPort = 0;
    // It serves only between Session::assumeRole() and dropRole(), and never as its own account.
    bool isForRoles = false;

    bool operator==(const SessionOptions &) const = default;
};

// Fails with Unavailable and a message that names the cause and its remedy.
[[nodiscard]] Result<std::unique_ptr<Session>>
openSession(const Dsn &dsn, const SessionOptions &options, const Limits &limits);

// "sqlite", "postgresql", "mysql" or "odbc".
[[nodiscard]] std::string_view engineName(sql::Dialect dialect);

} // namespace countersign
