#include "mcp/audit/retention.h"

#include "mcp/audit/audit_sql.h"

namespace countersign {
namespace {

using std::chrono::days;

// The longest that has been wanted within the last day.
Result<days> ageInForce(AuditStore &store, days wanted, AuditEntry::Clock::time_point now)
{
    // Each age counts until a day after it was first seen to be replaced.
    const QVariantList arguments{qlonglong(wanted.count()), microsecondsOf(now),
                                 microsecondsOf(now - days(1))};
    for (const char *step :
         {"INSERT INTO ages VALUES (:1, NULL) ON CONFLICT DO UPDATE SET replaced_us = NULL "
          "WHERE replaced_us NOT NULL",
          "UPDATE ages SET replaced_us = :2 WHERE days <> :1 AND replaced_us ISNULL",
          "DELETE FROM ages WHERE replaced_us <= :3"})
        RETURN_IF_FAILED(store.run(step, arguments));
    return store.value("SELECT max(days) FROM ages").map([](const QVariant &longest) {
        return days(longest.toInt());
    });
}

Result<bool> pruneChain(AuditStore &store, Chain chain, long long cutoff, long long maxBytes,
                        int maxEntries)
{
    const Result<long long> bytes = store.bytesIn(chain);
    RETURN_IF_FAILED(bytes);
    // More than is needed, so that not every batch leaves a notice.
    long long excess = *bytes > maxBytes ? *bytes - maxBytes + maxBytes / 256 : 0;
    long long lastId = 0;
    int count = 0;
    RETURN_IF_FAILED(store.run(
        fmt::format("SELECT id, time_us, {} FROM {} ORDER BY id", audit_sql::size, tableOf(chain)),
        {}, [&](const AuditStatement &row) {
            if (excess <= 0 && row.integer(1) >= cutoff)
                return false;
            lastId = row.integer(0);
            excess -= row.integer(2);
            return ++count < maxEntries;
        }));
    if (count > 0)
        RETURN_IF_FAILED(store.removeUpTo(chain, lastId));
    return count == maxEntries;
}

} // namespace

Result<bool> prune(AuditStore &store, const Retention &retention, int maxEntries,
                   AuditEntry::Clock::time_point now)
{
    const Result<days> age = ageInForce(store, retention.age, now);
    RETURN_IF_FAILED(age);
    // By whole days, for one notice a day.
    const long long cutoff = microsecondsOf(std::chrono::floor<days>(now) - *age);
    bool hasMore = false;
    for (const Chain chain : bothChains) {
        const Result<bool> more =
            pruneChain(store, chain, cutoff, retention.bytesPerChain, maxEntries);
        RETURN_IF_FAILED(more);
        hasMore |= *more;
    }
    RETURN_IF_FAILED(store.run("DELETE FROM minutes WHERE minute < :1 / 60000000", {cutoff}));
    return hasMore;
}

} // namespace countersign
