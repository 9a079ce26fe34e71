#include "mcp/preview/observation.h"

#include "mcp/preview/returned_rows.h"

#include <algorithm>

namespace countersign {
namespace {

// Engines count a row that an upsert updates twice, or not one that a cascade took first.
bool isCountAsForeseen(const Forecast &forecast, long long affected)
{
    const RowCounts &counts = forecast.rows.counts;
    const WriteAnalysis &write = *forecast.write;
    if (write.dialect == sql::Dialect::PostgreSql)
        return affected == counts.total();
    if (write.dml.onConflict != sql::Dml::OnConflict::Fail)
        return affected
               <= counts.total() + (write.dialect == sql::Dialect::MySql ? counts.updates : 0);
    return forecast.cascades.reachesOwnRows ? affected <= counts.total()
                                            : affected == counts.total();
}

// A query for the engine's own running count of changed rows, where that can tell us something.
std::string_view counterFor(const Workbench &bench, const Forecast &forecast)
{
    const WriteAnalysis &write = *forecast.write;
    if (!forecast.rows.isComplete || forecast.hasUnseenEffects
        || (write.isPlainInsert() && write.namesRead().empty()))
        return {};
    return bench.rules().spelling().countAllChanges;
}

// The most by which that count may have risen.
long long mostCounted(const Forecast &forecast)
{
    // A row that moves to another partition is deleted and inserted.
    const bool mayMoveRows =
        forecast.rows.table->isPartitioned
        || std::ranges::any_of(forecast.cascades.searched, &TableFacts::isPartitioned);
    return (forecast.rows.counts.total() + forecast.cascades.hits) * (mayMoveRows ? 2 : 1);
}

// Without such a count. Call it once the rows hold what was stored.
bool alteredOtherRows(Forecast &forecast, std::optional<long long> altered)
{
    const WriteAnalysis &write = *forecast.write;
    return altered && forecast.rows.isComplete && !forecast.hasUnseenEffects
           && write.dml.kind == sql::Dml::Kind::Update && !write.table->key.empty()
           && *altered > std::ranges::count_if(
                  forecast.own(), [](const Change &row) { return row.before != row.after; });
}

void compareRows(Forecast &forecast, std::vector<Data> &stored, Observation &observation)
{
    for (size_t i = 0; i < stored.size(); ++i) {
        Change &change = forecast.rows.kept[i];
        const bool isOwn = i < forecast.ownCount;
        const bool wasLookedFor =
            !stored[i].empty()
            || idOf(change.table, change.isDelete() ? change.before : change.after);
        if (!wasLookedFor || (!isOwn && forecast.hasUnseenEffects))
            continue;
        if (stored[i].empty() != change.isDelete()) {
            observation.hasOtherRows = true;
            continue;
        }
        if (isOwn && !change.isDelete()
            && !holdsKnownValues(stored[i], change.after, forecast.rows.shown)) {
            observation.hasOtherRows |= stored[i] == change.before && !forecast.hasUnseenEffects;
            observation.otherValues.emplace_back(change, stored[i]);
        }
        change.after = std::move(stored[i]);
    }
}

Result<> readAgain(Workbench &bench, Forecast &forecast, ReturnedRows &returned,
                   Observation &observation)
{
    Result<std::vector<Data>> stored = rowsNow(bench, forecast.rows.kept);
    RETURN_IF_FAILED(stored);
    if (returned.areWanted()) {
        const Result<bool> arePaired = returned.pair(*stored);
        RETURN_IF_FAILED(arePaired);
        observation.hasOtherRows = !*arePaired;
    }
    compareRows(forecast, *stored, observation);
    return {};
}

} // namespace

Result<Observation> runAndObserve(Workbench &bench, const sql::Admitted &statement,
                                  Forecast &forecast, RowSink &sink, bool mayRunDeferred)
{
    const TableFacts &table = *forecast.rows.table;
    const std::string_view counter = counterFor(bench, forecast);
    const auto count = [&] {
        return counter.empty() ? Result<long long>(0) : bench.number(counter);
    };
    const Result<long long> countedBefore = count();
    RETURN_IF_FAILED(countedBefore);
    ReturnedRows returned(bench, forecast, sink);
    const Result<long long> affected =
        returned.areWanted()
            ? bench.session().write(returned.statement(statement), returned, bench.limits())
            : bench.session().write(statement, sink, bench.limits());
    RETURN_IF_FAILED(affected);
    const std::optional<long long> altered = bench.session().rowsAlteredByUpdate();
    // There is no going back, so there is nothing to decide.
    if (!table.isTransactional)
        return Observation{*affected};
    const std::string_view runDeferred = bench.rules().spelling().runDeferred;
    if (mayRunDeferred && forecast.hasUnseenEffects && !runDeferred.empty())
        RETURN_IF_FAILED(bench.write(runDeferred));

    const Result<long long> counted = count();
    RETURN_IF_FAILED(counted);
    Observation observation{*affected, !isCountAsForeseen(forecast, *affected)};
    if (!observation.hasOtherRows && table.whyUnreadable.empty())
        RETURN_IF_FAILED(readAgain(bench, forecast, returned, observation));
    observation.hasOtherRows |=
        *counted - *countedBefore > mostCounted(forecast) || alteredOtherRows(forecast, altered);
    return observation;
}

} // namespace countersign
