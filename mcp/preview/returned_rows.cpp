#include "mcp/preview/returned_rows.h"

#include <set>

namespace countersign {

ReturnedRows::ReturnedRows(Workbench &bench, Forecast &forecast, RowSink &sink)
    : m_bench(bench), m_forecast(forecast), m_table(*forecast.rows.table), m_sink(sink)
{
    const auto hasNullKey = [this](const Change &change) {
        return !change.isDelete() && std::ranges::any_of(m_table.key, [&](size_t i) {
            return change.after[i].isNull();
        });
    };
    m_hasKeys = !m_table.key.empty() && std::ranges::none_of(forecast.own(), hasNullKey);
    const auto lacksKey = [](const Change &change) {
        return !change.isDelete() && !idOf(change.table, change.after);
    };
    const sql::Dml::Kind kind = forecast.write->dml.kind;
    // MariaDB has it for INSERT alone, and then counts the rows of an upsert in another way.
    const bool isMySql = bench.dialect() == sql::Dialect::MySql;
    const bool isPossible =
        bench.rules().spelling().hasReturning && m_table.whyUnreadable.empty()
        && forecast.rows.isComplete
        && (kind == sql::Dml::Kind::Insert || (kind == sql::Dml::Kind::Update && !isMySql));
    if (isPossible
        && (std::ranges::any_of(forecast.own(), lacksKey)
            || (!isMySql && forecast.rows.counts.updates > 0)))
        m_columns = m_hasKeys ? m_table.key : allColumns(m_table);
}

sql::Admitted ReturnedRows::statement(sql::Admitted original) const
{
    const WriteAnalysis &write = *m_forecast.write;
    const sql::Dml &dml = write.dml;
    // SQLite has it before ORDER BY.
    const size_t place = !dml.returning.empty() ? dml.returning.end
                         : !dml.orderBy.empty() ? dml.orderBy.first - 2
                                                : write.tokens.size();
    original.text = fmt::format(
        "{}{} {} {}", sql::writtenText(write.tokens, {0, place}),
        dml.returning.empty() ? " RETURNING" : ",",
        m_bench.exact(m_table, m_columns,
                      write.dialect == sql::Dialect::PostgreSql ? write.alias(m_bench) : ""),
        sql::writtenText(write.tokens, {place, write.tokens.size()}));
    return original;
}

void ReturnedRows::begin(std::span<const Column> columns)
{
    m_sink.begin(columns.first(columns.size() - m_columns.size()));
}

bool ReturnedRows::add(std::span<const Cell> row)
{
    const size_t asked = row.size() - m_columns.size();
    m_sinkWantsMore = m_sinkWantsMore && asked > 0 && m_sink.add(row.first(asked));
    Data values = dataOf(row.subspan(asked));
    Change &change = m_written.emplace_back(Change{{{}, Data(m_table.columns.size())}, &m_table});
    for (size_t i = 0; i < values.size(); ++i)
        change.after[m_columns[i]] = std::move(values[i]);
    return m_written.size() <= maxKeptRows;
}

Result<std::vector<Data>> ReturnedRows::rowsNotForeseen(std::vector<size_t> &open)
{
    const std::span<Change> own = m_forecast.own();
    std::set<RowId> foreseen;
    for (size_t i = 0; i < own.size(); ++i) {
        if (const auto id = m_hasKeys ? idOf(&m_table, own[i].after) : std::nullopt)
            foreseen.insert(*id);
        else if (!own[i].isDelete())
            open.push_back(i);
    }
    std::erase_if(m_written, [&](const Change &row) {
        const auto id = idOf(&m_table, row.after);
        return id && foreseen.contains(*id);
    });
    if (m_hasKeys)
        return rowsNow(m_bench, m_written);
    std::vector<Data> rows;
    for (Change &row : m_written)
        rows.push_back(std::move(row.after));
    return rows;
}

Result<bool> ReturnedRows::pair(std::vector<Data> &stored)
{
    std::vector<size_t> open;
    Result<std::vector<Data>> rows = rowsNotForeseen(open);
    RETURN_IF_FAILED(rows);
    if (rows->size() != open.size() || std::ranges::any_of(*rows, &Data::empty))
        return false;
    for (const size_t i : open)
        stored[i].clear();
    // They come back in their order nearly always, and then each search ends at once.
    auto unpaired = rows->begin();
    for (const bool mustAgree : {true, false}) {
        for (const size_t i : open) {
            const auto fits = [&](const Data &row) {
                return !mustAgree
                       || holdsKnownValues(row, m_forecast.own()[i].after, m_forecast.rows.shown);
            };
            const auto found =
                stored[i].empty() ? std::find_if(unpaired, rows->end(), fits) : rows->end();
            if (found != rows->end()) {
                std::rotate(unpaired, found, found + 1);
                stored[i] = std::move(*unpaired++);
            }
        }
    }
    return true;
}

bool holdsKnownValues(const Data &stored, const Data &foreseen, const ColumnList &columns)
{
    return std::ranges::all_of(
        columns, [&](size_t i) { return !foreseen[i].isKnown() || foreseen[i] == stored[i]; });
}

} // namespace countersign
