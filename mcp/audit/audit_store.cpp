#include "mcp/audit/audit_store.h"

#include "mcp/base/crypto.h"
#include "mcp/base/json.h"
#include "mcp/database/sqlite/sqlite_session.h"

#include <QFile>
#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <fmt/chrono.h>

namespace countersign {
namespace {

using std::chrono::microseconds;

constexpr int formatVersion = 1;

long long microsecondsOf(AuditEntry::Clock::time_point time)
{
    return std::chrono::duration_cast<microseconds>(time.time_since_epoch()).count();
}

// What is hashed, and what is exported.
std::string entryJson(long long id, const AuditEntry &entry)
{
    const long long time = microsecondsOf(entry.time);
    return JsonObjectText()
        .number("id", id)
        .string("time",
                fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(time / 1'000'000), time % 1'000'000))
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
        .finish();
}

// Columns after id and time, in the table's order.
constexpr std::string AuditEntry::*textColumns[] = {
    &AuditEntry::client, &AuditEntry::user,       &AuditEntry::connection,
    &AuditEntry::tool,   &AuditEntry::statements, &AuditEntry::outcome,
    &AuditEntry::detail, &AuditEntry::approvalId};

tl::unexpected<Error> storeError(const QString &path, const QSqlError &error)
{
    return fail(Error::Code::Unavailable, "The audit log {} cannot be used: {}.",
                path.toStdString(), error.text().toStdString());
}

} // namespace

AuditStore::AuditStore(QString path)
    : m_path(std::move(path)), m_connectionName("audit-" + QString::fromStdString(randomHex(8)))
{
}

AuditStore::~AuditStore()
{
    QSqlDatabase::removeDatabase(m_connectionName);
}

QSqlDatabase AuditStore::database() const
{
    return QSqlDatabase::database(m_connectionName, false);
}

Result<std::unique_ptr<AuditStore>> AuditStore::open(const QString &path, Access access)
{
    std::unique_ptr<AuditStore> store(new AuditStore(path));
    QSqlDatabase database = QSqlDatabase::addDatabase("QSQLITE", store->m_connectionName);
    if (!database.isValid())
        return fail(Error::Code::Unavailable,
                    "Qt's SQLite driver is missing. Run: sudo apt-get install libqt6sql6-sqlite");
    database.setDatabaseName(path);
    database.setConnectOptions(access == Access::Read ? "QSQLITE_OPEN_READONLY" : "");
    if (!database.open())
        return storeError(path, database.lastError());

    QSqlQuery version("PRAGMA user_version", database);
    if (!version.next())
        return storeError(path, version.lastError());
    if (version.value(0).toInt() > formatVersion) {
        return fail(Error::Code::Unavailable,
                    "The audit log {} is from a newer Countersign. Upgrade to open it.",
                    path.toStdString());
    }
    version.finish();
    if (access == Access::Append)
        RETURN_IF_FAILED(store->prepareForAppending());
    return store;
}

Result<> AuditStore::prepareForAppending()
{
    QFile::setPermissions(m_path, QFile::ReadOwner | QFile::WriteOwner);
    const QStringList steps = {
        QString("PRAGMA application_id = %1").arg(storeApplicationId),
        "PRAGMA journal_mode = WAL",
        "PRAGMA synchronous = FULL",
        ("CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, time_us INTEGER NOT NULL, "
         "client TEXT, user TEXT, connection TEXT, tool TEXT, statements TEXT, outcome TEXT, "
         "detail TEXT, approval_id TEXT, rows INTEGER, duration_us INTEGER, hash TEXT NOT NULL)"),
        QString("PRAGMA user_version = %1").arg(formatVersion),
        "SELECT id, hash FROM entries ORDER BY id DESC LIMIT 1"};
    QSqlQuery query(database());
    for (const QString &step : steps) {
        if (!query.exec(step))
            return storeError(m_path, query.lastError());
    }
    if (query.next()) {
        m_lastId = query.value(0).toLongLong();
        m_lastHash = query.value(1).toString().toStdString();
    }
    return {};
}

Result<> AuditStore::append(std::span<const AuditEntry> entries)
{
    QSqlDatabase store = database();
    const auto abandon = [&](const QSqlError &error) {
        auto failure = storeError(m_path, error);
        store.rollback();
        return failure;
    };
    QSqlQuery insert(store);
    // Text goes in as bytes: a round trip through UTF-16 would drop a leading U+FEFF.
    const QString text = "CAST(? AS TEXT), ";
    if (!store.transaction())
        return abandon(store.lastError());
    if (!insert.prepare("INSERT INTO entries VALUES (?, ?, " + text.repeated(std::size(textColumns))
                        + "?, ?, ?)"))
        return abandon(insert.lastError());

    long long id = m_lastId;
    std::string hash = m_lastHash;
    for (const AuditEntry &entry : entries) {
        hash = sha256Hex(hash.append(entryJson(++id, entry)));
        insert.addBindValue(id);
        insert.addBindValue(microsecondsOf(entry.time));
        for (const auto column : textColumns)
            insert.addBindValue(
                QByteArray::fromRawData((entry.*column).data(), qsizetype((entry.*column).size())));
        insert.addBindValue(entry.rows);
        insert.addBindValue(entry.durationMicroseconds);
        insert.addBindValue(QString::fromStdString(hash));
        if (!insert.exec())
            return abandon(insert.lastError());
    }
    if (!store.commit())
        return abandon(store.lastError());
    m_lastId = id;
    m_lastHash = hash;
    return {};
}

Result<> AuditStore::forEach(const Visitor &visit) const
{
    QSqlQuery query(database());
    query.setForwardOnly(true);
    query.exec(
        "SELECT id, time_us, CAST(client AS BLOB), CAST(user AS BLOB), CAST(connection AS BLOB), "
        "CAST(tool AS BLOB), CAST(statements AS BLOB), CAST(outcome AS BLOB), CAST(detail AS "
        "BLOB), "
        "CAST(approval_id AS BLOB), rows, duration_us, hash FROM entries ORDER BY id");
    while (query.next()) {
        int field = 0;
        const long long id = query.value(field++).toLongLong();
        AuditEntry entry{
            AuditEntry::Clock::time_point(microseconds(query.value(field++).toLongLong()))};
        for (const auto column : textColumns)
            entry.*column = query.value(field++).toByteArray().toStdString();
        entry.rows = query.value(field++).toLongLong();
        entry.durationMicroseconds = query.value(field++).toLongLong();
        RETURN_IF_FAILED(visit(entryJson(id, entry), query.value(field).toString().toStdString()));
    }
    if (query.lastError().isValid())
        return storeError(m_path, query.lastError());
    return {};
}

Result<> AuditStore::exportLines(const std::function<void(std::string_view)> &onLine) const
{
    return forEach([&](const std::string &json, const std::string &hash) -> Result<> {
        onLine(JsonObjectText().merge(json).string("hash", hash).finish());
        return {};
    });
}

Result<long long> AuditStore::verify() const
{
    long long count = 0;
    std::string previous;
    RETURN_IF_FAILED(forEach([&](const std::string &json, const std::string &hash) -> Result<> {
        if (sha256Hex(previous + json) != hash)
            return fail(Error::Code::Invalid,
                        "The audit log was altered: the chain breaks after {} sound entries.",
                        count);
        previous = hash;
        ++count;
        return {};
    }));
    return count;
}

} // namespace countersign
