#include "mcp/audit/activity.h"

#include "mcp/audit/audit_sql.h"
#include "mcp/audit/write_history.h"
#include "mcp/base/json.h"
#include "mcp/base/text.h"

#include <nlohmann/json.hpp>

#include <set>

namespace countersign {
namespace {

using std::chrono::minutes;

constexpr size_t maxDetailedSqlBytes = 64 << 10;

// The first statement's text, from JSON that may be cut anywhere.
std::string firstQueryIn(std::string_view json)
{
    constexpr std::string_view opening = "[{\"query\":\"";
    if (!json.starts_with(opening))
        return {};
    json = utf8Prefix(json, listedBytes - 4).substr(opening.size());
    size_t end = 0;
    while (end < json.size() && json[end] != '"') {
        const std::string_view rest = json.substr(end);
        const size_t length = rest.starts_with("\\u") ? 6 : rest.starts_with('\\') ? 2 : 1;
        if (length > rest.size())
            break;
        end += length;
    }
    const Result<Json> text = parseJson(fmt::format("\"{}\"", json.substr(0, end)));
    return text ? text->get<std::string>() : std::string();
}

std::string gistOf(const AuditEntry &entry)
{
    if (std::string query = firstQueryIn(entry.statements); !query.empty())
        return query;
    const bool isProblem = entry.outcome == "failed" || entry.outcome == "refused";
    return std::string(
        utf8Prefix(entry.detail.empty() || isProblem ? entry.tool : entry.detail, listedBytes - 4));
}

Result<> describeWrite(const AuditStore &store, Activity &activity)
{
    const Result<LoggedWrite> write = findWrite(store, activity.writeId);
    if (!write)
        return write.error().code == Error::Code::NotFound ? Result<>() : fail(write.error());
    activity.gist = gistOf(write->request);
    activity.outcome = write->state();
    const Result<std::string> undoneId = idUndoneBy(store, activity.writeId);
    RETURN_IF_FAILED(undoneId);
    if (!undoneId->empty()) {
        // Retention may have removed it.
        if (const Result<LoggedWrite> undone = findWrite(store, *undoneId))
            activity.gist = "Undo of " + gistOf(undone->request);
    }
    if (activity.outcome != "committed")
        return {};
    return wasUndone(store, activity.writeId).map([&activity](bool isUndone) {
        if (isUndone)
            activity.outcome = "undone";
    });
}

Activity activityOf(const StoredEntry &stored)
{
    const AuditEntry &entry = stored.entry;
    return {.id = stored.id,
            .chain = stored.chain,
            .time = entry.time + std::chrono::microseconds(entry.durationMicroseconds),
            .client = entry.client,
            .connection = entry.connection,
            .gist = gistOf(entry),
            .outcome = entry.outcome,
            .writeId = namesOneWrite(entry.approvalId) ? entry.approvalId : ""};
}

minutes barWidthFor(minutes span)
{
    constexpr long long maxBars = 98;
    for (const int width : {1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720}) {
        if (span.count() / width <= maxBars)
            return minutes(width);
    }
    return std::chrono::ceil<std::chrono::days>(span / maxBars);
}

} // namespace

Result<std::vector<Activity>> findActivities(AuditStore &store, const AuditFilter &filter,
                                             size_t limit, long long beforeId,
                                             const std::stop_token &stop)
{
    std::vector<Activity> found;
    RETURN_IF_FAILED(store.transact([&]() -> Result<> {
        for (const Chain chain : bothChains) {
            std::set<std::string> keys;
            RETURN_IF_FAILED(searchBackwards(store, chain, filter, beforeId, stop,
                                             [&](const StoredEntry &stored) {
                                                 Activity activity = activityOf(stored);
                                                 if (keys.insert(activity.key()).second)
                                                     found.push_back(std::move(activity));
                                                 return keys.size() < limit;
                                             }));
        }
        std::ranges::sort(found, std::greater(), &Activity::id);
        found.resize(std::min(found.size(), limit));
        for (Activity &activity : found) {
            if (!activity.writeId.empty())
                RETURN_IF_FAILED(describeWrite(store, activity));
        }
        return {};
    }));
    return found;
}

Result<ActivityDetails> detailsOf(AuditStore &store, Activity activity)
{
    ActivityDetails details{std::move(activity)};
    bool wasShownWhole = false;
    const auto addStep = [&](StoredEntry &&stored) {
        AuditEntry &step = stored.entry;
        // A request holds all of a write's statements. An extension's come as they are run.
        if (!wasShownWhole && details.sql.size() < maxDetailedSqlBytes) {
            const std::string sql = readableSql(step.statements);
            details.sql += details.sql.empty() || sql.empty() ? sql : "\n\n" + sql;
            wasShownWhole = !sql.empty() && step.outcome != "ok";
        }
        step.statements = {};
        details.steps.push_back(std::move(step));
        return true;
    };
    RETURN_IF_FAILED(store.transact([&]() -> Result<> {
        Activity &shown = details.activity;
        if (shown.writeId.empty())
            return store.read(shown.chain, "id = :1", {shown.id}, addStep);
        RETURN_IF_FAILED(describeWrite(store, shown));
        return store.read(Chain::Main,
                          fmt::format("approval_id = :1 AND {} ORDER BY id", audit_sql::isStep),
                          {QString::fromStdString(shown.writeId)}, addStep);
    }));
    if (details.steps.empty())
        return fail(Error::Code::NotFound, "This entry is no longer in the log.");
    return details;
}

Result<CallCounts> countCalls(const AuditStore &store,
                              std::optional<AuditEntry::Clock::time_point> since,
                              AuditEntry::Clock::time_point now)
{
    const auto minuteOf = [](AuditEntry::Clock::time_point time) {
        return std::chrono::floor<minutes>(time.time_since_epoch());
    };
    const Result<QVariant> earliest = store.value("SELECT min(minute) FROM minutes");
    RETURN_IF_FAILED(earliest);
    const minutes last = minuteOf(now);
    minutes first = last - minutes(59);
    if (since)
        first = std::min(minuteOf(*since), last);
    else if (!earliest->isNull())
        first = std::min(first, minutes(earliest->toLongLong()));

    const minutes step = barWidthFor(last - first);
    const minutes start = first - first % step;
    CallCounts counts{AuditEntry::Clock::time_point(start), step};
    for (minutes from = start; from <= last; from += step) {
        CallCounts::Bar &bar = counts.bars.emplace_back();
        RETURN_IF_FAILED(
            store.run("SELECT sum(reads), sum(writes), sum(problems) FROM minutes "
                      "WHERE minute >= :1 AND minute < :2",
                      {qlonglong(std::max(from, first).count()), qlonglong((from + step).count())},
                      [&bar](const AuditStatement &row) {
                          bar = {row.integer(0), row.integer(1), row.integer(2)};
                          return false;
                      }));
    }
    return counts;
}

std::string readableSql(std::string_view statementsJson)
{
    const Result<Json> statements = parseJson(statementsJson);
    if (!statements)
        return std::string(statementsJson);
    std::vector<std::string> parts;
    for (const Json &statement : *statements) {
        std::string &text = parts.emplace_back(stringMember(statement, "query"));
        if (const Json &params = member(statement, "params"); !params.empty())
            text += "\n-- params: " + toJsonText(params);
    }
    return joined(parts, "\n\n");
}

} // namespace countersign
