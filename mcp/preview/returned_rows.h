#pragma once

#include "mcp/preview/forecast.h"

namespace countersign {

// Has a statement say which rows it wrote, by adding to its RETURNING list: their keys, or where
// they have none, their values. The caller's sink gets only what the caller asked for.
class ReturnedRows final : public RowSink {
public:
    ReturnedRows(Workbench &bench, Forecast &forecast, RowSink &sink);

    // If so, run statement() with this as its sink.
    [[nodiscard]] bool areWanted() const { return !m_columns.empty(); }
    [[nodiscard]] sql::Admitted statement(sql::Admitted original) const;

    void begin(std::span<const Column> columns) override;
    bool add(std::span<const Cell> row) override;

    // Gives each foreseen row that cannot be looked up one of those that came back, in `stored`.
    // False if they are not the rows foreseen.
    [[nodiscard]] Result<bool> pair(std::vector<Data> &stored);

private:
    [[nodiscard]] Result<std::vector<Data>> rowsNotForeseen(std::vector<size_t> &open);

    Workbench &m_bench;
    Forecast &m_forecast;
    const TableFacts &m_table;
    RowSink &m_sink;
    bool m_hasKeys = false;
    ColumnList m_columns;
    Changes m_written;
    bool m_sinkWantsMore = true;
};

[[nodiscard]] bool holdsKnownValues(const Data &stored, const Data &foreseen,
                                    const ColumnList &columns);

} // namespace countersign
