#include "mcp/database/odbc/odbc_connection.h"

#include "mcp/database/abandonable.h"

#include <array>

namespace countersign {
namespace {

// For psqlODBC; ODBC has every other driver ignore them. They must be known before it connects.
constexpr std::string_view driverOptions =
    // Debian turns on a log in /tmp, which would get the password.
    "CommLog=0;Debug=0;"
    // No savepoint around each statement: its release would end our read-only mode.
    "A1=7.4-0;"
    // Errors with their hint and position.
    "OptionalErrors=1;"
    // No cursor of the driver's, which cannot be cancelled, and no change to values.
    "UseDeclareFetch=0;UseServerSidePrepare=1;Parse=0;BoolsAsChar=0;LFConversion=0";

SQLHENV forOdbc3(const OdbcHandle &environment)
{
    SQLSetEnvAttr(environment.get(), SQL_ATTR_ODBC_VERSION, odbcNumber(SQL_OV_ODBC3), 0);
    return environment.get();
}

std::string_view remedyFor(std::string_view message)
{
    const bool lacksDriver = message.find("SQLSTATE IM0") != std::string_view::npos
                             || message.find("Can't open lib") != std::string_view::npos;
    return lacksDriver ? "Install the driver, and check its name with `odbcinst -q -d`."
                       : "Check the connection string, and that the server runs.";
}

} // namespace

OdbcConnection::OdbcConnection() : m_connection(SQL_HANDLE_DBC, forOdbc3(m_environment)) {}

OdbcConnection::~OdbcConnection()
{
    // Some drivers commit on disconnecting.
    SQLEndTran(SQL_HANDLE_DBC, handle(), SQL_ROLLBACK);
    SQLDisconnect(handle());
}

Result<std::unique_ptr<OdbcConnection>> OdbcConnection::open(const Dsn &dsn, const Limits &limits)
{
    using Opened = Result<std::unique_ptr<OdbcConnection>>;
    Result<Opened> attempt = runAbandonable(
        [text = dsn.database, timeout = limits.timeout]() -> Opened {
            std::unique_ptr<OdbcConnection> connection(new OdbcConnection());
            RETURN_IF_FAILED(connection->connect(text, timeout));
            return connection;
        },
        limits);
    if (attempt && *attempt)
        return std::move(*attempt);
    if (!attempt && attempt.error().code == Error::Code::Cancelled)
        return fail(attempt.error());
    const std::string cause = attempt ? dsn.withoutSecrets(attempt->error().message)
                                      : fmt::format("no answer in {} s.", limits.timeout.count());
    return fail(Error::Code::Unavailable, "Cannot connect through ODBC: {} {}", cause,
                remedyFor(cause));
}

Result<> OdbcConnection::connect(const std::string &text, std::chrono::seconds timeout)
{
    SQLSetConnectAttrW(handle(), SQL_ATTR_LOGIN_TIMEOUT, odbcNumber(timeout.count() + 1), 0);
    OdbcText full(fmt::format("{}{}{}", text, text.ends_with(';') ? "" : ";", driverOptions));
    RETURN_IF_FAILED(m_connection.check(SQLDriverConnectW(
        handle(), nullptr, full.data(), SQL_NTS, nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT)));

    SQLUSMALLINT transactions = SQL_TC_NONE;
    SQLGetInfoW(handle(), SQL_TXN_CAPABLE, &transactions, sizeof transactions, nullptr);
    if (transactions == SQL_TC_NONE)
        return fail(Error::Code::Unavailable,
                    "This source has no transactions, so a read could not be rolled back.");
    return m_connection.check(
        SQLSetConnectAttrW(handle(), SQL_ATTR_AUTOCOMMIT, odbcNumber(SQL_AUTOCOMMIT_OFF), 0));
}

std::string OdbcConnection::info(SQLUSMALLINT kind) const
{
    std::array<SQLWCHAR, 256> text{};
    SQLSMALLINT bytes = 0;
    SQLGetInfoW(handle(), kind, text.data(), sizeof text - sizeof(SQLWCHAR), &bytes);
    return fromOdbcText(text.data());
}

bool OdbcConnection::isAlive() const
{
    SQLULEN isDead = SQL_CD_FALSE;
    SQLGetConnectAttrW(handle(), SQL_ATTR_CONNECTION_DEAD, &isDead, 0, nullptr);
    return isDead == SQL_CD_FALSE;
}

Result<> OdbcConnection::endTransaction(SQLSMALLINT how)
{
    return m_connection.check(SQLEndTran(SQL_HANDLE_DBC, handle(), how));
}

} // namespace countersign
