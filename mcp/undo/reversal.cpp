#include "mcp/undo/reversal.h"

#include "mcp/base/text.h"
#include "mcp/preview/hazards.h"
#include "mcp/undo/undo_order.h"

#include <set>

namespace countersign {
namespace {

Changes inverted(Changes changes)
{
    for (Change &change : changes)
        std::swap(change.before, change.after);
    return changes;
}

// Each row once, from before the first step to after the last.
Changes netChanges(const UndoSteps &steps)
{
    Changes net;
    std::map<RowId, size_t> places;
    for (const Changes &step : steps) {
        // All leave their keys before any takes one, since rows may take each other's.
        std::vector<size_t> moved;
        for (const Change &change : step) {
            const std::optional<RowId> id = idOf(change.table, change.before);
            const auto earlier = id ? places.extract(*id) : decltype(places)::node_type();
            moved.push_back(earlier ? earlier.mapped() : net.size());
            if (earlier)
                net[earlier.mapped()].after = change.after;
            else
                net.push_back(change);
        }
        for (const size_t place : moved) {
            if (const auto id = idOf(net[place].table, net[place].after))
                places[*id] = place;
        }
    }
    std::erase_if(
        net, [](const Change &change) { return change.before.empty() && change.after.empty(); });
    return net;
}

// The rows that are not as `changes` leave them: from that, to how they are.
Result<Changes> departuresFrom(Workbench &bench, const Changes &changes)
{
    Result<std::vector<Data>> now = rowsNow(bench, changes);
    RETURN_IF_FAILED(now);
    Changes departures;
    for (size_t i = 0; i < changes.size(); ++i) {
        if (!isSameRow(*changes[i].table, changes[i].after, (*now)[i]))
            departures.push_back({{changes[i].after, std::move((*now)[i])}, changes[i].table});
    }
    return departures;
}

std::string literalsOf(Workbench &bench, const TableFacts &table, const Data &row,
                       const ColumnList &columns)
{
    std::vector<std::string> values;
    for (const size_t i : columns)
        values.push_back(bench.rules().literal(bench, row[i], table.columns[i]));
    return joined(values);
}

ColumnList storedColumns(const TableFacts &table)
{
    ColumnList columns = allColumns(table);
    std::erase_if(columns, [&table](size_t i) { return table.columns[i].isGenerated(); });
    return columns;
}

// An engine may find more rows equal than we do.
Result<> writeAtMost(Workbench &bench, const TableFacts &table, size_t rows,
                     const std::string &statement)
{
    const Result<long long> affected = bench.write(statement);
    RETURN_IF_FAILED(affected);
    if (std::cmp_greater(*affected, rows))
        return obstacle("The undo would change rows of {} that the write did not.", table.title);
    return {};
}

std::string reinsertion(Workbench &bench, const TableFacts &table, Batch rows)
{
    const ColumnList columns = storedColumns(table);
    std::vector<std::string> values;
    for (const Data *row : rows)
        values.push_back("(" + literalsOf(bench, table, *row, columns) + ")");
    return fmt::format("INSERT INTO {} ({}) {} VALUES {}", table.sqlName,
                       bench.names(table, columns), bench.rules().spelling().insertOverride,
                       joined(values));
}

// The rows share `columns`, and `keys` has each as it is now.
std::string restoration(Workbench &bench, const TableFacts &table, const ColumnList &columns,
                        Batch rows, Batch keys)
{
    std::vector<std::string> assignments;
    for (const size_t column : columns) {
        std::string choices;
        for (size_t i = 0; i + 1 < rows.size(); ++i) {
            choices += fmt::format(" WHEN {} THEN {}",
                                   matchesAny(bench, table, table.key, keys.subspan(i, 1)),
                                   literalsOf(bench, table, *rows[i], {column}));
        }
        const std::string last = literalsOf(bench, table, *rows.back(), {column});
        assignments.push_back(
            bench.names(table, {column}) + " = "
            + (choices.empty() ? last : fmt::format("CASE{} ELSE {} END", choices, last)));
    }
    return fmt::format("UPDATE {} SET {} WHERE {}", table.sqlName, joined(assignments),
                       matchesAny(bench, table, table.key, keys));
}

// With those that would else be set to the present time.
ColumnList columnsToRestore(const Change &change)
{
    ColumnList columns = storedColumns(*change.table);
    std::erase_if(columns, [&](size_t i) {
        return change.before[i] == change.after[i] && !change.table->columns[i].isSetOnUpdate;
    });
    return columns;
}

// Changes that one statement can take back together.
struct UndoGroup {
    enum class Kind { Inserted, Updated, Deleted };

    Kind kind;
    const TableFacts *table;
    ColumnList columns;
    size_t alone; // MySQL would find the later columns by a key that it has restored already.

    auto operator<=>(const UndoGroup &) const = default;
};

Result<> takeBackRound(Workbench &bench, const Changes &step, const std::vector<size_t> &round)
{
    using Kind = UndoGroup::Kind;
    std::map<UndoGroup, std::pair<std::vector<const Data *>, std::vector<const Data *>>> groups;
    for (const size_t i : round) {
        const Change &change = step[i];
        UndoGroup group{change.isInsert() ? Kind::Inserted : Kind::Deleted, change.table};
        if (change.isUpdate())
            group = {Kind::Updated, change.table, columnsToRestore(change),
                     change.alters(change.table->key) ? i + 1 : 0};
        if (change.followsParent || (change.isUpdate() && group.columns.empty()))
            continue;
        groups[group].first.push_back(change.isInsert() ? &change.after : &change.before);
        groups[group].second.push_back(&change.after);
    }
    for (const auto &[group, sides] : groups) {
        const TableFacts &table = *group.table;
        for (const Batch rows : inBatches(sides.first)) {
            const Batch keys =
                Batch(sides.second).subspan(rows.data() - sides.first.data(), rows.size());
            RETURN_IF_FAILED(
                writeAtMost(bench, table, rows.size(),
                            group.kind == Kind::Deleted ? reinsertion(bench, table, rows)
                            : group.kind == Kind::Updated
                                ? restoration(bench, table, group.columns, rows, keys)
                                : fmt::format("DELETE FROM {} WHERE {}", table.sqlName,
                                              matchesAny(bench, table, table.key, rows))));
        }
    }
    return {};
}

} // namespace

bool isSameRow(const TableFacts &table, const Data &one, const Data &other)
{
    for (size_t i = 0; i < std::min(one.size(), other.size()); ++i) {
        if (one[i] != other[i] && !table.columns[i].isGenerated())
            return false;
    }
    return one.size() == other.size();
}

Result<Reversal> Reversal::of(Workbench &bench, std::string_view record)
{
    Result<UndoSteps> steps = undoStepsOf(bench, record);
    RETURN_IF_FAILED(steps);
    for (const Changes &step : *steps) {
        std::map<const TableFacts *, Events> own;
        for (const Change &change : step)
            own[change.table].add(change);
        for (const auto &[table, kinds] : own) {
            const Result<std::string> why = whyTableHasNoUndo(bench, *table, kinds);
            RETURN_IF_FAILED(why);
            if (!why->empty())
                return obstacle("{}", *why);
        }
    }
    return Reversal(std::move(*steps));
}

Reversal::Reversal(UndoSteps steps)
    : m_steps(std::move(steps)), m_changes(inverted(netChanges(m_steps)))
{
}

bool Reversal::isSlow() const
{
    constexpr size_t manyStatements = 300;
    size_t statements = 0;
    for (const Changes &step : m_steps) {
        statements += undoRounds(step).value_or(UndoRounds()).size()
                      + std::ranges::count_if(step, [](const Change &change) {
                            return change.isUpdate() && !change.followsParent
                                   && change.alters(change.table->key);
                        });
    }
    return statements > manyStatements;
}

Result<Changes> Reversal::laterChanges(Workbench &bench) const
{
    Result<Changes> found = departuresFrom(bench, inverted(m_changes));
    RETURN_IF_FAILED(found);
    RETURN_IF_FAILED(addNewReferrers(bench, *found));
    return found;
}

// Taking away a row, or its key, would take along or strand the rows that have come to refer to it.
Result<> Reversal::addNewReferrers(Workbench &bench, Changes &found) const
{
    std::set<RowId> known;
    for (const Change &change : m_changes) {
        if (const auto id = idOf(change.table, change.before))
            known.insert(*id);
    }
    std::map<const Referrer *, std::pair<const TableFacts *, std::vector<const Data *>>> vanishing;
    for (const Changes &step : m_steps) {
        for (const Change &change : step) {
            for (const Referrer &referrer : change.table->referrers) {
                if (!keyText(change.after, referrer.parentColumns)
                    || (change.isUpdate() && !change.alters(referrer.parentColumns)))
                    continue;
                vanishing[&referrer].first = change.table;
                vanishing[&referrer].second.push_back(&change.after);
            }
        }
    }
    for (const auto &[referrer, rows] : vanishing) {
        const Result<> searched =
            bench.table(referrer->table)
                .and_then([&, referrer = referrer, &rows = rows](const TableFacts *child) {
                    return findReferringRows(bench, *rows.first, *referrer, *child, rows.second,
                                             [&](const std::string &, Data row) {
                                                 if (const auto id = idOf(child, row);
                                                     !id || known.insert(*id).second)
                                                     found.push_back({{{}, std::move(row)}, child});
                                             });
                });
        // Where nothing cascades, the engine itself refuses for the rows that we may not read.
        const bool cascades = referrer->onDelete != Referrer::Action::Restrict
                              || referrer->onUpdate != Referrer::Action::Restrict;
        if (!searched && (cascades || !isObstacle(searched.error())))
            return searched;
    }
    return {};
}

Result<> Reversal::run(Workbench &bench) const
{
    const Result<Changes> later = laterChanges(bench);
    RETURN_IF_FAILED(later);
    if (!later->empty())
        return fail(Error::Code::Conflict, "Other rows of {} stand in the way.",
                    later->front().table->title);
    if (const std::string_view first = bench.rules().spelling().beforeUndo; !first.empty())
        RETURN_IF_FAILED(bench.write(first));
    for (auto step = m_steps.rbegin(); step != m_steps.rend(); ++step) {
        const std::optional<UndoRounds> rounds = undoRounds(*step);
        if (!rounds)
            return obstacle("{}", whyNoUndoOrder);
        for (const std::vector<size_t> &round : *rounds)
            RETURN_IF_FAILED(takeBackRound(bench, *step, round));
    }
    if (const std::string_view last = bench.rules().spelling().runDeferred; !last.empty())
        RETURN_IF_FAILED(bench.write(last));
    const Result<Changes> wrong = departuresFrom(bench, m_changes);
    RETURN_IF_FAILED(wrong);
    if (!wrong->empty())
        return obstacle("A row of {} could not be put back exactly as it was.",
                        wrong->front().table->title);
    return {};
}

} // namespace countersign
