#include "mcp/database/rows.h"

#include "mcp/base/text.h"

namespace countersign {
namespace {

// JSON wants a digit first, and no padding such as MySQL's ZEROFILL.
bool startsAsJsonNumber(std::string_view number)
{
    if (number.starts_with('-'))
        number.remove_prefix(1);
    const bool isPadded = number.size() > 1 && number[0] == '0' && isDigit(number[1]);
    return !number.empty() && isDigit(number.front()) && isDigit(number.back()) && !isPadded;
}

} // namespace

Cell Cell::integer(std::string_view digits)
{
    constexpr std::string_view largestExact = "9007199254740991";
    const std::string_view size = digits.substr(digits.starts_with('-') ? 1 : 0);
    const bool fits = size.size() < largestExact.size()
                      || (size.size() == largestExact.size() && size <= largestExact);
    return {fits && startsAsJsonNumber(digits) ? Kind::Literal : Kind::Text, digits, true};
}

Cell Cell::floatingPoint(std::string_view number)
{
    return {startsAsJsonNumber(number) ? Kind::Literal : Kind::Text, number, true};
}

RowCollector::Row::Row(std::span<const Cell> cells)
{
    m_cells.reserve(cells.size());
    for (const Cell &cell : cells)
        m_cells.push_back(cell.kind == Cell::Kind::Null ? std::nullopt
                                                        : std::optional<std::string>(cell.text));
}

std::optional<long long> RowCollector::Row::integer(size_t column) const
{
    return toInteger(text(column));
}

bool RowCollector::Row::isTrue(size_t column) const
{
    return text(column) == "true" || integer(column).value_or(0) != 0;
}

bool RowCollector::add(std::span<const Cell> row)
{
    rows.emplace_back(row);
    return true;
}

} // namespace countersign
