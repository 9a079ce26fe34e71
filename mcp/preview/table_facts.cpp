#include "mcp/preview/table_facts.h"

#include "mcp/base/text.h"

#include <numeric>

namespace countersign {
namespace {

Referrer::Action actionNamed(std::string_view name)
{
    return name == "CASCADE"       ? Referrer::Action::Cascade
           : name == "SET NULL"    ? Referrer::Action::SetNull
           : name == "SET DEFAULT" ? Referrer::Action::SetDefault
                                   : Referrer::Action::Restrict;
}

} // namespace

std::optional<size_t> TableFacts::column(std::string_view name) const
{
    for (size_t i = 0; i < columns.size(); ++i) {
        if (foldsNames ? equalsIgnoringCase(columns[i].name, name) : columns[i].name == name)
            return i;
    }
    return std::nullopt;
}

Result<ColumnList> TableFacts::columnsNamed(std::span<const std::string> names) const
{
    ColumnList list;
    for (const std::string &name : names) {
        const std::optional<size_t> index = column(name);
        if (!index)
            return fail(Error::Code::Refused, "{} is not a declared column of {}.", name, title);
        if (contains(list, *index))
            return fail(Error::Code::Refused, "It names the column {} twice.", name);
        list.push_back(*index);
    }
    return list;
}

bool TableFacts::mayBeReferredTo(const ColumnList &list) const
{
    return std::ranges::any_of(list, [this](size_t i) { return columns[i].mayBeReferredTo; });
}

void TableFacts::addUniqueKeys(std::span<const Row> rows)
{
    for (const Row &row : rows) {
        if (uniqueKeys.empty() || uniqueKeys.back().name != row.text(0))
            uniqueKeys.push_back({.name = row.text(0)});
        UniqueKey &unique = uniqueKeys.back();
        const std::optional<size_t> index = column(row.text(2));
        unique.isPlain &= row.isTrue(1) && index && !columns[*index].isGenerated();
        if (index) {
            unique.columns.push_back(*index);
            unique.collations.push_back(row.text(3));
        }
    }
    const auto isNullable = [this](size_t index) { return columns[index].isNullable; };
    for (const UniqueKey &unique : uniqueKeys) {
        if (key.empty() && unique.isPlain && std::ranges::none_of(unique.columns, isNullable))
            key = unique.columns;
    }
}

void TableFacts::addReferrers(std::span<const Row> rows)
{
    std::string current;
    for (const Row &row : rows) {
        const TableName child{row.text(1), row.text(2)};
        if (std::exchange(current, row.text(0)) != row.text(0) || referrers.empty()
            || referrers.back().table != child) {
            referrers.push_back({.table = child,
                                 .onDelete = actionNamed(row.text(5)),
                                 .onUpdate = actionNamed(row.text(6))});
        }
        const std::optional<size_t> ours = column(row.text(4));
        if (!ours)
            whyReferrersUnknown = fmt::format("A foreign key of {} is not understood.", child.name);
        referrers.back().columns.push_back(row.text(3));
        referrers.back().parentColumns.push_back(ours.value_or(0));
        if (row.isTrue(7))
            referrers.back().clearedOnDelete.push_back(row.text(3));
    }
}

ColumnList allColumns(const TableFacts &table)
{
    ColumnList all(table.columns.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

} // namespace countersign
