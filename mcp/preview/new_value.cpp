#include "mcp/preview/new_value.h"

#include "mcp/base/text.h"

namespace countersign {

Datum NewValue::defaultOf(const ColumnFacts &column)
{
    if (column.isGenerated())
        return {Datum::Kind::SetAtCommit, "generated"};
    if (column.filling == ColumnFacts::Filling::Counter)
        return {Datum::Kind::SetAtCommit, "next number"};
    if (column.defaultValue.empty())
        return unlessRefusedNull({}, column);
    return {Datum::Kind::SetAtCommit, column.defaultValue};
}

std::optional<Datum> NewValue::fixedBy(const WriteAnalysis &write, sql::Span expression,
                                       const ColumnFacts &column)
{
    const sql::Token &first = write.tokens[expression.first];
    const bool isAlone = expression.end == expression.first + 1;
    if (column.isGenerated() || (isAlone && first.isWord("default")))
        return defaultOf(column);
    // 'now' is a time only to a column or a function that takes one.
    const bool isPlainText =
        (column.isTextual || write.dialect == sql::Dialect::Sqlite)
        && (isAlone ? !first.isName()
                    : expression.end == expression.first + 2 && first.isSymbol('$'));
    if (isPlainText || write.stabilityOf(expression) == Stability::Stable)
        return std::nullopt;
    return Datum{Datum::Kind::SetAtCommit, std::string(sql::writtenText(write.tokens, expression))};
}

NewValue::NewValue(const Workbench &bench, const TableFacts &table, size_t column,
                   const std::string &expression)
    : m_column(column)
{
    const auto [value, isExact, asGiven] =
        bench.rules().conversion(expression, table.columns[column]);
    m_items.push_back(value);
    if (!isExact.empty())
        m_items.push_back(fmt::format("CASE WHEN ({}) IS NOT TRUE THEN {} END", isExact, asGiven));
}

Datum NewValue::take(Data &cells, size_t &at) const
{
    if (m_items.empty())
        return m_fixed;
    at += m_items.size();
    Datum &last = cells.at(at - 1);
    if (m_items.size() == 1 || last.isNull())
        return std::move(cells[at - m_items.size()]);
    return {Datum::Kind::Unconverted,
            last.kind == Datum::Kind::Binary ? "\\x" + toHex(last.text) : std::move(last.text)};
}

Datum refusedNull()
{
    return {Datum::Kind::Unconverted, "NULL"};
}

Datum unlessRefusedNull(Datum value, const ColumnFacts &column)
{
    return value.isNull() && !column.isNullable ? refusedNull() : std::move(value);
}

} // namespace countersign
