#include "mcp/preview/observation.h"

#include <set>

namespace countersign {
namespace {

// Takes off the key columns that were added to the statement's RETURNING list.
class KeyCatcher final : public RowSink {
public:
    KeyCatcher(RowSink &sink, const TableFacts &table) : m_sink(sink), m_table(table) {}

    void begin(std::span<const Column> columns) override
    {
        m_sink.begin(columns.first(columns.size() - m_table.key.size()));
    }

    bool add(std::span<const Cell> row) override
    {
        const size_t own = row.size() - m_table.key.size();
        m_isWanted = m_isWanted && own > 0 && m_sink.add(row.first(own));
        Data key = dataOf(row.subspan(own));
        Change &change = written.emplace_back(Change{{{}, Data(m_table.columns.size())}, &m_table});
        for (size_t i = 0; i < key.size(); ++i)
            change.after[m_table.key[i]] = std::move(key[i]);
        return written.size() <= maxKeptRows;
    }

    Changes written; // Only their keys.

private:
    RowSink &m_sink;
    const TableFacts &m_table;
    bool m_isWanted = true;
};

sql::Admitted returningKeys(const Workbench &bench, const sql::Admitted &statement,
                            const WriteAnalysis &write)
{
    sql::Admitted extended = statement;
    extended.text = fmt::format("{}{} {}", sql::writtenText(write.tokens, {0, write.tokens.size()}),
                                write.dml.returning.empty() ? " RETURNING" : ",",
                                bench.exact(*write.table, write.table->key));
    return extended;
}

bool holdsKnownValues(const Data &stored, const Data &foreseen, const ColumnList &columns)
{
    return std::ranges::all_of(
        columns, [&](size_t i) { return !foreseen[i].isKnown() || foreseen[i] == stored[i]; });
}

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

// Gives each inserted row whose key was not known one of the rows that came back.
Result<bool> pairReturnedRows(Workbench &bench, Forecast &forecast, Changes returned,
                              std::vector<Data> &stored)
{
    const std::span<Change> own = forecast.own();
    std::set<RowId> foreseen;
    std::vector<size_t> open;
    for (size_t i = 0; i < own.size(); ++i) {
        if (const auto id = idOf(own[i].table, own[i].after))
            foreseen.insert(*id);
        else if (own[i].isInsert())
            open.push_back(i);
    }
    std::erase_if(returned, [&](const Change &row) {
        const auto id = idOf(row.table, row.after);
        return id && foreseen.contains(*id);
    });
    Result<std::vector<Data>> rows = rowsNow(bench, returned);
    RETURN_IF_FAILED(rows);
    std::erase(*rows, Data());
    if (rows->size() != open.size())
        return false;
    // They come back in their order nearly always, and then each search ends at once.
    auto unpaired = rows->begin();
    for (const bool mustAgree : {true, false}) {
        for (const size_t i : open) {
            const auto fits = [&](const Data &row) {
                return !mustAgree || holdsKnownValues(row, own[i].after, forecast.rows.shown);
            };
            const auto found =
                stored[i].empty() ? std::find_if(unpaired, rows->end(), fits) : rows->end();
            if (found != rows->end()) {
                std::iter_swap(found, unpaired);
                stored[i] = std::move(*unpaired++);
            }
        }
    }
    return true;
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
            && !holdsKnownValues(stored[i], change.after, forecast.rows.shown))
            observation.otherValues.emplace_back(change, stored[i]);
        change.after = std::move(stored[i]);
    }
}

} // namespace

Result<long long> countAllChanges(Workbench &bench)
{
    const std::string_view query = bench.rules().spelling().countAllChanges;
    return query.empty() ? 0 : bench.number(query);
}

Result<Observation> runAndObserve(Workbench &bench, const sql::Admitted &statement,
                                  Forecast &forecast, RowSink &sink, bool mayRunDeferred)
{
    const TableFacts &table = *forecast.rows.table;
    const EngineRules::Spelling spelling = bench.rules().spelling();
    const bool canReadAgain = table.whyUnreadable.empty();
    const bool catchesKeys = canReadAgain && spelling.hasReturning && forecast.rows.isComplete
                             && forecast.needsReturnedKeys();
    const Result<long long> changedBefore = countAllChanges(bench);
    RETURN_IF_FAILED(changedBefore);
    KeyCatcher catcher(sink, table);
    const Result<long long> affected =
        catchesKeys ? bench.session().write(returningKeys(bench, statement, *forecast.write),
                                            catcher, bench.limits())
                    : bench.session().write(statement, sink, bench.limits());
    RETURN_IF_FAILED(affected);
    Observation observation{*affected};
    // There is no going back, so there is nothing to decide.
    if (!table.isTransactional)
        return observation;
    if (mayRunDeferred && forecast.hasUnseenEffects && !spelling.runDeferred.empty())
        RETURN_IF_FAILED(bench.write(spelling.runDeferred));

    const Result<long long> changed = countAllChanges(bench);
    RETURN_IF_FAILED(changed);
    // A row that moves to another partition is deleted and inserted.
    const bool mayMoveRows =
        table.isPartitioned
        || std::ranges::any_of(forecast.cascades.searched, &TableFacts::isPartitioned);
    const bool knowsAllEffects =
        forecast.rows.isComplete && !forecast.hasUnseenEffects && table.whyNoUndo.empty();
    observation.hasOtherRows =
        !isCountAsForeseen(forecast, *affected)
        || (knowsAllEffects
            && *changed - *changedBefore > (forecast.rows.counts.total() + forecast.cascades.hits)
                                               * (mayMoveRows ? 2 : 1));
    if (observation.hasOtherRows || !canReadAgain)
        return observation;

    Result<std::vector<Data>> stored = rowsNow(bench, forecast.rows.kept);
    RETURN_IF_FAILED(stored);
    if (catchesKeys) {
        const Result<bool> arePaired =
            pairReturnedRows(bench, forecast, std::move(catcher.written), *stored);
        RETURN_IF_FAILED(arePaired);
        observation.hasOtherRows = !*arePaired;
    }
    compareRows(forecast, *stored, observation);
    return observation;
}

} // namespace countersign
