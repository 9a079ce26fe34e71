#pragma once

#include "mcp/database/dsn.h"

#include <mysql.h>

namespace countersign {

// Enforces a DSN's TLS mode on one connect, which it must outlive.
class MySqlTls {
public:
    MySqlTls(const Dsn &dsn, bool isTunnelled) : m_dsn(dsn), m_isTunnelled(isTunnelled) {}

    [[nodiscard]] Result<> applyTo(MYSQL *handle, bool usesSocketFile);
    // Between the server's greeting and the TLS handshake.
    void adjustChecks(MYSQL *handle) const;

private:
    const Dsn &m_dsn;
    bool m_isTunnelled;
};

} // namespace countersign
