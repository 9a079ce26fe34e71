#pragma once

#include "mcp/preview/forecast.h"
#include "mcp/preview/preview.h"

namespace countersign {

// Puts the forecasts of a write's statements into words and samples.
class PreviewBuilder {
public:
    explicit PreviewBuilder(size_t statementCount) : m_statementCount(statementCount) {}

    void add(Workbench &bench, Forecast &forecast);
    // For every statement, when the database cannot be asked.
    void addUnavailable(const std::string &why);
    // The first reason stands.
    void ruleOutUndo(std::string_view why);
    [[nodiscard]] Preview finish();

private:
    void warn(const std::string &warning);

    const size_t m_statementCount;
    Preview m_preview{.undo = Preview::Undo::Possible};
    RowCounts m_counts;
    size_t m_changedRows = 0; // With cascades.
    size_t m_unavailable = 0;
};

} // namespace countersign
