#include "mcp/preview/wording.h"

#include "mcp/base/text.h"

#include <QLocale>

namespace countersign {
namespace {

long long toTwoDigits(long long number)
{
    long long unit = 1;
    while (number / unit >= 100)
        unit *= 10;
    return (number + unit / 2) / unit * unit;
}

std::string shareText(long long count, std::optional<TableSize> size)
{
    if (!size || size->rows < count || (!size->isExact && toTwoDigits(size->rows) <= count))
        return rowsText(count);
    if (size->isExact && size->rows == count)
        return count == 1 ? "the only row" : "all " + rowsText(count);
    return fmt::format("{} of {}{}", groupedDigits(count), size->isExact ? "" : "about ",
                       rowsText(size->isExact ? size->rows : toTwoDigits(size->rows)));
}

} // namespace

std::string groupedDigits(long long number)
{
    return QLocale(QLocale::English).toString(number).toStdString();
}

std::string rowsText(long long count)
{
    return groupedDigits(count) + (count == 1 ? " row" : " rows");
}

std::string headlineOf(const RowCounts &counts, std::string_view table,
                       std::optional<TableSize> size)
{
    std::vector<std::string> parts;
    std::string_view preposition = "in";
    const auto add = [&](long long count, std::string_view verb, std::string_view own) {
        const bool isAlone = count == counts.total();
        if (count == 0)
            return;
        preposition = isAlone ? own : "in";
        parts.push_back(fmt::format(
            "{} {}", parts.empty() ? std::string(verb) : lowered(verb),
            parts.empty() ? shareText(count, isAlone && own != "into" ? size : std::nullopt)
                          : groupedDigits(count)));
    };
    add(counts.inserts, "Inserts", "into");
    add(counts.updates, "Updates", "in");
    add(counts.deletes, "Deletes", "from");
    std::string text = parts.empty() ? "Changes no rows" : parts.back();
    if (parts.size() > 1)
        text = joined(std::span(parts).first(parts.size() - 1)) + " and " + text;
    return table.empty() ? text : fmt::format("{} {} {}", text, preposition, table);
}

} // namespace countersign
