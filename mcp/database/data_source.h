#pragma once

#include "mcp/database/dsn.h"
#include "mcp/database/session_pool.h"

namespace countersign {

// The way to one database: its pool of sessions, and all that opening one takes, such as an SSH
// tunnel.
class DataSource {
public:
    DataSource(Dsn dsn, size_t maxSessions);

    [[nodiscard]] const Dsn &dsn() const { return m_dsn; }

    // Leases a session and runs `firstStep` on it. An idle session may have died with its server,
    // so a step that finds that out runs once more on a new one: it must be safe to repeat.
    // With a `role`, all that the session does until the lease ends is done as that role.
    [[nodiscard]] Result<SessionPool::Lease>
    lease(sql::Effect purpose, const Limits &limits,
          const std::function<Result<>(Session &)> &firstStep, const std::string &role = {});

private:
    const Dsn m_dsn;
    const std::shared_ptr<SessionPool> m_pool;
};

} // namespace countersign
