#include "mcp/preview/preview_builder.h"

#include "mcp/base/text.h"
#include "mcp/preview/hazards.h"
#include "mcp/preview/shown_rows.h"
#include "mcp/preview/wording.h"

namespace countersign {
namespace {

// Counts no further than it takes to tell whether the write has every row. The engine estimates.
std::optional<TableSize> sizeOf(Workbench &bench, const TableFacts &table, long long matched)
{
    const long long most = std::max(matched, 1000LL);
    const Result<long long> counted = bench.number(fmt::format(
        "SELECT count(*) FROM (SELECT 1 FROM {} LIMIT {}) AS cs_some", table.sqlName, most + 1));
    if (!counted)
        return std::nullopt;
    if (*counted <= most)
        return TableSize{*counted, true};
    TableSummary summary{table.id, "table"};
    if (!bench.session().catalog(bench.limits())->annotate({&summary, 1})
        || summary.rowEstimate < *counted)
        return std::nullopt;
    return TableSize{*summary.rowEstimate};
}

std::string headlineWithoutRows(const WriteAnalysis *write)
{
    if (!write)
        return "Its rows cannot be shown";
    constexpr const char *verbs[] = {"Inserts rows into", "Updates rows in", "Deletes rows from"};
    return fmt::format("{} {}, which cannot be shown", verbs[int(write->dml.kind)],
                       write->table->title);
}

} // namespace

void PreviewBuilder::add(Workbench &bench, Forecast &forecast)
{
    const WriteAnalysis *write = forecast.write.get();
    const RowCounts &counts = forecast.rows.counts;
    const bool choosesRows = write && write->dml.kind != sql::Dml::Kind::Insert;
    const std::optional<TableSize> size = choosesRows && counts.total() > 0
                                              ? sizeOf(bench, *write->table, counts.total())
                                              : std::nullopt;
    const bool choosesAll =
        choosesRows && write->dml.where.empty() && write->dml.limit.empty() && !write->dml.isJoined;
    if (choosesAll || (size && size->isExact && size->rows == counts.total() && size->rows > 1)) {
        warn(fmt::format("It {} every row of {}.",
                         write->dml.kind == sql::Dml::Kind::Delete ? "deletes" : "updates",
                         write->table->title));
    }
    for (const std::string &warning : forecast.warnings)
        warn(warning);
    m_changedRows += forecast.rows.kept.size();
    ruleOutUndo(forecast.whyNoUndo);
    ruleOutUndo(m_changedRows > maxKeptRows ? whyTooManyForUndo() : "");

    if (!forecast.isAvailable()) {
        ++m_unavailable;
        m_preview.sections.push_back({headlineWithoutRows(write), forecast.whyUnavailable});
        if (m_preview.undo == Preview::Undo::Possible) {
            m_preview.undo = Preview::Undo::Likely;
            m_preview.undoNote = "That is settled at the commit, when all of its rows are known.";
        }
        return;
    }
    m_counts = {m_counts.inserts + counts.inserts, m_counts.updates + counts.updates,
                m_counts.deletes + counts.deletes};
    Preview::Section &section = m_preview.sections.emplace_back(
        Preview::Section{.headline = headlineOf(counts, write->table->title, size),
                         .columns = shownColumns(*write->table, forecast.rows.shown),
                         .rowCount = counts.total()});
    for (const Change &change : forecast.own().first(std::min(forecast.ownCount, maxSampleRows)))
        section.sample.push_back(shownRow(change, forecast.rows.shown));
}

void PreviewBuilder::addUnavailable(const std::string &why)
{
    for (; m_preview.sections.size() < m_statementCount; ++m_unavailable)
        m_preview.sections.push_back({headlineWithoutRows(nullptr), why});
    ruleOutUndo(rowsAreUnknown);
}

void PreviewBuilder::ruleOutUndo(std::string_view why)
{
    if (!why.empty()
        && std::exchange(m_preview.undo, Preview::Undo::Impossible) != Preview::Undo::Impossible)
        m_preview.undoNote = why;
}

Preview PreviewBuilder::finish()
{
    if (m_changedRows == 0 && m_unavailable == 0)
        ruleOutUndo("No row changes.");
    m_preview.offersAllowance = true;
    if (m_statementCount == 1) {
        m_preview.headline = m_preview.sections.front().headline;
    } else if (m_unavailable == m_statementCount) {
        m_preview.headline =
            fmt::format("The rows of these {} statements cannot be shown", m_statementCount);
    } else {
        m_preview.headline = fmt::format("{} in {} statement{}", headlineOf(m_counts, {}),
                                         m_statementCount - m_unavailable,
                                         m_statementCount - m_unavailable == 1 ? "" : "s");
        if (m_unavailable > 0)
            m_preview.headline += fmt::format("; {} more cannot be shown", m_unavailable);
    }
    return std::move(m_preview);
}

void PreviewBuilder::warn(const std::string &warning)
{
    m_preview.warnings.push_back(
        m_statementCount == 1
            ? warning
            : fmt::format("Statement {}: {}", m_preview.sections.size() + 1, warning));
}

} // namespace countersign
