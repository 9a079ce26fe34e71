#pragma once

#include "mcp/database/dsn.h"
#include "mcp/database/odbc/odbc_handle.h"
#include "mcp/database/work_limits.h"

#include <memory>

namespace countersign {

// A connection on which nothing commits by itself.
class OdbcConnection {
public:
    [[nodiscard]] static Result<std::unique_ptr<OdbcConnection>> open(const Dsn &dsn,
                                                                      const Limits &limits);
    ~OdbcConnection();

    [[nodiscard]] SQLHDBC handle() const { return m_connection.get(); }
    // One of SQLGetInfo's texts.
    [[nodiscard]] std::string info(SQLUSMALLINT kind) const;
    // As far as the driver knows without asking.
    [[nodiscard]] bool isAlive() const;
    // With SQL_COMMIT or SQL_ROLLBACK.
    [[nodiscard]] Result<> endTransaction(SQLSMALLINT how);

private:
    OdbcConnection();
    Result<> connect(const std::string &text, std::chrono::seconds timeout);

    OdbcHandle m_environment{SQL_HANDLE_ENV, SQL_NULL_HANDLE};
    OdbcHandle m_connection;
};

} // namespace countersign
