#include "mcp/preview/cascades.h"

#include "mcp/base/text.h"
#include "mcp/preview/wording.h"

namespace countersign {
namespace {

using Action = Referrer::Action;

bool overlap(const ColumnList &some, const ColumnList &others)
{
    return std::ranges::find_first_of(some, others) != some.end();
}

bool mayCascade(const Referrer &referrer, const Events &events)
{
    return (events.deletes && referrer.onDelete != Action::Restrict)
           || (referrer.onUpdate != Action::Restrict
               && overlap(referrer.parentColumns, events.updatedColumns));
}

bool goesAway(const Change &change)
{
    return change.isDelete() || change.wasReplaced;
}

// Null, with the reason in `why`, if not all of its rows can be seen.
Result<const TableFacts *> visibleChild(Workbench &bench, const Referrer &referrer,
                                        std::string &why)
{
    Result<const TableFacts *> child = bench.table(referrer.table);
    if (!child && !isObstacle(child.error()))
        return child;
    if (child && !(*child)->hidesRows && (*child)->whyUnreadable.empty()
        && (*child)->whyOpaque.empty())
        return child;
    why = fmt::format("Foreign keys may cascade to rows of {} that this account cannot see.",
                      referrer.table.name);
    return nullptr;
}

struct CascadeCount {
    long long rows = 0;
    bool isExact = true;
};
// By a table's title, and whether the rows are deleted.
using CascadeCounts = std::map<std::pair<std::string, bool>, CascadeCount>;

// Row by row, so that each is counted once and can be put back.
class CascadeWalk {
public:
    CascadeWalk(Workbench &bench, DerivedRows &rows, Cascades &cascades,
                const std::function<bool(const RowId &)> &isGone)
        : m_bench(bench),
          m_rows(rows),
          m_cascades(cascades),
          m_isGone(isGone),
          m_ownCount(rows.kept.size())
    {
        for (size_t i = 0; i < m_ownCount; ++i) {
            if (const auto id = idOf(rows.table, rows.kept[i].before))
                m_places[*id] = i;
            if (!rows.kept[i].isInsert())
                m_pending[rows.table].push_back(i);
        }
    }

    Result<> run()
    {
        while (!m_pending.empty() && m_rows.isComplete) {
            const auto next = m_pending.extract(m_pending.begin());
            for (const Referrer &referrer : next.key()->referrers)
                RETURN_IF_FAILED(follow(*next.key(), referrer, next.mapped()));
        }
        if (m_isTangled)
            return obstacle("It changes rows of {} that its own foreign keys change too.",
                            m_rows.table->title);
        return {};
    }

private:
    Result<> follow(const TableFacts &parent, const Referrer &referrer,
                    const std::vector<size_t> &places)
    {
        // Copies, since what is found is appended beside them.
        std::map<std::string, Change> parents;
        std::vector<const Data *> keys;
        for (const size_t place : places) {
            const Change &change = m_rows.kept[place];
            const bool cascades = goesAway(change) ? referrer.onDelete != Action::Restrict
                                                   : referrer.onUpdate != Action::Restrict
                                                         && change.alters(referrer.parentColumns);
            if (const auto key = keyText(change.before, referrer.parentColumns); key && cascades)
                keys.push_back(&parents.emplace(*key, change).first->second.before);
        }
        if (keys.empty())
            return {};
        const auto child = visibleChild(m_bench, referrer, m_cascades.whyUnknown);
        RETURN_IF_FAILED(child);
        if (!*child)
            return {};
        m_cascades.searched.push_back(*child);
        m_isTangled |= *child == m_rows.table && ownRowsComeToRefer(referrer);
        size_t found = 0;
        RETURN_IF_FAILED(findReferringRows(
            m_bench, parent, referrer, **child, keys, [&](const std::string &key, Data row) {
                if (const auto from = parents.find(key); from != parents.end())
                    reach(**child, std::move(row), referrer, from->second);
                ++found;
            }));
        m_rows.isComplete &= found <= maxKeptRows;
        return {};
    }

    // Then a cascade may meet them, depending on the order in which they are written.
    bool ownRowsComeToRefer(const Referrer &referrer) const
    {
        const ColumnList columns =
            m_rows.table->columnsNamed(referrer.columns).value_or(ColumnList());
        return std::ranges::any_of(
            std::span(m_rows.kept).first(m_ownCount), [&](const Change &own) {
                return own.isUpdate() ? own.wasReplaced || own.alters(columns) : own.isInsert();
            });
    }

    void reach(const TableFacts &child, Data row, const Referrer &referrer, const Change &parent)
    {
        const std::optional<RowId> id = idOf(&child, row);
        if (id && m_isGone && m_isGone(*id))
            return;
        ++m_cascades.hits;
        const Action action = goesAway(parent) ? referrer.onDelete : referrer.onUpdate;
        const bool follows = action == Action::Cascade && !goesAway(parent);
        const auto known = id ? m_places.find(*id) : m_places.end();
        const size_t place = known == m_places.end() ? m_rows.kept.size() : known->second;
        if (place == m_rows.kept.size() && !m_rows.keep({{row, row}, &child, false, follows}))
            return;
        if (id)
            m_places[*id] = place;
        Change &change = m_rows.kept[place];
        if (place < m_ownCount)
            (change.isDelete() ? m_cascades.reachesOwnRows : m_isTangled) = true;
        if (place < m_ownCount || change.isDelete())
            return;

        const Data earlier = change.after;
        if (action == Action::Cascade && !follows)
            change.after.clear();
        else
            setReferringColumns(change, referrer, action, parent);
        if (change.isUpdate() && change.followsParent != follows)
            m_cascades.whyNoUndo =
                fmt::format("Foreign keys change a row of {} in two ways.", child.title);
        change.followsParent &= change.isUpdate();
        if (change.after != earlier)
            m_pending[&child].push_back(place);
    }

    static void setReferringColumns(Change &change, const Referrer &referrer, Action action,
                                    const Change &parent)
    {
        for (size_t i = 0; i < referrer.columns.size(); ++i) {
            if (goesAway(parent) && !contains(referrer.clearedOnDelete, referrer.columns[i]))
                continue;
            change.after[*change.table->column(referrer.columns[i])] =
                action == Action::Cascade   ? parent.after[referrer.parentColumns[i]]
                : action == Action::SetNull ? Datum()
                                            : Datum{Datum::Kind::SetAtCommit, "default"};
        }
    }

    Workbench &m_bench;
    DerivedRows &m_rows;
    Cascades &m_cascades;
    const std::function<bool(const RowId &)> &m_isGone;
    const size_t m_ownCount;
    std::map<RowId, size_t> m_places;
    std::map<const TableFacts *, std::vector<size_t>> m_pending;
    bool m_isTangled = false;
};

// For more rows than are kept: one query for each chain of foreign keys.
class CascadeCensus {
public:
    using Query = std::function<std::string(const ColumnList &)>;

    CascadeCensus(Workbench &bench, Cascades &cascades, CascadeCounts &counts)
        : m_bench(bench), m_cascades(cascades), m_counts(counts)
    {
    }

    Result<> count(const TableFacts &parent, const Events &events, const Query &changedRows)
    {
        m_path.push_back(&parent);
        for (const Referrer &referrer : parent.referrers) {
            if (mayCascade(referrer, events))
                RETURN_IF_FAILED(countThrough(referrer, events, changedRows));
        }
        m_path.pop_back();
        return {};
    }

private:
    Result<> countThrough(const Referrer &referrer, const Events &events, const Query &parentRows)
    {
        const auto found = visibleChild(m_bench, referrer, m_cascades.whyUnknown);
        RETURN_IF_FAILED(found);
        if (!*found)
            return {};
        const TableFacts &child = **found;
        const Result<ColumnList> own = child.columnsNamed(referrer.columns);
        RETURN_IF_FAILED(own);
        const bool deletes = events.deletes && referrer.onDelete == Action::Cascade;
        const Events reached{false, !deletes, deletes, deletes ? ColumnList() : *own};
        m_cascades.searched.push_back(&child);
        if (contains(m_path, &child)) {
            m_cascades.reachesOwnRows = true;
            m_cascades.whyUnknown =
                fmt::format("Foreign keys may cascade within {} to more rows than can be counted.",
                            child.title);
            return {};
        }
        const std::string source =
            fmt::format("FROM {} WHERE ({}) IN ({})", child.sqlName, m_bench.names(child, *own),
                        parentRows(referrer.parentColumns));
        const Result<long long> rows = m_bench.number("SELECT count(*) " + source);
        RETURN_IF_FAILED(rows);
        if (*rows == 0)
            return {};
        m_cascades.reached[&child] = reached;
        // Two chains may reach the same rows, and an update need not change what is referred to.
        CascadeCount &count = m_counts[{child.title, deletes}];
        count = {std::max(count.rows, *rows), count.rows == 0 && events.deletes};
        return this->count(child, reached, [&](const ColumnList &columns) {
            return fmt::format("SELECT {} {}", m_bench.names(child, columns), source);
        });
    }

    Workbench &m_bench;
    Cascades &m_cascades;
    CascadeCounts &m_counts;
    std::vector<const TableFacts *> m_path;
};

Result<> takeCensus(Workbench &bench, const DerivedRows &rows, const Events &events,
                    Cascades &cascades, CascadeCounts &counts)
{
    const std::optional<Selection> &selection = events.deletes ? rows.deleted : rows.updated;
    if (!selection)
        return {};
    // MySQL takes a LIMIT under IN only one level down.
    return CascadeCensus(bench, cascades, counts)
        .count(*rows.table, events, [&](const ColumnList &columns) {
            return fmt::format(
                "SELECT * FROM ({}) AS cs_own",
                selection->query(bench.names(*rows.table, columns, selection->alias)));
        });
}

} // namespace

Result<Cascades> followCascades(Workbench &bench, DerivedRows &rows, const Events &events,
                                const std::function<bool(const RowId &)> &isGone)
{
    Cascades cascades;
    CascadeCounts counts;
    const size_t ownCount = rows.kept.size();
    RETURN_IF_FAILED(CascadeWalk(bench, rows, cascades, isGone).run());
    if (!rows.isComplete) {
        rows.kept.resize(ownCount);
        RETURN_IF_FAILED(takeCensus(bench, rows, events, cascades, counts));
    }
    for (const Change &change : std::span(rows.kept).subspan(ownCount)) {
        cascades.reached[change.table].add(change);
        ++counts[{change.table->title, change.isDelete()}].rows;
    }
    for (const auto &[what, count] : counts) {
        cascades.warnings.push_back(fmt::format("Foreign keys also {} {}{} {} {}.",
                                                what.second ? "delete" : "update",
                                                count.isExact ? "" : "about ", rowsText(count.rows),
                                                what.second ? "from" : "in", what.first));
    }
    return cascades;
}

std::string possibleCascadesWarning(const TableFacts &parent, const Events &events)
{
    std::vector<std::string> names;
    for (const Referrer &referrer : parent.referrers) {
        if (mayCascade(referrer, events) && !contains(names, referrer.table.name))
            names.push_back(referrer.table.name);
    }
    return names.empty()
               ? ""
               : fmt::format(
                     "Foreign keys may also delete or update rows of {}, and go on from there.",
                     joined(names));
}

Result<std::string> whyCascadesAreHidden(Workbench &bench, const TableFacts &parent,
                                         const Events &events)
{
    if (!events.deletes && !parent.mayBeReferredTo(events.updatedColumns))
        return {};
    std::string why = parent.whyReferrersUnknown;
    for (const Referrer &referrer : parent.referrers) {
        if (mayCascade(referrer, events))
            RETURN_IF_FAILED(visibleChild(bench, referrer, why));
    }
    return why;
}

} // namespace countersign
