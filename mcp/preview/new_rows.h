#pragma once

#include "mcp/preview/new_value.h"

#include <set>

namespace countersign {

// The rows that an INSERT offers, as the CTE cs_new. Its cs_n is a row's number in VALUES.
class NewRows {
public:
    [[nodiscard]] static Result<NewRows> of(Workbench &bench, WriteAnalysis &write);

    // With the statement's own CTEs.
    [[nodiscard]] const std::string &with() const { return m_with; }
    // From the cells of one row of cs_new.
    [[nodiscard]] Data rowOf(Data &cells) const;
    // An expression, which is NULL where the value is unknown.
    [[nodiscard]] std::string valueOf(size_t column) const;

    // Whether it is set at the commit, in some row.
    [[nodiscard]] bool isUnknown(size_t column) const { return m_unknown.contains(column); }
    // Whether every such value is one that no row has yet: a counter's, or a UUID.
    [[nodiscard]] bool isFreshWhereUnknown(size_t column) const
    {
        return !m_mayRepeat.contains(column);
    }

private:
    NewRows(Workbench &bench, WriteAnalysis &write);

    Result<> findGivenColumns();
    Result<std::string> givenQuery();
    std::string givenValues();
    bool noteIfFixed(size_t row, size_t column, sql::Span expression);
    void noteUnknown(size_t column, const Datum &value);
    void define(const std::string &given);

    Workbench &m_bench;
    WriteAnalysis &m_write;
    const TableFacts &m_table;
    ColumnList m_given;
    std::vector<NewValue> m_values;
    std::vector<std::vector<std::pair<size_t, Datum>>> m_fixed; // For each row of VALUES.
    Data m_defaults;
    std::set<size_t> m_unknown;
    std::set<size_t> m_mayRepeat;
    std::string m_with;
};

} // namespace countersign
