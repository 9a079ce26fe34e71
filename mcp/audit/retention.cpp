#include "mcp/audit/retention.h"

#include "mcp/audit/audit_sql.h"

#include <QSqlQuery>

namespace countersign {
namespace {

using std::chrono::days;

Result<days> ageInForce(AuditStore &store, days wanted, AuditEntry::Clock::time_point now)
{
    const QString daysNote = "retention days";
    const QString shortenedNote = "retention shortened at";
    const Result<QVariant> noted = store.note(daysNote);
    RETURN_IF_FAILED(noted);
    const Result<QVariant> shortened = store.note(shortenedNote);
    RETURN_IF_FAILED(shortened);
    // A log from before there was retention kept everything.
    const days before(noted->isNull() ? 36500 : noted->toInt());

    if (wanted < before && shortened->isNull()) {
        RETURN_IF_FAILED(store.setNote(shortenedNote, microsecondsOf(now)));
        return before;
    }
    if (wanted < before && shortened->toLongLong() > microsecondsOf(now - days(1)))
        return before;
    if (wanted != before)
        RETURN_IF_FAILED(store.setNote(daysNote, qlonglong(wanted.count())));
    if (!shortened->isNull())
        RETURN_IF_FAILED(store.setNote(shortenedNote, {}));
    return wanted;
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
        {}, [&](const QSqlQuery &row) {
            if (excess <= 0 && row.value(1).toLongLong() >= cutoff)
                return false;
            lastId = row.value(0).toLongLong();
            excess -= row.value(2).toLongLong();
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
