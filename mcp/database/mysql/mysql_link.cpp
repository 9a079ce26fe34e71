#include "mcp/database/mysql/mysql_link.h"

#include "mcp/base/text.h"
#include "mcp/database/mysql/mysql_tls.h"
#include "mcp/database/socket_wait.h"

#include <errmsg.h>
#include <mysqld_error.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace countersign {
namespace {

// MySQL's own codes, which MariaDB's header lacks or gives to other errors.
constexpr unsigned secureTransportRequired = 3159;
constexpr unsigned closedForInactivity = 4031;

// The library's hook for waiting takes no context.
thread_local const Limits *currentLimits = nullptr;

int waitWithinLimits(my_socket socket, my_bool isRead, int /*timeout*/)
{
    return currentLimits && waitForSocket(socket, {isRead != 0, isRead == 0}, *currentLimits) ? 1
                                                                                              : 0;
}

void setOptions(MYSQL *handle, bool usesSocketFile, const Limits &limits)
{
    const unsigned off = 0;
    const unsigned protocol = usesSocketFile ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
    const auto seconds = unsigned(limits.timeout.count());
    mysql_optionsv(handle, MYSQL_OPT_LOCAL_INFILE, &off);
    mysql_optionsv(handle, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_optionsv(handle, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
    mysql_optionsv(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_optionsv(handle, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "countersign");
    mysql_optionsv(handle, MARIADB_OPT_IO_WAIT, &waitWithinLimits);
}

// With TLS the library reads from a blocking socket, and calls the hook only once that times out.
void boundBlockingCalls(my_socket socket, const Limits &limits)
{
    const timeval reading{.tv_usec = 5000};
    const timeval writing{.tv_sec = limits.timeout.count()};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &reading, sizeof reading);
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &writing, sizeof writing);
}

void holdPackets(MYSQL *handle, int isHeld)
{
    setsockopt(mysql_get_socket(handle), IPPROTO_TCP, TCP_CORK, &isHeld, sizeof isHeld);
}

std::string_view remedyFor(unsigned code)
{
    switch (code) {
    case CR_CONNECTION_ERROR:
    case CR_CONN_HOST_ERROR:
        return "Check that the server is running, and the DSN's host and port or socket.";
    case CR_UNKNOWN_HOST:
        return "Check the spelling of the DSN's host.";
    case CR_SSL_CONNECTION_ERROR:
        return "The server must offer TLS with a certificate for the DSN's host, from an issuer "
               "that sslrootcert or this system trusts. sslmode chooses how much is checked.";
    case ER_ACCESS_DENIED_ERROR:
    case ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
        return "Check the user and password, and whether the account requires TLS.";
    case ER_HOST_NOT_PRIVILEGED:
        return "The server needs an account for this machine's address.";
    case ER_BAD_DB_ERROR:
    case ER_DBACCESS_DENIED_ERROR:
        return "Check the database's name, and the account's rights on it.";
    case ER_CON_COUNT_ERROR:
    case ER_TOO_MANY_USER_CONNECTIONS:
    case ER_USER_LIMIT_REACHED:
        return "Lower max_connections for this connection, or raise the server's limit.";
    case secureTransportRequired:
        return "Set sslmode to require or verify-full.";
    default:
        return "Check that a MySQL or MariaDB server listens there, and look in its log.";
    }
}

tl::unexpected<Error> cannotConnect(const Dsn &dsn, MYSQL *handle, const Limits &limits)
{
    if (limits.cancellation.stop_requested())
        return limits.stopReason();
    if (limits.mustStop()) {
        return fail(Error::Code::Unavailable,
                    "{} did not answer within {} s. Check the host and port, and any firewall or "
                    "VPN on the way.",
                    dsn.summary(), limits.timeout.count());
    }
    return fail(Error::Code::Unavailable, "Cannot connect to {}: {} (error {}). {}", dsn.summary(),
                mysql_error(handle), mysql_errno(handle), remedyFor(mysql_errno(handle)));
}

const char *nullIfEmpty(const std::string &text)
{
    return text.empty() ? nullptr : text.c_str();
}

} // namespace

MySqlLink::Bounded::Bounded(const Limits &limits) : m_outer(std::exchange(currentLimits, &limits))
{
}

MySqlLink::Bounded::~Bounded()
{
    currentLimits = m_outer;
}

MySqlLink::InOnePacket::InOnePacket(const MySqlLink &link) : m_handle(link.handle())
{
    holdPackets(m_handle, 1);
}

MySqlLink::InOnePacket::~InOnePacket()
{
    holdPackets(m_handle, 0);
}

Result<MySqlLink> MySqlLink::open(const Dsn &dsn, int tunnelPort, const Limits &limits)
{
    [[maybe_unused]] static const int once = mysql_library_init(0, nullptr, nullptr);
    MySqlLink link;
    link.m_handle.reset(mysql_init(nullptr));
    MYSQL *handle = link.handle();
    if (!handle)
        return fail(Error::Code::Unavailable, "There is no memory for another connection.");

    const bool usesSocketFile =
        tunnelPort == 0 && (dsn.host.starts_with('/') || (dsn.host.empty() && dsn.port == 0));
    setOptions(handle, usesSocketFile, limits);
    MySqlTls tls(dsn, tunnelPort != 0);
    RETURN_IF_FAILED(tls.applyTo(handle, usesSocketFile));

    const char *host = tunnelPort != 0                      ? "127.0.0.1"
                       : usesSocketFile || dsn.host.empty() ? "localhost"
                                                            : dsn.host.c_str();
    const Bounded bounded(limits);
    if (!mysql_real_connect(handle, host, dsn.user.c_str(), dsn.password.c_str(),
                            nullIfEmpty(dsn.database),
                            tunnelPort != 0 ? tunnelPort : dsn.effectivePort(),
                            usesSocketFile ? nullIfEmpty(dsn.host) : nullptr, CLIENT_FOUND_ROWS))
        return cannotConnect(dsn, handle, limits);
    boundBlockingCalls(mysql_get_socket(handle), limits);
    link.m_isMariaDb = mariadb_connection(handle) != 0;
    return link;
}

Error MySqlLink::error(unsigned code, const char *sqlState, const char *text) const
{
    const std::string described = fmt::format("{} (error {}, SQLSTATE {})", text, code, sqlState);
    const bool isLost =
        (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR && code != CR_PARAMS_NOT_BOUND)
        || std::string_view(sqlState).starts_with("08")
        || code == (m_isMariaDb ? ER_CONNECTION_KILLED : closedForInactivity);
    if (isLost)
        return {Error::Code::Disconnected, "The connection to the server was lost: " + described};
    if (code == ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION) {
        return {Error::Code::Refused,
                "The server takes this for a write, and this call is read-only: " + described};
    }
    if (code == ER_LOCK_WAIT_TIMEOUT)
        return {Error::Code::TimedOut, described};
    const bool lostRace = code == ER_LOCK_DEADLOCK || code == ER_CHECKREAD;
    return {lostRace ? Error::Code::Conflict : Error::Code::Database, described};
}

Error MySqlLink::lastError() const
{
    return error(mysql_errno(handle()), mysql_sqlstate(handle()), mysql_error(handle()));
}

Result<std::vector<Row>> MySqlLink::query(std::string_view text)
{
    RETURN_IF_FAILED(send(text));
    return receive();
}

Result<> MySqlLink::send(std::string_view text)
{
    if (mysql_send_query(handle(), text.data(), text.size()) != 0)
        return fail(lastError());
    return {};
}

Result<std::vector<Row>> MySqlLink::receive()
{
    if (mysql_read_query_result(handle()) != 0)
        return fail(lastError());
    std::vector<Row> rows;
    std::vector<Cell> cells(mysql_field_count(handle()));
    if (cells.empty())
        return rows;
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(
        mysql_store_result(handle()), &mysql_free_result);
    if (!result)
        return fail(lastError());
    while (MYSQL_ROW row = mysql_fetch_row(result.get())) {
        for (size_t i = 0; i < cells.size(); ++i)
            cells[i] = row[i] ? Cell{Cell::Kind::Text, row[i]} : Cell();
        rows.emplace_back(cells);
    }
    return rows;
}

void MySqlLink::sever()
{
    mariadb_cancel(handle());
}

} // namespace countersign
