#include "mcp/preview/derived_rows.h"

#include "mcp/base/text.h"

#include <QHashFunctions>
#include <QRandomGenerator>

namespace countersign {

void RowCounts::add(const RowChange &change)
{
    ++(change.isInsert() ? inserts : change.isDelete() ? deletes : updates);
}

std::string Selection::query(std::string_view items, std::string_view furtherOrder) const
{
    return fmt::format(
        "{} SELECT {} FROM {} WHERE ({}){}", with, items, from, where,
        limit.empty() ? "" : fmt::format(" ORDER BY {}{} LIMIT {}", orderBy, furtherOrder, limit));
}

void DerivedRows::add(RowChange row)
{
    counts.add(row);
    digest += hashOf(row, shown);
    keep({std::move(row), table});
}

bool DerivedRows::keep(Change change)
{
    keptBytes += change.bytes();
    isComplete &= kept.size() < maxKeptRows && keptBytes <= maxKeptBytes;
    if (isComplete || kept.empty())
        kept.push_back(std::move(change));
    return isComplete;
}

ColumnList columnsShownFor(const TableFacts &table, const ColumnList &updated)
{
    if (table.key.empty())
        return allColumns(table);
    ColumnList shown = table.key;
    bool needsLabel = true;
    for (const size_t i : allColumns(table)) {
        const ColumnFacts &column = table.columns[i];
        if (contains(table.key, i))
            continue;
        if (contains(updated, i) || column.isSetOnUpdate || (column.isTextual && needsLabel))
            shown.push_back(i);
        needsLabel &= !column.isTextual;
    }
    return shown;
}

size_t hashOf(const RowChange &row, const ColumnList &columns)
{
    static const size_t seed = QRandomGenerator::system()->generate64();
    std::string bytes;
    for (const Data *side : {&row.before, &row.after}) {
        bytes += side->empty() ? '-' : '+';
        for (size_t i = 0; !side->empty() && i < columns.size(); ++i) {
            const Datum &value = (*side)[columns[i]];
            bytes.append(1, char(value.kind)).append(std::to_string(value.text.size()));
            bytes.append(1, ':').append(value.text);
        }
    }
    return qHashBits(bytes.data(), bytes.size(), seed);
}

} // namespace countersign
