#include "mcp/preview/changes.h"

#include "mcp/base/text.h"

namespace countersign {
namespace {

size_t bytesOf(const Data &row)
{
    size_t bytes = 0;
    for (const Datum &value : row)
        bytes += sizeof value + value.text.size();
    return bytes;
}

} // namespace

size_t Change::bytes() const
{
    return bytesOf(before) + bytesOf(after);
}

bool Change::alters(const ColumnList &columns) const
{
    return std::ranges::any_of(columns, [this](size_t i) { return before[i] != after[i]; });
}

void Events::add(const Change &change)
{
    inserts |= change.isInsert() || change.wasReplaced;
    deletes |= change.isDelete() || change.wasReplaced;
    updates |= change.isUpdate();
    for (size_t i = 0; change.isUpdate() && i < change.after.size(); ++i) {
        if (change.before[i] != change.after[i] && !contains(updatedColumns, i))
            updatedColumns.push_back(i);
    }
}

std::optional<std::string> keyText(const Data &row, const ColumnList &columns)
{
    if (row.empty() || columns.empty())
        return std::nullopt;
    std::string text;
    for (const size_t column : columns) {
        const Datum &value = row[column];
        if (value.isNull() || !value.isKnown())
            return std::nullopt;
        text += fmt::format("{}:{}:{}", int(value.kind), value.text.size(), value.text);
    }
    return text;
}

std::optional<RowId> idOf(const TableFacts *table, const Data &row)
{
    std::optional<std::string> key = keyText(row, table->key);
    return key ? std::optional(RowId(table, std::move(*key))) : std::nullopt;
}

std::string matchesAny(Workbench &bench, const TableFacts &table, const ColumnList &columns,
                       Batch rows, std::string_view alias)
{
    // On SQLite a key may tell apart what its column's collation does not.
    const auto key = std::ranges::find(table.uniqueKeys, columns, &UniqueKey::columns);
    std::vector<std::string> names;
    for (size_t i = 0; i < columns.size(); ++i) {
        const bool hasOwn = key != table.uniqueKeys.end() && !key->collations[i].empty();
        names.push_back(bench.names(table, {columns[i]}, alias)
                        + (hasOwn ? " COLLATE " + bench.quote(key->collations[i]) : ""));
    }
    const bool isSingle = columns.size() == 1;
    std::vector<std::string> choices;
    for (const Data *row : rows) {
        std::vector<std::string> terms;
        for (size_t i = 0; i < columns.size(); ++i) {
            const std::string value =
                bench.rules().literal(bench, (*row)[columns[i]], table.columns[columns[i]]);
            terms.push_back(isSingle ? value : names[i] + " = " + value);
        }
        choices.push_back(joined(terms, " AND "));
    }
    return isSingle ? fmt::format("{} IN ({})", names.front(), joined(choices))
                    : "(" + joined(choices, " OR ") + ")";
}

std::vector<Batch> inBatches(Batch rows)
{
    // SQLite takes 32,766 parameters, and a CASE is searched from its start for each row.
    constexpr size_t maxRows = 200;
    constexpr size_t maxBytes = 256 << 10;
    std::vector<Batch> batches;
    while (!rows.empty()) {
        size_t count = 1;
        for (size_t bytes = bytesOf(*rows[0]); count < std::min(rows.size(), maxRows); ++count) {
            if (bytes += bytesOf(*rows[count]); bytes > maxBytes)
                break;
        }
        batches.push_back(rows.first(count));
        rows = rows.subspan(count);
    }
    return batches;
}

Result<std::vector<Data>> rowsNow(Workbench &bench, std::span<const Change> changes)
{
    std::map<RowId, size_t> places;
    std::map<const TableFacts *, std::vector<const Data *>> wanted;
    for (const bool isDelete : {false, true}) {
        for (size_t i = 0; i < changes.size(); ++i) {
            const Change &change = changes[i];
            const Data &row = isDelete ? change.before : change.after;
            const auto id = change.isDelete() == isDelete ? idOf(change.table, row) : std::nullopt;
            if (id && places.emplace(*id, i).second)
                wanted[change.table].push_back(&row);
        }
    }
    std::vector<Data> found(changes.size());
    for (const auto &[table, rows] : wanted) {
        const auto place = [&, table = table](Data row) {
            // By bytes: the engine also finds rows that are equal only in its collation.
            const std::optional<RowId> id = idOf(table, row);
            if (const auto at = id ? places.find(*id) : places.end(); at != places.end())
                found[at->second] = std::move(row);
        };
        for (const auto batch : inBatches(rows)) {
            RETURN_IF_FAILED(
                bench.stream(fmt::format("SELECT {} FROM {} AS cs_row WHERE {}{}",
                                         bench.exact(*table, allColumns(*table)), table->sqlName,
                                         matchesAny(bench, *table, table->key, batch),
                                         bench.lock(*table, "cs_row")),
                             place));
        }
    }
    return found;
}

Result<> findReferringRows(Workbench &bench, const TableFacts &parent, const Referrer &referrer,
                           const TableFacts &child, Batch parents, const OnReferringRow &onRow)
{
    const Result<ColumnList> own = child.columnsNamed(referrer.columns);
    RETURN_IF_FAILED(own);
    // A join, so that the engine compares as it does for the foreign key.
    std::vector<std::string> pairs;
    ColumnList keyPlaces;
    for (size_t i = 0; i < own->size(); ++i) {
        pairs.push_back(bench.names(parent, {referrer.parentColumns[i]}, "cs_parent") + " = "
                        + bench.names(child, {(*own)[i]}, "cs_child"));
        keyPlaces.push_back(child.columns.size() + i);
    }
    size_t count = 0;
    const auto pass = [&](Data row) {
        const std::string parentKey = keyText(row, keyPlaces).value_or("");
        row.resize(child.columns.size());
        onRow(parentKey, std::move(row));
        ++count;
    };
    for (const auto batch : inBatches(parents)) {
        RETURN_IF_FAILED(bench.stream(
            fmt::format(
                "SELECT {}, {} FROM {} AS cs_parent JOIN {} AS cs_child ON {} WHERE {} LIMIT {}{}",
                bench.exact(child, allColumns(child), "cs_child"),
                bench.exact(parent, referrer.parentColumns, "cs_parent"), parent.sqlName,
                child.sqlName, joined(pairs, " AND "),
                matchesAny(bench, parent, referrer.parentColumns, batch, "cs_parent"),
                maxKeptRows + 1, bench.lock(child, "cs_child")),
            pass));
        if (count > maxKeptRows)
            break;
    }
    return {};
}

} // namespace countersign
