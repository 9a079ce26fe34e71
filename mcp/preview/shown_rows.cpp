#include "mcp/preview/shown_rows.h"

#include "mcp/base/text.h"
#include "mcp/preview/wording.h"

namespace countersign {
namespace {

Datum cutFrom(const Datum &value, size_t start)
{
    if (value.text.size() <= maxShownCellBytes)
        return value;
    const std::string size = fmt::format("… ({} bytes in all)", groupedDigits(value.text.size()));
    const std::string_view text = value.text;
    if (value.kind == Datum::Kind::Binary) {
        return {Datum::Kind::Text,
                fmt::format("\\x{}{}{}", start > 0 ? "…" : "",
                            toHex(text.substr(start, maxShownCellBytes / 2)), size)};
    }
    start = utf8Prefix(text, start).size();
    return {value.kind, fmt::format("{}{}{}", start > 0 ? "…" : "",
                                    utf8Prefix(text.substr(start), maxShownCellBytes), size)};
}

size_t placeOfChange(const RowChange &change, size_t column)
{
    constexpr size_t context = 200;
    if (!change.isUpdate() || change.before[column] == change.after[column])
        return 0;
    const std::string &before = change.before[column].text;
    const size_t same =
        std::ranges::mismatch(before, change.after[column].text).in1 - before.begin();
    return same < maxShownCellBytes / 2 ? 0 : same - context;
}

std::string whatWasShown(const Preview::Row &earlier, const Preview::Row &now,
                         std::span<const Preview::Column> columns)
{
    if (earlier.isInsert() != now.isInsert() || earlier.isDelete() != now.isDelete())
        return earlier.isInsert()   ? "Was to be inserted"
               : earlier.isDelete() ? "Was to be deleted"
                                    : "Was to be updated";
    std::vector<std::string> parts;
    for (size_t i = 0; i < columns.size(); ++i) {
        std::vector<std::string> values;
        bool differs = false;
        for (const auto side : {&RowChange::before, &RowChange::after}) {
            if ((earlier.*side).empty())
                continue;
            differs |= (earlier.*side)[i] != (now.*side)[i];
            if (const std::string value = quotedValue((earlier.*side)[i]); !contains(values, value))
                values.push_back(value);
        }
        if (differs)
            parts.push_back(columns[i].name + " " + joined(values, " → "));
    }
    return parts.empty() ? "A long value has changed" : "You saw " + joined(parts);
}

} // namespace

std::vector<Preview::Column> shownColumns(const TableFacts &table, const ColumnList &shown)
{
    std::vector<Preview::Column> columns;
    for (const size_t i : shown)
        columns.push_back({table.columns[i].name, contains(table.key, i)});
    return columns;
}

Preview::Row shownRow(const RowChange &change, const ColumnList &shown)
{
    Preview::Row row;
    for (const size_t i : shown) {
        const size_t start = placeOfChange(change, i);
        if (!change.isInsert())
            row.before.push_back(cutFrom(change.before[i], start));
        if (!change.isDelete())
            row.after.push_back(cutFrom(change.after[i], start));
    }
    return row;
}

std::string quotedValue(const Datum &value)
{
    if (value.isNull())
        return "NULL";
    const std::string text =
        abbreviated(value.kind == Datum::Kind::Binary ? "\\x" + toHex(value.text) : value.text);
    return value.kind == Datum::Kind::Text ? sql::displayLiteral(text) : text;
}

SeenRows::SeenRows(const DerivedRows &derived, size_t ownCount, size_t maxRows)
    : columns(shownColumns(*derived.table, derived.shown)),
      isComplete(std::cmp_equal(derived.counts.total(), std::min(ownCount, maxRows)))
{
    for (const Change &change : std::span(derived.kept).first(std::min(ownCount, maxRows))) {
        const size_t hash = hashOf(change, derived.shown);
        rows.emplace(keyText(change.isInsert() ? change.after : change.before, derived.table->key)
                         .value_or(std::to_string(hash)),
                     Entry{hash, shownRow(change, derived.shown)});
    }
}

Preview::Section SeenRows::differenceFrom(const SeenRows &earlier) const
{
    Preview::Section section{.columns = columns};
    if (!std::ranges::equal(columns, earlier.columns, {}, &Preview::Column::name,
                            &Preview::Column::name))
        return section;
    const auto add = [&section](const Preview::Row &row, std::string remark) {
        if (std::cmp_less(section.rowCount++, maxSampleRows))
            section.sample.push_back({row, std::move(remark)});
    };
    // A row that is missing from a part may well be in the rest.
    auto old = earlier.rows.begin();
    auto now = rows.begin();
    while (old != earlier.rows.end() || now != rows.end()) {
        const int order = old == earlier.rows.end() ? 1
                          : now == rows.end()       ? -1
                                                    : old->first.compare(now->first);
        if (order < 0 && isComplete)
            add(old->second.row, "No longer part of the write");
        else if (order > 0 && earlier.isComplete)
            add(now->second.row, "Now part of the write");
        else if (order == 0 && old->second.hash != now->second.hash)
            add(now->second.row, whatWasShown(old->second.row, now->second.row, columns));
        std::advance(old, order <= 0 ? 1 : 0);
        std::advance(now, order >= 0 ? 1 : 0);
    }
    return section;
}

} // namespace countersign
