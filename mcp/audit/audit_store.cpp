#include "mcp/audit/audit_store.h"

#include "mcp/audit/audit_sql.h"
#include "mcp/audit/chain_check.h"
#include "mcp/base/crypto.h"
#include "mcp/base/json.h"
#include "mcp/database/sqlite/sqlite_session.h"

#include <QFile>
#include <fmt/chrono.h>
#include <sqlite3.h>

namespace countersign {
namespace {

using std::chrono::microseconds;

constexpr int storeFormat = 2;
constexpr int lockWaitMilliseconds = 5000;

// Columns after id and time, in the table's order.
constexpr std::string AuditEntry::*textColumns[] = {
    &AuditEntry::client, &AuditEntry::user,       &AuditEntry::connection,
    &AuditEntry::tool,   &AuditEntry::statements, &AuditEntry::outcome,
    &AuditEntry::detail, &AuditEntry::approvalId};

// As audit_sql::isCall.
bool isCall(const AuditEntry &entry)
{
    const std::string_view outcome = entry.outcome;
    return entry.approvalId.empty()
           && (outcome == "ok" || outcome == "checked" || outcome == "refused"
               || outcome == "failed" || outcome == "cancelled");
}

std::string chainedJson(Chain chain, long long id, const AuditEntry &entry)
{
    return JsonObjectText()
        .number("id", id)
        .string("time", utcText(entry.time))
        .string("client", entry.client)
        .stringIfAny("user", entry.user)
        .stringIfAny("connection", entry.connection)
        .string("tool", entry.tool)
        .raw("statements", entry.statements)
        .string("outcome", entry.outcome)
        .stringIfAny("detail", entry.detail)
        .stringIfAny("approval_id", entry.approvalId)
        .number("rows", entry.rows)
        .number("duration_us", entry.durationMicroseconds)
        .stringIfAny("chain", chain == Chain::Reads ? "reads" : "")
        .finish();
}

std::string selectEntries(Chain chain, int maxBytes = 0)
{
    const auto cut = [maxBytes](std::string_view column) {
        return maxBytes == 0 ? std::string(column)
                             : fmt::format("substr(CAST({} AS BLOB), 1, {})", column, maxBytes);
    };
    return fmt::format("SELECT id, time_us, client, user, connection, {}, {}, outcome, {}, "
                       "approval_id, rows, duration_us, hash, {} FROM {}",
                       cut("tool"), cut("statements"), cut("detail"), int(chain), tableOf(chain));
}

StoredEntry entryIn(const AuditStatement &row)
{
    int field = 0;
    StoredEntry stored{row.integer(field++)};
    AuditEntry &entry = stored.entry;
    entry.time = AuditEntry::Clock::time_point(microseconds(row.integer(field++)));
    for (const auto column : textColumns)
        entry.*column = row.bytes(field++);
    entry.rows = row.integer(field++);
    entry.durationMicroseconds = row.integer(field++);
    stored.hash = row.bytes(field++);
    stored.chain = Chain(row.integer(field));
    return stored;
}

std::string createChain(Chain chain)
{
    return fmt::format(
        "CREATE TABLE IF NOT EXISTS {} (id INTEGER PRIMARY KEY, time_us INTEGER NOT NULL, "
        "client TEXT, user TEXT, connection TEXT, tool TEXT, statements TEXT, outcome TEXT, "
        "detail TEXT, approval_id TEXT, rows INTEGER, duration_us INTEGER, hash TEXT NOT NULL)",
        tableOf(chain));
}

} // namespace

long long microsecondsOf(AuditEntry::Clock::time_point time)
{
    return std::chrono::duration_cast<microseconds>(time.time_since_epoch()).count();
}

std::string utcText(AuditEntry::Clock::time_point time)
{
    const long long count = microsecondsOf(time);
    const std::tm utc = fmt::gmtime(count / 1'000'000);
    return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", utc.tm_year + 1900,
                       utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                       count % 1'000'000);
}

std::string StoredEntry::json() const
{
    return chainedJson(chain, id, entry);
}

std::string StoredEntry::exportedLine() const
{
    return JsonObjectText().merge(json()).string("hash", hash).finish();
}

AuditStore::AuditStore(QString path)
    : m_path(std::move(path)), m_database(nullptr, &sqlite3_close_v2)
{
}

tl::unexpected<Error> AuditStore::lastError() const
{
    return fail(Error::Code::Unavailable, "The audit log {} cannot be used: {}.",
                m_path.toStdString(), sqlite3_errmsg(m_database.get()));
}

Result<std::unique_ptr<AuditStore>> AuditStore::open(const QString &path, Access access)
{
    std::unique_ptr<AuditStore> store(new AuditStore(path));
    const int mode =
        access == Access::Read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    sqlite3 *database = nullptr;
    const int status = sqlite3_open_v2(QFile::encodeName(path).constData(), &database,
                                       mode | SQLITE_OPEN_NOMUTEX, nullptr);
    store->m_database.reset(database);
    if (status != SQLITE_OK)
        return store->lastError();
    sqlite3_busy_timeout(database, lockWaitMilliseconds);

    const Result<QVariant> format = store->value("PRAGMA user_version");
    RETURN_IF_FAILED(format);
    store->m_access = access;
    store->m_format = format->toInt();
    if (store->m_format > storeFormat) {
        return fail(Error::Code::Unavailable,
                    "The audit log {} is from a newer Countersign. Upgrade to open it.",
                    path.toStdString());
    }
    if (access == Access::Append)
        RETURN_IF_FAILED(store->prepareForAppending());
    return store;
}

Result<> AuditStore::prepareForAppending()
{
    QFile::setPermissions(m_path, QFile::ReadOwner | QFile::WriteOwner);
    for (const char *setting : {"journal_mode = WAL", "synchronous = FULL",
                                "journal_size_limit = 16777216", "cache_size = -512"})
        RETURN_IF_FAILED(run(fmt::format("PRAGMA {}", setting)));
    if (m_format < storeFormat)
        RETURN_IF_FAILED(transact([this] { return upgrade(); }));
    m_format = storeFormat;
    return {};
}

// Format 1 had `entries` alone. Its chain goes on as the main one, with the reads that it holds.
Result<> AuditStore::upgrade()
{
    const std::string steps[] = {
        createChain(Chain::Main),
        createChain(Chain::Reads),
        fmt::format("CREATE INDEX steps ON entries (approval_id) WHERE {}", audit_sql::isStep),
        ("CREATE TABLE writes (approval_id TEXT PRIMARY KEY, entry_id INTEGER NOT NULL, "
         "owner TEXT, fingerprint TEXT, rolls_back INTEGER)"),
        "CREATE INDEX repeats ON writes (fingerprint, entry_id)",
        ("CREATE TABLE blocks (chain INTEGER, last_id INTEGER, first_id INTEGER, "
         "latest_us INTEGER, sieve BLOB, PRIMARY KEY (chain, last_id))"),
        ("CREATE TABLE minutes (minute INTEGER PRIMARY KEY, reads INTEGER, writes INTEGER, "
         "problems INTEGER)"),
        "CREATE TABLE sizes (chain INTEGER PRIMARY KEY, bytes INTEGER)",
        "INSERT INTO sizes VALUES (0, 0), (1, 0)",
        "CREATE TABLE ages (days INTEGER PRIMARY KEY, replaced_us INTEGER)",
        "INSERT INTO ages VALUES (36500, NULL)", // Until now, everything was kept.
        "CREATE TABLE notes (name TEXT PRIMARY KEY, value)",
        fmt::format("PRAGMA application_id = {}", storeApplicationId),
        fmt::format("PRAGMA user_version = {}", storeFormat)};
    for (const std::string &step : steps)
        RETURN_IF_FAILED(run(step));
    return account(Chain::Main, 0);
}

Result<> AuditStore::transact(const std::function<Result<>()> &work)
{
    if (m_isInTransaction)
        return work();
    RETURN_IF_FAILED(run(m_access == Access::Append ? "BEGIN IMMEDIATE" : "BEGIN"));
    m_isInTransaction = true;
    Result<> outcome = work().and_then([this] { return run("COMMIT"); });
    m_isInTransaction = false;
    if (!outcome)
        std::ignore = run("ROLLBACK"); // SQLite may have done so already.
    return outcome;
}

Result<> AuditStore::run(const std::string &sql, const QVariantList &arguments,
                         const RowVisitor &visit) const
{
    AuditStatement statement(m_database.get(), sql);
    statement.bind(arguments);
    while (statement.step() && (!visit || visit(statement))) {
    }
    if (statement.hasFailed())
        return lastError();
    return {};
}

Result<QVariant> AuditStore::value(const std::string &sql, const QVariantList &arguments) const
{
    QVariant first;
    RETURN_IF_FAILED(run(sql, arguments, [&first](const AuditStatement &row) {
        first = row.value(0);
        return false;
    }));
    return first;
}

Result<> AuditStore::read(Chain chain, std::string_view clauses, const QVariantList &arguments,
                          const EntryVisitor &visit, int maxBytes) const
{
    return run(fmt::format("{} WHERE {}", selectEntries(chain, maxBytes), clauses), arguments,
               [&visit](const AuditStatement &row) { return visit(entryIn(row)); });
}

Result<> AuditStore::readAll(std::string_view condition, const QVariantList &arguments,
                             const EntryVisitor &visit) const
{
    std::string sql = fmt::format("{} WHERE {}", selectEntries(Chain::Main), condition);
    if (m_format > 1)
        sql += fmt::format(" UNION ALL {} WHERE {}", selectEntries(Chain::Reads), condition);
    return run(sql + " ORDER BY id", arguments,
               [&visit](const AuditStatement &row) { return visit(entryIn(row)); });
}

Result<QVariant> AuditStore::note(const QString &name) const
{
    return value("SELECT value FROM notes WHERE name = :1", {name});
}

Result<> AuditStore::setNote(const QString &name, const QVariant &value)
{
    return run("REPLACE INTO notes VALUES (:1, :2)", {name, value});
}

Result<long long> AuditStore::lastId() const
{
    return value("SELECT max(ifnull((SELECT max(id) FROM entries), 0), "
                 "ifnull((SELECT max(id) FROM reads), 0))")
        .map([](const QVariant &id) { return id.toLongLong(); });
}

Result<> AuditStore::append(std::span<const AuditEntry> entries)
{
    return transact([&]() -> Result<> {
        const Result<long long> previousId = lastId();
        RETURN_IF_FAILED(previousId);
        RETURN_IF_FAILED(extend(Chain::Reads, entries, isCall, *previousId));
        return extend(Chain::Main, entries, std::not_fn(isCall), *previousId);
    });
}

Result<> AuditStore::extend(Chain chain, std::span<const AuditEntry> entries,
                            const std::function<bool(const AuditEntry &)> &belongs,
                            long long previousId)
{
    if (std::ranges::none_of(entries, belongs))
        return {};
    const Result<QVariant> lastHash =
        value(fmt::format("SELECT hash FROM {} ORDER BY id DESC LIMIT 1", tableOf(chain)));
    RETURN_IF_FAILED(lastHash);
    AuditStatement insert(
        m_database.get(),
        fmt::format("INSERT INTO {} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    tableOf(chain)));
    if (insert.hasFailed())
        return lastError();

    long long id = previousId;
    std::string hash = lastHash->toString().toStdString();
    for (const AuditEntry &entry : entries) {
        ++id;
        if (!belongs(entry))
            continue;
        hash = sha256Hex(hash.append(chainedJson(chain, id, entry)));
        insert.bindNext(id);
        insert.bindNext(microsecondsOf(entry.time));
        for (const auto column : textColumns)
            insert.bindNext(entry.*column);
        insert.bindNext(entry.rows);
        insert.bindNext(entry.durationMicroseconds);
        insert.bindNext(hash);
        if (insert.step() || insert.hasFailed())
            return lastError();
        if (entry.tag) {
            RETURN_IF_FAILED(
                run("INSERT OR IGNORE INTO writes VALUES (:1, :2, :3, :4, :5)",
                    {QString::fromStdString(entry.approvalId), id,
                     QString::fromStdString(entry.tag->owner),
                     QString::fromStdString(entry.tag->fingerprint), entry.tag->rollsBack}));
        }
    }
    return account(chain, previousId);
}

Result<> AuditStore::account(Chain chain, long long afterId)
{
    RETURN_IF_FAILED(
        run(fmt::format("INSERT INTO minutes SELECT time_us / 60000000, sum(outcome = 'ok'), "
                        "sum(outcome = 'checked'), sum(outcome NOT IN ('ok', 'checked')) "
                        "FROM {} WHERE id > :1 AND {} GROUP BY 1 ON CONFLICT DO UPDATE SET "
                        "reads = reads + excluded.reads, writes = writes + excluded.writes, "
                        "problems = problems + excluded.problems",
                        tableOf(chain), audit_sql::isCall),
            {afterId}));
    return run(fmt::format("UPDATE sizes SET bytes = bytes + (SELECT total({}) FROM {} "
                           "WHERE id > :1) WHERE chain = :2",
                           audit_sql::size, tableOf(chain)),
               {afterId, int(chain)});
}

Result<long long> AuditStore::bytesIn(Chain chain) const
{
    return value("SELECT bytes FROM sizes WHERE chain = :1", {int(chain)})
        .map([](const QVariant &bytes) { return bytes.toLongLong(); });
}

Result<> AuditStore::removeUpTo(Chain chain, long long lastRemovedId)
{
    return transact([&]() -> Result<> {
        const std::string_view table = tableOf(chain);
        AuditEntry notice;
        long long bytes = 0;
        // With max(), SQLite takes the bare column from the same row.
        RETURN_IF_FAILED(
            run(fmt::format("SELECT max(id), hash, count(*), total({}) FROM {} WHERE id <= :1",
                            audit_sql::size, table),
                {lastRemovedId}, [&](const AuditStatement &row) {
                    notice = removalNotice(row.integer(0), row.bytes(1), row.integer(2));
                    bytes = row.integer(3);
                    return false;
                }));
        if (notice.rows == 0)
            return {};
        RETURN_IF_FAILED(lastId().and_then([&](long long previousId) {
            return extend(chain, {&notice, 1}, [](const AuditEntry &) { return true; }, previousId);
        }));
        RETURN_IF_FAILED(run(fmt::format("DELETE FROM {} WHERE id <= :1", table), {lastRemovedId}));
        RETURN_IF_FAILED(run("DELETE FROM blocks WHERE chain = :1 AND last_id <= :2",
                             {int(chain), lastRemovedId}));
        if (chain == Chain::Main)
            RETURN_IF_FAILED(run("DELETE FROM writes WHERE entry_id <= :1", {lastRemovedId}));
        return run("UPDATE sizes SET bytes = bytes - :1 WHERE chain = :2", {bytes, int(chain)});
    });
}

Result<> AuditStore::exportLines(const std::function<void(std::string_view)> &onLine) const
{
    return readAll("TRUE", {}, [&onLine](const StoredEntry &stored) {
        onLine(stored.exportedLine());
        return true;
    });
}

Result<long long> AuditStore::verify(const std::stop_token &stop) const
{
    ChainCheck check;
    RETURN_IF_FAILED(readAll("TRUE", {}, [&](const StoredEntry &stored) {
        return !stop.stop_requested() && check.take(stored);
    }));
    if (stop.stop_requested())
        return fail(Error::Code::Cancelled, "The check was stopped.");
    return check.finish();
}

} // namespace countersign
