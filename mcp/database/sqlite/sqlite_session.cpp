#include "mcp/database/sqlite/sqlite_session.h"

#include "mcp/base/text.h"
#include "mcp/database/sqlite/sqlite_authorizer.h"
#include "mcp/database/sqlite/sqlite_catalog.h"
#include "mcp/database/sqlite/sqlite_values.h"
#include "mcp/sql/admin_statement.h"

#include <QFileInfo>
#include <QScopeGuard>
#include <sqlite3.h>

#include <thread>

namespace countersign {
namespace {

using Allow = SqliteAuthorizer::Allow;
using Database = std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)>;
using Prepared = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

constexpr int maxValueBytes = 256 << 20;
constexpr sqlite3_int64 maxHeapBytes = 1 << 30; // For the whole process.
constexpr int stepsBetweenChecks = 100;
constexpr int maxIdleCacheBytes = 256 << 10;

// SQLite reads a double-quoted name that matches no column as a string, but never one in backticks.
// Turning that fallback off would also break the stored views and triggers that rely on it.
std::optional<std::string> withNamesInBackticks(std::string_view text)
{
    if (text.find('"') == std::string_view::npos)
        return std::nullopt;
    std::string strict;
    const char *copied = text.begin();
    for (const sql::Token &token :
         sql::tokenize(sql::Dialect::Sqlite, text).value_or(std::vector<sql::Token>())) {
        if (token.text.front() != '"')
            continue;
        strict.append(copied, token.text.begin())
            .append(sql::quotedName(sql::unquoted(token.text), '`'));
        copied = token.text.end();
    }
    return strict.append(copied, text.end());
}

tl::unexpected<Error> outOfMemory()
{
    return fail(Error::Code::Database,
                "The statement needs more than the 1 GiB of memory that SQLite may use here.");
}

class SqliteSession final : public Session {
public:
    explicit SqliteSession(Database database) : m_database(std::move(database))
    {
        sqlite3_hard_heap_limit64(maxHeapBytes);
        sqlite3_extended_result_codes(handle(), 1);
        sqlite3_db_config(handle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
        sqlite3_db_config(handle(), SQLITE_DBCONFIG_ENABLE_FKEY, 1, nullptr);
        sqlite3_db_config(handle(), SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, nullptr);
        sqlite3_enable_load_extension(handle(), 0);
        sqlite3_limit(handle(), SQLITE_LIMIT_ATTACHED, 0);
        sqlite3_limit(handle(), SQLITE_LIMIT_LENGTH, maxValueBytes);
        sqlite3_set_authorizer(handle(), &SqliteAuthorizer::decide, &m_authorizer);
        sqlite3_progress_handler(handle(), stepsBetweenChecks, &mustStop, this);
        sqlite3_busy_handler(handle(), &waitForLock, this);
    }

    Result<> read(const sql::Admitted &statement, RowSink &sink, const Limits &limits) override
    {
        const bool isExplain = statement.verb == "EXPLAIN";
        const auto scope = enter(isExplain ? Allow::Dml : Allow::Reads, limits);
        const Result<Prepared> prepared = prepare(statement);
        RETURN_IF_FAILED(prepared);
        // Some reporting pragmas count as writes here; the authorizer has vouched for those.
        const bool onlyReads =
            isExplain ? sqlite3_stmt_isexplain(prepared->get()) != 0
                      : statement.verb == "PRAGMA" || sqlite3_stmt_readonly(prepared->get()) != 0;
        if (!onlyReads)
            return fail(Error::Code::Refused,
                        "SQLite reports that this statement writes, and this call is read-only.");
        const auto shrink = qScopeGuard([this] { shrinkCache(); });
        return run(prepared->get(), statement.text, sink, sql::Effect::Read);
    }

    Result<> check(const sql::Admitted &statement, const Limits &limits) override
    {
        return checkAs(Allow::Dml, statement, limits);
    }

    Result<> checkAdmin(const sql::AdminStatement &statement, const Limits &limits) override
    {
        return checkAs(Allow::Schema, statement.admitted, limits);
    }

    Result<long long> administer(const sql::AdminStatement &statement, RowSink &sink,
                                 const Limits &limits) override
    {
        m_hasAdministered = true;
        const bool isVacuum = statement.verb() == "VACUUM";
        if (isVacuum)
            sqlite3_limit(handle(), SQLITE_LIMIT_ATTACHED, 1);
        else
            RETURN_IF_FAILED(begin(limits, OnRace::Conflict));
        {
            const auto scope = enter(isVacuum ? Allow::Vacuum : Allow::Schema, limits);
            const Result<Prepared> prepared = prepare(statement.admitted);
            RETURN_IF_FAILED(prepared);
            RETURN_IF_FAILED(
                run(prepared->get(), statement.admitted.text, sink, sql::Effect::Write));
        }
        if (!isVacuum)
            RETURN_IF_FAILED(commit(limits));
        return 0;
    }

    Result<> begin(const Limits &limits, OnRace) override
    {
        sqlite3_set_last_insert_rowid(handle(), 0);
        return control("BEGIN IMMEDIATE", limits);
    }

    Result<long long> write(const sql::Admitted &statement, RowSink &sink,
                            const Limits &limits) override
    {
        if (!isInTransaction())
            return fail(Error::Code::Database, "The transaction has ended.");
        const auto scope = enter(Allow::Dml, limits);
        const Result<Prepared> prepared = prepare(statement);
        RETURN_IF_FAILED(prepared);
        const sqlite3_int64 before = sqlite3_total_changes64(handle());
        RETURN_IF_FAILED(run(prepared->get(), statement.text, sink, sql::Effect::Write));
        // A write to a view counts as none, though its triggers change rows.
        const sqlite3_int64 direct = sqlite3_changes64(handle());
        return direct != 0 ? direct : sqlite3_total_changes64(handle()) - before;
    }

    Result<> commit(const Limits &limits) override
    {
        Result<> result = control("COMMIT", limits);
        if (!result && (sqlite3_errcode(handle()) & 0xFF) == SQLITE_IOERR)
            result.error().code = Error::Code::CommitUnknown;
        rollback();
        return result;
    }

    void rollback() override
    {
        // If this fails the session is not reusable, and closing it rolls back.
        if (isInTransaction())
            std::ignore = control("ROLLBACK", {});
    }

    bool isReusable() override
    {
        int hasMoved = 0;
        sqlite3_file_control(handle(), "main", SQLITE_FCNTL_HAS_MOVED, &hasMoved);
        return hasMoved == 0 && !isInTransaction() && !m_hasAdministered;
    }

    std::unique_ptr<Catalog> catalog(const Limits &limits) override
    {
        return makeSqliteCatalog(*this, limits);
    }

protected:
    Result<> runSavepointCommand(const char *text, const Limits &limits) override
    {
        return control(text, limits);
    }

private:
    sqlite3 *handle() const { return m_database.get(); }
    bool isInTransaction() const { return sqlite3_get_autocommit(handle()) == 0; }

    // A query gets the whole cache, but no idle session keeps it: the system has the pages too.
    void shrinkCache()
    {
        int bytes = 0;
        int unused = 0;
        sqlite3_db_status(handle(), SQLITE_DBSTATUS_CACHE_USED, &bytes, &unused, 0);
        if (bytes > maxIdleCacheBytes && !isInTransaction())
            sqlite3_db_release_memory(handle());
    }

    static int mustStop(void *self)
    {
        return static_cast<SqliteSession *>(self)->m_limits.mustStop();
    }

    static int waitForLock(void *self, int attempts)
    {
        auto &session = *static_cast<SqliteSession *>(self);
        if (attempts == 0)
            session.m_waitingSince = Limits::Clock::now();
        std::this_thread::sleep_for(std::chrono::milliseconds(std::min(attempts + 1, 20)));
        const bool givesUp = session.m_hasAdministered
                             && Limits::Clock::now() - session.m_waitingSince >= adminLockWait;
        return !givesUp && !session.m_limits.mustStop();
    }

    Result<> checkAs(Allow allowed, const sql::Admitted &statement, const Limits &limits)
    {
        // Preparing alone would not notice that another program has changed the schema.
        RETURN_IF_FAILED(collect("SELECT 1 FROM sqlite_schema LIMIT 1", {}, limits));
        const auto scope = enter(allowed, limits);
        RETURN_IF_FAILED(prepare(statement));
        return {};
    }

    struct Interrupt {
        sqlite3 *database;
        void operator()() const { sqlite3_interrupt(database); }
    };

    // The progress handler misses a cancel during one long step, such as counting a large table.
    std::stop_callback<Interrupt> enter(Allow allowed, const Limits &limits)
    {
        m_authorizer = {allowed, {}};
        m_limits = limits;
        return std::stop_callback<Interrupt>(limits.cancellation, Interrupt{handle()});
    }

    // Not interrupted: a COMMIT that reports an error must not have committed.
    Result<> control(const char *text, const Limits &limits)
    {
        m_authorizer = {Allow::Transactions, {}};
        m_limits = limits;
        sqlite3_progress_handler(handle(), 0, nullptr, nullptr);
        const auto restore = qScopeGuard(
            [this] { sqlite3_progress_handler(handle(), stepsBetweenChecks, &mustStop, this); });
        if (sqlite3_exec(handle(), text, nullptr, nullptr, nullptr) != SQLITE_OK)
            return lastError();
        return {};
    }

    Result<Prepared> compile(const std::string &text)
    {
        sqlite3_stmt *raw = nullptr;
        const char *tail = nullptr;
        if (sqlite3_prepare_v2(handle(), text.c_str(), int(text.size() + 1), &raw, &tail)
            != SQLITE_OK)
            return lastError(text);
        Prepared prepared(raw, &sqlite3_finalize);
        if (!prepared || tail != text.c_str() + text.size())
            return fail(Error::Code::Refused,
                        "SQLite does not read this as exactly one statement.");
        return prepared;
    }

    // Only a check: result columns are named after the text as it was written.
    Result<> checkQuotedNames(const std::string &text)
    {
        const std::optional<std::string> strict = withNamesInBackticks(text);
        if (!strict)
            return {};
        if (const auto checked = compile(*strict); !checked)
            return fail(checked.error().code,
                        "{} Double quotes are for names; put strings in single quotes.",
                        checked.error().message);
        return {};
    }

    Result<Prepared> prepare(const sql::Admitted &statement)
    {
        Result<Prepared> prepared = compile(statement.text);
        RETURN_IF_FAILED(prepared);
        RETURN_IF_FAILED(checkQuotedNames(statement.text));
        const int count = sqlite3_bind_parameter_count(prepared->get());
        if (size_t(count) != statement.params.size()) {
            return fail(Error::Code::Invalid,
                        "The SQL has {} ? placeholder(s), but `params` has {} value(s).", count,
                        statement.params.size());
        }
        for (int i = 0; i < count; ++i) {
            if (bindSqliteValue(prepared->get(), i + 1, statement.params[i]) != SQLITE_OK)
                return lastError();
        }
        return prepared;
    }

    Result<> run(sqlite3_stmt *statement, const std::string &text, RowSink &sink,
                 sql::Effect effect)
    {
        int status = sqlite3_step(statement);
        if (status != SQLITE_ROW && status != SQLITE_DONE)
            return lastError();
        // The first step prepares again if the schema has changed. A write that fails here is
        // rolled back.
        if (sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_REPREPARE, 0) > 0)
            RETURN_IF_FAILED(checkQuotedNames(text));
        SqliteRowReader reader(statement);
        sink.begin(reader.columns(status == SQLITE_ROW));
        for (bool isWanted = true; status == SQLITE_ROW; status = sqlite3_step(statement)) {
            isWanted = isWanted && sink.add(reader.currentRow());
            if (reader.ranOutOfMemory())
                return outOfMemory();
            if (!isWanted && effect == sql::Effect::Read)
                return {};
        }
        if (status != SQLITE_DONE)
            return lastError();
        return {};
    }

    tl::unexpected<Error> lastError(std::string_view text = {}) const
    {
        const int code = sqlite3_extended_errcode(handle());
        const int primary = code & 0xFF;
        if (primary == SQLITE_BUSY && !m_limits.cancellation.stop_requested())
            return fail(
                Error::Code::TimedOut,
                "The database is locked by another program. Try again when it has finished.");
        if (primary == SQLITE_BUSY || primary == SQLITE_INTERRUPT)
            return m_limits.stopReason();
        if (primary == SQLITE_NOMEM)
            return outOfMemory();
        if (primary == SQLITE_TOOBIG)
            return fail(Error::Code::Database, "A value or a row is larger than {} MiB, the limit.",
                        maxValueBytes >> 20);
        if (code == SQLITE_READONLY_ROLLBACK) {
            return fail(Error::Code::Unavailable,
                        "A program stopped in the middle of a write to this database. Open it once "
                        "with one that may write, such as sqlite3, which undoes that write.");
        }
        if (!m_authorizer.denied.empty())
            return fail(Error::Code::Refused, "The statement would {}, which is not allowed here.",
                        m_authorizer.denied);
        std::string position;
        if (const int offset = sqlite3_error_offset(handle());
            offset >= 0 && size_t(offset) < text.size()) {
            const auto startsCharacter = [](char c) { return (c & 0xC0) != 0x80; };
            position =
                fmt::format(", at character {}",
                            std::ranges::count_if(text.substr(0, offset), startsCharacter) + 1);
        }
        return fail(Error::Code::Database, "{} (SQLite error {}{}).", sqlite3_errmsg(handle()),
                    code, position);
    }

    SqliteAuthorizer m_authorizer;
    Limits m_limits;
    Limits::Clock::time_point m_waitingSince;
    bool m_hasAdministered = false;
    Database m_database;
};

Result<Database> openFile(const std::string &path, bool forWriting)
{
    const QFileInfo file(QString::fromStdString(path));
    if (!file.isFile()) {
        return fail(Error::Code::Unavailable, "{} {}. Check the connection's path.", path,
                    file.exists() ? "is not a file" : "does not exist");
    }
    sqlite3 *raw = nullptr;
    const int mode = forWriting ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    const int status = sqlite3_open_v2(path.c_str(), &raw, mode | SQLITE_OPEN_NOMUTEX, nullptr);
    Database database(raw, &sqlite3_close_v2);
    if (status != SQLITE_OK) {
        return fail(Error::Code::Unavailable, "{} cannot be opened: {}. Check its permissions.",
                    path, sqlite3_errstr(status));
    }
    if (forWriting && sqlite3_db_readonly(raw, "main") != 0)
        return fail(Error::Code::Unavailable, "{} is not writable. Check its permissions.", path);
    return database;
}

} // namespace

Result<std::unique_ptr<Session>> openSqliteSession(const Dsn &dsn, const SessionOptions &options,
                                                   const Limits &limits)
{
    Result<Database> database = openFile(dsn.database, options.purpose == sql::Effect::Write);
    RETURN_IF_FAILED(database);
    auto session = std::make_unique<SqliteSession>(std::move(*database));

    // Opening reads nothing, so this is also what finds out whether the file is a database.
    const auto owner = session->collect("PRAGMA application_id", {}, limits);
    if (!owner && owner.error().code != Error::Code::Database)
        return fail(owner.error());
    if (!owner)
        return fail(Error::Code::Unavailable, "{} cannot be read: {}", dsn.database,
                    owner.error().message);
    if (owner->front().integer(0) == storeApplicationId)
        return fail(Error::Code::Refused,
                    "{} is Countersign's own store, and cannot be a connection.", dsn.database);
    return session;
}

} // namespace countersign
