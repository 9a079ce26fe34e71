#include "mcp/audit/audit_search.h"

#include "mcp/audit/audit_sql.h"
#include "mcp/audit/sieve.h"
#include "mcp/base/json.h"
#include "mcp/base/text.h"

namespace countersign {
namespace {

constexpr int blockEntries = 512;
// More text than this would set nearly every bit of a sieve.
constexpr long long maxSievedBytes = 4 << 20;
constexpr std::string_view isListed = "outcome <> 'checked'";

// In the order of AuditFilter::Show.
const std::vector<std::string> &showConditions()
{
    static const std::string isWrite =
        fmt::format("({} OR tool IN ('execute_write_query', 'undo'))", audit_sql::isStep);
    static const std::vector<std::string> conditions{
        "TRUE", fmt::format("({} AND NOT {})", audit_sql::isCall, isWrite), isWrite,
        fmt::format("(NOT {} AND NOT {})", audit_sql::isCall, isWrite),
        std::string(audit_sql::isProblem)};
    return conditions;
}

// As it stands within the JSON of a statement.
std::string jsonEscaped(std::string_view text)
{
    const std::string quoted = jsonString(text);
    return quoted.substr(1, quoted.size() - 2);
}

QString likePattern(std::string_view text)
{
    return QString::fromStdString(
        "%" + replaced(replaced(replaced(text, "^", "^^"), "%", "^%"), "_", "^_") + "%");
}

struct Condition {
    std::string sql;
    QVariantList arguments;

    explicit Condition(const AuditFilter &filter) : sql(showConditions()[int(filter.show)])
    {
        if (filter.since)
            sql += " AND time_us >= " + bind(microsecondsOf(*filter.since));
        if (!filter.client.empty())
            sql += " AND client = " + bind(QString::fromStdString(filter.client));
        if (!filter.connection.empty())
            sql += " AND connection = " + bind(QString::fromStdString(filter.connection));
        if (filter.text.empty())
            return;
        sql += fmt::format(" AND (statements LIKE {} ESCAPE '^'",
                           bind(likePattern(jsonEscaped(filter.text))));
        const std::string pattern = bind(likePattern(filter.text));
        for (const char *column :
             {"detail", "tool", "client", "user", "connection", "outcome", "approval_id"})
            sql += fmt::format(" OR {} LIKE {} ESCAPE '^'", column, pattern);
        sql += ")";
    }

    std::string bind(const QVariant &value)
    {
        arguments.append(value);
        return fmt::format(":{}", arguments.size());
    }
};

Result<long long> lastSievedId(const AuditStore &store, Chain chain)
{
    return store.value("SELECT max(last_id) FROM blocks WHERE chain = :1", {int(chain)})
        .map([](const QVariant &id) { return id.toLongLong(); });
}

Result<QByteArray> sieveOf(const AuditStore &store, Chain chain, long long firstId,
                           long long lastId)
{
    std::string kinds = "0";
    for (size_t show = 0; show < showConditions().size(); ++show)
        kinds += fmt::format(" + ({} << {})", showConditions()[show], show);
    Sieve sieve;
    RETURN_IF_FAILED(
        store.run(fmt::format("SELECT CAST(client AS BLOB), CAST(connection AS BLOB), {}, "
                              "CAST(client || user || connection || tool || outcome || "
                              "group_concat(statements || detail || approval_id) AS BLOB) "
                              "FROM {} WHERE id BETWEEN :1 AND :2 AND {} "
                              "GROUP BY client, connection, outcome, tool, user, {}",
                              kinds, tableOf(chain), isListed, audit_sql::isStep),
                  {firstId, lastId}, [&sieve](const AuditStatement &row) {
                      sieve.add({row.bytes(0), row.bytes(1), quint8(row.integer(2))}, row.bytes(3));
                      return true;
                  }));
    return sieve.bytes();
}

// Returns whether there were entries enough for a block.
Result<bool> indexNextBlock(AuditStore &store, Chain chain)
{
    const Result<long long> previous = lastSievedId(store, chain);
    RETURN_IF_FAILED(previous);
    const Result<QVariant> lastId =
        store.value(fmt::format("SELECT id FROM {} WHERE id > :1 ORDER BY id LIMIT 1 OFFSET {}",
                                tableOf(chain), blockEntries - 1),
                    {*previous});
    RETURN_IF_FAILED(lastId);
    if (lastId->isNull())
        return false;

    long long latest = 0;
    long long bytes = 0;
    RETURN_IF_FAILED(
        store.run(fmt::format("SELECT max(time_us), total({}) FROM {} WHERE id > :1 AND id <= :2",
                              audit_sql::size, tableOf(chain)),
                  {*previous, *lastId}, [&](const AuditStatement &row) {
                      latest = row.integer(0);
                      bytes = row.integer(1);
                      return false;
                  }));
    const Result<QByteArray> sieve =
        bytes > maxSievedBytes ? QByteArray()
                               : sieveOf(store, chain, *previous + 1, lastId->toLongLong());
    RETURN_IF_FAILED(sieve);
    RETURN_IF_FAILED(store.run("INSERT INTO blocks VALUES (:1, :2, :3, :4, :5)",
                               {int(chain), *lastId, *previous + 1, latest, *sieve}));
    return true;
}

} // namespace

Result<> searchBackwards(const AuditStore &store, Chain chain, const AuditFilter &filter,
                         long long beforeId, const std::stop_token &stop,
                         const AuditStore::EntryVisitor &visit)
{
    const Condition condition(filter);
    bool goesOn = true;
    const auto scan = [&](long long firstId, long long lastId) {
        return store.read(
            chain,
            fmt::format("id BETWEEN {} AND {} AND {} AND {} ORDER BY id DESC", firstId,
                        std::min(lastId, beforeId - 1), condition.sql, isListed),
            condition.arguments,
            [&](StoredEntry &&stored) { return goesOn = visit(std::move(stored)); }, listedBytes);
    };
    Result<> scanned =
        lastSievedId(store, chain).and_then([&](long long id) { return scan(id + 1, beforeId); });
    if (!scanned || !goesOn)
        return scanned;

    const Sieve::Probe probe({filter.client, filter.connection, quint8(1 << int(filter.show))},
                             {filter.text, jsonEscaped(filter.text)});
    RETURN_IF_FAILED(
        store.run("SELECT first_id, last_id, sieve FROM blocks WHERE chain = :1 AND first_id < :2 "
                  "AND latest_us >= :3 ORDER BY last_id DESC",
                  {int(chain), beforeId, filter.since ? microsecondsOf(*filter.since) : 0},
                  [&](const AuditStatement &block) {
                      if (probe.passes(block.bytes(2)))
                          scanned = scan(block.integer(0), block.integer(1));
                      if (stop.stop_requested())
                          scanned = fail(Error::Code::Cancelled, "The search was stopped.");
                      return scanned && goesOn;
                  }));
    return scanned;
}

Result<> readMatching(const AuditStore &store, const AuditFilter &filter,
                      const AuditStore::EntryVisitor &visit)
{
    const Condition condition(filter);
    return store.readAll(
        fmt::format("({0}) OR approval_id IN (SELECT approval_id FROM entries WHERE {1} AND {0})",
                    condition.sql, audit_sql::isStep),
        condition.arguments, visit);
}

Result<bool> indexForSearch(AuditStore &store, int maxEntries)
{
    bool hasMore = false;
    for (const Chain chain : bothChains) {
        Result<bool> wasMade = true;
        for (int done = 0; done < maxEntries && wasMade.value_or(false); done += blockEntries)
            wasMade = indexNextBlock(store, chain);
        RETURN_IF_FAILED(wasMade);
        hasMore |= *wasMade;
    }
    return hasMore;
}

} // namespace countersign
