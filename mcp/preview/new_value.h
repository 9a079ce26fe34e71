#pragma once

#include "mcp/preview/write_analysis.h"

namespace countersign {

// What a statement gives a column: either fixed without asking, or computed by a query's items.
class NewValue {
public:
    // What the column gets when it is given nothing.
    [[nodiscard]] static Datum defaultOf(const ColumnFacts &column);
    // Nothing if the expression is to be evaluated.
    [[nodiscard]] static std::optional<Datum>
    fixedBy(const WriteAnalysis &write, sql::Span expression, const ColumnFacts &column);

    NewValue(size_t column, Datum fixed) : m_column(column), m_fixed(std::move(fixed)) {}
    NewValue(const Workbench &bench, const TableFacts &table, size_t column,
             const std::string &expression);

    [[nodiscard]] size_t column() const { return m_column; }
    // The value as it is stored, and perhaps a second item that is not NULL where that is in doubt.
    [[nodiscard]] const std::vector<std::string> &items() const { return m_items; }
    // Moves its items out of `cells`, from `at` on, and advances that.
    [[nodiscard]] Datum take(Data &cells, size_t &at) const;

private:
    size_t m_column;
    Datum m_fixed;
    std::vector<std::string> m_items;
};

// A NULL that the column does not take fails the write, or the engine puts something in its place.
[[nodiscard]] Datum refusedNull();
[[nodiscard]] Datum unlessRefusedNull(Datum value, const ColumnFacts &column);

} // namespace countersign
