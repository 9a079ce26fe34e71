#pragma once

#include "mcp/database/odbc/odbc_statement.h"

namespace countersign {

// Runs statements in the way that ODBC prescribes. A database that we know can do better.
class OdbcBackend {
public:
    explicit OdbcBackend(OdbcConnection &connection) : m_connection(connection) {}
    virtual ~OdbcBackend() = default;

    // The session rolls back after these two, unless they are part of a write's transaction.
    [[nodiscard]] virtual Result<> read(const sql::Admitted &statement, RowSink &sink,
                                        bool isInWrite, const Limits &limits);
    [[nodiscard]] virtual Result<> check(const sql::Admitted &statement, bool isInWrite,
                                         const Limits &limits);

    [[nodiscard]] virtual Result<> begin(const Limits &) { return {}; }
    [[nodiscard]] virtual Result<long long> write(const sql::Admitted &statement, RowSink &sink,
                                                  const Limits &limits);

    // Where a bare table name is looked up.
    [[nodiscard]] virtual Result<std::vector<std::string>> searchedSchemas(const Limits &limits);

protected:
    [[nodiscard]] OdbcConnection &connection() const { return m_connection; }
    // Of a write that has been executed: gives the number of rows affected.
    [[nodiscard]] static Result<long long> deliverWritten(OdbcStatement &executed, RowSink &sink,
                                                          std::span<const Column> columns);

private:
    OdbcConnection &m_connection;
};

[[nodiscard]] std::unique_ptr<OdbcBackend> makePostgreSqlBackend(OdbcConnection &connection);

} // namespace countersign
