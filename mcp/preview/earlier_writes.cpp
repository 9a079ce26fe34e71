#include "mcp/preview/earlier_writes.h"

#include "mcp/base/text.h"

namespace countersign {

void EarlierWrites::add(const Forecast &forecast)
{
    const WriteAnalysis *write = forecast.write.get();
    const bool isListed =
        forecast.isAvailable() && forecast.rows.isComplete && m_rows.size() <= maxKeptRows;
    m_mayChangeAnything |=
        !write || forecast.hasUnseenEffects || !write->table->whyOpaque.empty()
        || (!forecast.isAvailable() && !write->isPlainInsert() && !write->table->referrers.empty());
    if (!write)
        return;
    if (!isListed) {
        m_tables[write->table].inserts = true;
        m_unlisted.insert(write->table);
        for (const auto &[table, events] : forecast.cascades.reached) {
            m_tables[table].deletes = true;
            m_unlisted.insert(table);
        }
        return;
    }
    for (const Change &change : forecast.rows.kept) {
        m_tables[change.table].add(change);
        if (const auto id = idOf(change.table, change.before))
            m_rows[*id] = change.isDelete();
        else if (!change.isInsert())
            m_unlisted.insert(change.table);
    }
}

Result<bool> EarlierWrites::changeWhatIsRead(Workbench &bench, const WriteAnalysis &write) const
{
    const std::vector<std::string> &names = write.namesRead();
    if ((names.empty() && write.isPlainInsert()) || (m_tables.empty() && !m_mayChangeAnything))
        return false;
    if (m_mayChangeAnything)
        return true;
    for (const auto &[table, events] : m_tables) {
        if (write.mayRead(*table))
            return true;
    }
    if (const auto own = m_tables.find(write.table);
        own != m_tables.end() && !write.isPlainInsert()) {
        // A row that is new or updated may come to match. One that matches now is seen to later.
        const sql::Dml &dml = write.dml;
        const auto choosesBy = [&](size_t column) {
            const auto isInKey = [&](const UniqueKey &key) {
                return contains(key.columns, column);
            };
            return (dml.kind == sql::Dml::Kind::Insert
                    && std::ranges::any_of(write.table->uniqueKeys, isInKey))
                   || write.mentions(dml.where, column) || write.mentions(dml.references, column)
                   || write.mentions(dml.orderBy, column);
        };
        const Events &events = own->second;
        if (events.inserts || m_unlisted.contains(write.table)
            || std::ranges::any_of(events.updatedColumns, choosesBy)
            || (events.deletes && (dml.kind == sql::Dml::Kind::Insert || !dml.limit.empty())))
            return true;
    }
    return names.empty() ? false : bench.rules().hasView(bench, names);
}

bool EarlierWrites::changeRowsOf(const Forecast &forecast) const
{
    const auto wasChanged = [this](const Change &change) {
        const std::optional<RowId> id = idOf(change.table, change.before);
        return id ? m_rows.contains(*id) : !change.isInsert() && m_tables.contains(change.table);
    };
    // Rows that refer may have come, or have been turned this way.
    const auto mayHaveGained = [&](const TableFacts *child) {
        const auto events = m_tables.find(child);
        return events != m_tables.end()
               && (events->second.inserts || events->second.updates || m_unlisted.contains(child)
                   || !forecast.rows.isComplete);
    };
    return std::ranges::any_of(forecast.rows.kept, wasChanged)
           || std::ranges::any_of(forecast.cascades.searched, mayHaveGained)
           || (!forecast.rows.isComplete && !forecast.write->isPlainInsert()
               && m_tables.contains(forecast.rows.table));
}

bool EarlierWrites::haveDeleted(const RowId &row) const
{
    const auto found = m_rows.find(row);
    return found != m_rows.end() && found->second;
}

} // namespace countersign
