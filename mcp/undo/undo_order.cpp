#include "mcp/undo/undo_order.h"

#include "mcp/base/text.h"

namespace countersign {
namespace {

// As loosely as a collation might compare. Waiting for a row needlessly does no harm.
std::optional<std::string> looseValue(const Data &row, const ColumnList &columns)
{
    if (!keyText(row, columns))
        return std::nullopt;
    std::string text;
    for (const size_t column : columns)
        text.append(lowered(trimmed(row[column].text))).append(1, '\0');
    return text;
}

class WaitGraph {
public:
    explicit WaitGraph(std::span<const Change> changes)
        : m_changes(changes), m_followers(changes.size()), m_waits(changes.size())
    {
        for (size_t i = 0; i < changes.size(); ++i)
            m_byTable[changes[i].table].push_back(i);
        for (const auto &[table, rows] : m_byTable) {
            for (const UniqueKey &key : table->uniqueKeys)
                order(moving(table, key.columns, &Change::after),
                      moving(table, key.columns, &Change::before));
            for (const Referrer &referrer : table->referrers)
                orderByReference(table, referrer);
        }
    }

    std::optional<UndoRounds> rounds()
    {
        UndoRounds all;
        std::vector<size_t> ready;
        // Last first, which is the likeliest to suit a constraint that we do not know.
        for (size_t i = m_changes.size(); i-- > 0;) {
            if (m_waits[i] == 0)
                ready.push_back(i);
        }
        size_t placed = 0;
        while (!ready.empty()) {
            placed += ready.size();
            for (const size_t done : all.emplace_back(std::exchange(ready, {}))) {
                for (const size_t follower : m_followers[done]) {
                    if (--m_waits[follower] == 0)
                        ready.push_back(follower);
                }
            }
        }
        return placed == m_changes.size() ? std::optional(all) : std::nullopt;
    }

private:
    using RowsByValue = std::multimap<std::string, size_t>;

    // The rows whose value in `columns` changes, by their value on one side.
    RowsByValue moving(const TableFacts *table, const ColumnList &columns, Data Change::*side) const
    {
        RowsByValue rows;
        for (const size_t i : m_byTable.at(table)) {
            const Change &change = m_changes[i];
            if (const auto value = looseValue(change.*side, columns);
                value && (!change.isUpdate() || change.alters(columns)))
                rows.emplace(*value, i);
        }
        return rows;
    }

    void order(const RowsByValue &firsts, const RowsByValue &seconds)
    {
        for (const auto &[value, first] : firsts) {
            for (auto [second, end] = seconds.equal_range(value); second != end; ++second) {
                if (second->second != first) {
                    m_followers[first].push_back(second->second);
                    ++m_waits[second->second];
                }
            }
        }
    }

    void orderByReference(const TableFacts *parent, const Referrer &referrer)
    {
        for (const auto &[child, rows] : m_byTable) {
            const Result<ColumnList> own = child->columnsNamed(referrer.columns);
            if (child->id != referrer.table || !own)
                continue;
            order(moving(parent, referrer.parentColumns, &Change::before),
                  moving(child, *own, &Change::before));
            RowsByValue leaving = moving(child, *own, &Change::after);
            std::erase_if(leaving,
                          [this](const auto &row) { return m_changes[row.second].followsParent; });
            order(leaving, moving(parent, referrer.parentColumns, &Change::after));
        }
    }

    const std::span<const Change> m_changes;
    std::map<const TableFacts *, std::vector<size_t>> m_byTable;
    std::vector<std::vector<size_t>> m_followers;
    std::vector<size_t> m_waits;
};

} // namespace

std::optional<UndoRounds> undoRounds(std::span<const Change> changes)
{
    return WaitGraph(changes).rounds();
}

} // namespace countersign
