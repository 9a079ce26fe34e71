#include "mcp/database/mysql/mysql_connection.h"

#include "mcp/base/text.h"
#include "mcp/database/mysql/mysql_values.h"
#include "mcp/database/socket_wait.h"
#include "mcp/sql/lexer.h"

#include <mysqld_error.h>

namespace countersign {
namespace {

using namespace std::chrono_literals;
using Bounded = MySqlLink::Bounded;

constexpr std::string_view identitySql = "CONCAT_WS(' ', @@hostname, @@port, @@server_id)";
// Draining for this long costs about as much as a new connection.
constexpr auto drainingTime = 30ms;

// Without the modes that move the end of a string, and those that stand for them.
std::string lexableMode(std::string_view sqlMode)
{
    constexpr std::string_view dropped[] = {"NO_BACKSLASH_ESCAPES",
                                            "ANSI_QUOTES",
                                            "ANSI",
                                            "DB2",
                                            "MAXDB",
                                            "MSSQL",
                                            "ORACLE",
                                            "POSTGRESQL"};
    std::vector<std::string> kept;
    for (const std::string_view mode : split(sqlMode, ',')) {
        if (!contains(dropped, mode))
            kept.emplace_back(mode);
    }
    return joined(kept, ",");
}

// Reads the same in every sql_mode and character set.
std::string hexLiteral(std::string_view text)
{
    return fmt::format("_utf8mb4 x'{}'", toHex(text));
}

// An account that holds only roles may not sign in to a database.
Dsn withoutDatabase(Dsn dsn)
{
    dsn.database.clear();
    return dsn;
}

std::string setRoleSql(std::string_view role)
{
    return "SET ROLE " + (role.empty() ? "NONE" : sql::quotedName(role, '`'));
}

tl::unexpected<Error> unboundPlaceholder()
{
    return fail(Error::Code::Invalid, "Each ? in the SQL needs one value in `params`.");
}

} // namespace

Result<std::unique_ptr<MySqlConnection>>
MySqlConnection::open(const Dsn &dsn, const SessionOptions &options, const Limits &limits)
{
    Result<MySqlLink> link = MySqlLink::open(options.isForRoles ? withoutDatabase(dsn) : dsn,
                                             options.tunnelPort, limits);
    RETURN_IF_FAILED(link);
    auto connection = std::make_unique<MySqlConnection>(std::move(*link), dsn, options);
    if (const Result<> ready = connection->learnDefaults(limits); !ready) {
        if (limits.mustStop())
            return limits.stopReason();
        return fail(Error::Code::Unavailable,
                    "{} signed us in, but cannot be used. {}. Check the account, and the server's "
                    "init_connect.",
                    dsn.summary(), ready.error().message);
    }
    return connection;
}

MySqlConnection::MySqlConnection(MySqlLink link, Dsn dsn, const SessionOptions &options)
    : m_link(std::move(link)),
      m_dsn(std::move(dsn)),
      m_options(options),
      m_threadId(mysql_thread_id(m_link.handle()))
{
}

Result<> MySqlConnection::learnDefaults(const Limits &limits)
{
    // As bytes, since init_connect may have chosen any character set for results.
    const auto rows = query(
        fmt::format("SELECT BINARY @@sql_mode, BINARY @@time_zone, BINARY {} LIMIT 1", identitySql),
        limits);
    RETURN_IF_FAILED(rows);
    if (rows->empty())
        return fail(Error::Code::Unavailable, "It does not report its settings");
    m_sqlMode = lexableMode(rows->front().text(0));
    m_timeZone = rows->front().text(1);
    m_serverIdentity = rows->front().text(2);
    m_forReading = {false, limits.rowsWanted, limits.timeout};
    // So that the first call finds what every later one will.
    reset();
    return awaitReset(limits);
}

std::string MySqlConnection::settingsSql(const Settings &settings) const
{
    const bool isMariaDb = m_link.isMariaDb();
    // The server's own limit is for when we cannot reach it to stop a statement.
    const auto seconds = settings.timeout.count() + 1;
    return fmt::format(
        "SET NAMES utf8mb4, sql_mode = {0}, time_zone = {1}, autocommit = 1, "
        "{2}_read_only = {3}, {2}_isolation = '{4}', sql_select_limit = {5}, {6} = {7}",
        m_sqlMode.empty() ? "0" : hexLiteral(m_sqlMode), hexLiteral(m_timeZone),
        isMariaDb ? "tx" : "transaction", settings.mayWrite ? 0 : 1,
        settings.mayWrite ? "SERIALIZABLE" : "REPEATABLE-READ", settings.rowsWanted,
        isMariaDb ? "max_statement_time" : "max_execution_time",
        isMariaDb ? seconds : seconds * 1000);
}

Result<> MySqlConnection::apply(const Settings &settings, const Limits &limits)
{
    RETURN_IF_FAILED(awaitReset(limits));
    if (!settings.mayWrite)
        m_forReading = settings;
    if (m_applied == settings)
        return {};
    m_applied.reset();
    RETURN_IF_FAILED(query(settingsSql(settings), limits));
    m_applied = settings;
    return {};
}

void MySqlConnection::reset()
{
    if (!m_isAlive || m_unreadReplies > 0)
        return;
    // mysql_reset_connection() would wait for the answer.
    MYSQL *handle = m_link.handle();
    const MySqlLink::InOnePacket together(m_link);
    m_closesWithReset.reset();
    m_isAlive =
        handle->methods->db_command(handle, COM_RESET_CONNECTION, nullptr, 0, 1, nullptr) == 0
        && m_link.send(settingsSql(m_forReading));
    m_unreadReplies = 2;
    m_applied = m_forReading;
    // The reset keeps whichever role a function may have chosen.
    if (m_options.isForRoles)
        sendRole();
}

Result<> MySqlConnection::setRole(const std::string &role, const Limits &limits)
{
    return query(setRoleSql(role), limits).map([&](const auto &) { m_role = role; });
}

void MySqlConnection::dropRole()
{
    if (!std::exchange(m_role, {}).empty())
        sendRole();
}

void MySqlConnection::sendRole()
{
    m_isAlive = m_isAlive && m_link.send(setRoleSql(m_role));
    ++m_unreadReplies;
}

Result<> MySqlConnection::awaitReset(const Limits &limits)
{
    if (!m_isAlive)
        return fail(Error::Code::Disconnected, "The connection to the server was lost.");
    const Bounded bounded(limits);
    for (; m_unreadReplies > 0; --m_unreadReplies) {
        if (const auto reply = m_link.receive(); !reply) {
            m_isAlive = false;
            return limits.mustStop() ? limits.stopReason()
                                     : fail({Error::Code::Disconnected, reply.error().message});
        }
    }
    return {};
}

Result<std::vector<Row>> MySqlConnection::query(std::string_view text, const Limits &limits)
{
    RETURN_IF_FAILED(awaitReset(limits));
    const Bounded bounded(limits);
    Result<std::vector<Row>> rows = m_link.query(text);
    if (!rows)
        return failure(rows.error(), limits);
    return rows;
}

Result<> MySqlConnection::commit(const Limits &limits)
{
    const int socket = mysql_get_socket(m_link.handle());
    // A server speaks unasked only to say goodbye.
    m_isAlive = m_isAlive && !isReadable(socket);
    RETURN_IF_FAILED(awaitReset(limits));
    // Hanging up at once on a late cancel would put a quick commit in doubt.
    if (m_link.send("COMMIT AND NO CHAIN NO RELEASE"))
        std::ignore = waitForSocket(socket, {.read = true}, limits);
    const Limits grace{.timeout = 1s};
    const Bounded bounded(grace);
    const auto reply = m_link.receive();
    if (reply)
        return {};
    constexpr unsigned refusals[] = {ER_LOCK_DEADLOCK, ER_LOCK_WAIT_TIMEOUT,
                                     ER_OPTION_PREVENTS_STATEMENT};
    if (contains(refusals, mysql_errno(m_link.handle())))
        return fail(reply.error());
    hangUp();
    return fail(Error::Code::CommitUnknown, "The server did not confirm the commit. {}",
                reply.error().message);
}

Result<> MySqlConnection::prepare(const sql::Admitted &statement, const Limits &limits)
{
    RETURN_IF_FAILED(awaitReset(limits));
    const Bounded bounded(limits);
    const Statement prepared(mysql_stmt_init(m_link.handle()), &mysql_stmt_close);
    if (!prepared
        || mysql_stmt_prepare(prepared.get(), statement.text.data(), statement.text.size()) != 0)
        return failure(prepared.get(), limits);
    if (mysql_stmt_param_count(prepared.get()) != statement.params.size())
        return unboundPlaceholder();
    return {};
}

Result<long long> MySqlConnection::execute(const sql::Admitted &statement, RowSink &sink,
                                           Surplus surplus, const Limits &limits)
{
    RETURN_IF_FAILED(awaitReset(limits));
    const Bounded bounded(limits);
    Statement prepared(mysql_stmt_init(m_link.handle()), &mysql_stmt_close);
    if (!prepared)
        return failure(nullptr, limits);
    std::vector<std::string> decimals;
    std::vector<MYSQL_BIND> params = mySqlParameters(statement.params, decimals);
    if (const auto count = unsigned(params.size()); count > 0) {
        mysql_stmt_attr_set(prepared.get(), STMT_ATTR_PREBIND_PARAMS, &count);
        mysql_stmt_bind_param(prepared.get(), params.data());
    }
    // One round trip on MariaDB, two on MySQL.
    if (mariadb_stmt_execute_direct(prepared.get(), statement.text.data(), statement.text.size())
        != 0) {
        // The server's own words for this are "Malformed communication packet".
        if (mysql_stmt_param_count(prepared.get()) > params.size() && !limits.mustStop())
            return unboundPlaceholder();
        return failure(prepared.get(), limits);
    }
    const char *summary = mysql_info(m_link.handle());
    m_lastSummary = summary ? summary : "";
    if (mysql_stmt_field_count(prepared.get()) > 0) {
        Result<long long> rows = fetch(prepared.get(), sink, surplus, limits);
        if (rows && m_isAlive && surplus == Surplus::HangUpIfMany)
            m_closesWithReset = std::move(prepared);
        return rows;
    }
    sink.begin({});
    return static_cast<long long>(mysql_stmt_affected_rows(prepared.get()));
}

Result<std::vector<Row>> MySqlConnection::collect(std::string text, std::vector<sql::Value> params,
                                                  const Limits &limits)
{
    RowCollector collector;
    RETURN_IF_FAILED(
        execute({std::move(text), std::move(params)}, collector, Surplus::Drain, limits));
    return std::move(collector.rows);
}

Result<long long> MySqlConnection::fetch(MYSQL_STMT *statement, RowSink &sink, Surplus surplus,
                                         const Limits &limits)
{
    MySqlRows rows(statement);
    sink.begin(rows.columns());
    long long count = 0;
    Limits fetching = limits;
    const Bounded bounded(fetching);
    bool isWanted = true;
    MySqlRows::Step step = MySqlRows::Step::Row;
    // Waits heed the limits too, so the clock need not be read for each row.
    while (count % 16 != 0 || !fetching.mustStop()) {
        step = rows.next();
        if (step != MySqlRows::Step::Row)
            break;
        ++count;
        if (!isWanted || sink.add(rows.row()))
            continue;
        isWanted = false;
        if (surplus == Surplus::HangUpIfMany)
            fetching.start = Limits::Clock::now() + drainingTime - fetching.timeout;
    }
    if (step == MySqlRows::Step::End) {
        if (mysql_stmt_more_results(statement) != 0)
            return drainLaterResults(statement, limits).map([count] { return count; });
        if (isWanted && rows.hasWarnings())
            RETURN_IF_FAILED(noteWhatWasCut(sink, limits));
        return count;
    }
    if (!isWanted && surplus == Surplus::HangUpIfMany) {
        hangUp();
        return count;
    }
    return failure(statement, limits);
}

// A procedure goes on after its first result, and may yet fail.
Result<> MySqlConnection::drainLaterResults(MYSQL_STMT *statement, const Limits &limits)
{
    while (mysql_stmt_more_results(statement) != 0) {
        if (mysql_stmt_next_result(statement) != 0)
            return failure(statement, limits);
        if (mysql_stmt_field_count(statement) == 0)
            continue;
        MySqlRows rows(statement);
        MySqlRows::Step step = MySqlRows::Step::Row;
        while (step == MySqlRows::Step::Row && !limits.mustStop())
            step = rows.next();
        if (step != MySqlRows::Step::End)
            return failure(statement, limits);
    }
    return {};
}

// The server cuts some results short with no more than a warning.
Result<> MySqlConnection::noteWhatWasCut(RowSink &sink, const Limits &limits)
{
    constexpr long long cuts[] = {ER_CUT_VALUE_GROUP_CONCAT, ER_WARN_ALLOWED_PACKET_OVERFLOWED,
                                  ER_QUERY_RESULT_INCOMPLETE};
    const auto warnings = query("SHOW WARNINGS LIMIT 1000", limits);
    RETURN_IF_FAILED(warnings);
    const auto cut = std::ranges::find_if(*warnings, [&cuts](const Row &warning) {
        return contains(cuts, warning.integer(1).value_or(0));
    });
    if (cut != warnings->end())
        sink.noteCutByEngine(cut->text(2));
    return {};
}

tl::unexpected<Error> MySqlConnection::failure(MYSQL_STMT *statement, const Limits &limits)
{
    if (!statement || mysql_stmt_errno(statement) == 0)
        return failure(m_link.lastError(), limits);
    return failure(m_link.error(mysql_stmt_errno(statement), mysql_stmt_sqlstate(statement),
                                mysql_stmt_error(statement)),
                   limits);
}

tl::unexpected<Error> MySqlConnection::failure(Error error, const Limits &limits)
{
    if (limits.mustStop()) {
        hangUp();
        return limits.stopReason();
    }
    if (error.code == Error::Code::Disconnected) {
        m_isAlive = false;
        m_link.sever();
    }
    return fail(std::move(error));
}

// The server does not notice a closed socket while it works, so a second connection tells it. The
// whole connection is ended, not just its statement: that cannot come too early, or hit a later
// call.
void MySqlConnection::hangUp()
{
    m_isAlive = false;
    m_link.sever();
    const Limits limits{.timeout = 2s};
    Result<MySqlLink> other = MySqlLink::open(withoutDatabase(m_dsn), m_options.tunnelPort, limits);
    if (!other)
        return;
    const Bounded bounded(limits);
    // Behind a load balancer, the same number may be a stranger's connection to another server.
    const auto identity = other->query(fmt::format("SELECT BINARY {} LIMIT 1", identitySql));
    if (identity && !identity->empty() && identity->front().text(0) == m_serverIdentity)
        std::ignore = other->query(fmt::format("KILL CONNECTION {}", m_threadId));
}

} // namespace countersign
