#include "mcp/database/odbc/odbc_session.h"

#include "mcp/database/odbc/odbc_backend.h"
#include "mcp/database/odbc/odbc_catalog.h"

namespace countersign {
namespace {

std::unique_ptr<OdbcBackend> backendFor(OdbcConnection &connection)
{
    if (connection.info(SQL_DBMS_NAME) == "PostgreSQL")
        return makePostgreSqlBackend(connection);
    return std::make_unique<OdbcBackend>(connection);
}

class OdbcSession final : public Session {
public:
    explicit OdbcSession(std::unique_ptr<OdbcConnection> connection)
        : m_connection(std::move(connection)), m_backend(backendFor(*m_connection))
    {
    }

    Result<> read(const sql::Admitted &statement, RowSink &sink, const Limits &limits) override
    {
        return endRead(m_backend->read(statement, sink, m_isWriting, limits));
    }

    Result<> check(const sql::Admitted &statement, const Limits &limits) override
    {
        return endRead(m_backend->check(statement, m_isWriting, limits));
    }

    Result<> begin(const Limits &limits, OnRace) override
    {
        m_isWriting = true;
        // ODBC has no way to clear what triggers may leave on a connection.
        m_isSpent = true;
        return m_backend->begin(limits);
    }

    Result<long long> write(const sql::Admitted &statement, RowSink &sink,
                            const Limits &limits) override
    {
        if (!m_isWriting)
            return fail(Error::Code::Database, "The transaction has ended.");
        Result<long long> affected = m_backend->write(statement, sink, limits);
        // Databases differ in what an error leaves of a transaction.
        if (!affected)
            rollback();
        return affected;
    }

    Result<> commit(const Limits &) override
    {
        if (!m_isWriting)
            return fail(Error::Code::Database, "The transaction has ended.");
        Result<> outcome = m_connection->endTransaction(SQL_COMMIT);
        if (!outcome && !isRejection(outcome.error()))
            outcome.error().code = Error::Code::CommitUnknown;
        rollback();
        return outcome;
    }

    void rollback() override
    {
        if (std::exchange(m_isWriting, false))
            std::ignore = m_connection->endTransaction(SQL_ROLLBACK);
    }

    bool isReusable() override { return !m_isSpent && m_connection->isAlive(); }

    std::unique_ptr<Catalog> catalog(const Limits &limits) override
    {
        return makeOdbcCatalog(*m_connection, *m_backend, limits,
                               [this] { std::ignore = endRead({}); });
    }

private:
    // A broken constraint, a conflict or a trigger's veto. After any other error we cannot be sure.
    static bool isRejection(const Error &error)
    {
        const auto hasState = [&error](std::string_view state) {
            return error.message.find(fmt::format("(SQLSTATE {}", state)) != std::string::npos;
        };
        return error.code == Error::Code::Database
               && std::ranges::any_of(std::array{"23", "40001", "40002", "40P01", "P0"}, hasState);
    }

    Result<> endRead(Result<> outcome)
    {
        const Error::Code code = outcome ? Error::Code::Database : outcome.error().code;
        // A driver need not wait for its cancel to arrive, so that it could hit the next call.
        m_isSpent |= code == Error::Code::Cancelled || code == Error::Code::TimedOut
                     || code == Error::Code::Disconnected;
        if (!m_isWriting && !m_connection->endTransaction(SQL_ROLLBACK))
            m_isSpent = true;
        return outcome;
    }

    std::unique_ptr<OdbcConnection> m_connection;
    std::unique_ptr<OdbcBackend> m_backend;
    bool m_isWriting = false;
    bool m_isSpent = false;
};

} // namespace

Result<std::unique_ptr<Session>> openOdbcSession(const Dsn &dsn, const Limits &limits)
{
    Result<std::unique_ptr<OdbcConnection>> connection = OdbcConnection::open(dsn, limits);
    RETURN_IF_FAILED(connection);
    return std::make_unique<OdbcSession>(std::move(*connection));
}

} // namespace countersign
