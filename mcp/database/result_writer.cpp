#include "mcp/database/result_writer.h"

#include "mcp/base/json.h"
#include "mcp/base/json_escape.h"
#include "mcp/base/text.h"

namespace countersign {
namespace {

constexpr size_t closingBytes = 400;
constexpr size_t shortestCutCell = 16;
constexpr size_t maxNameBytes = 256;
constexpr size_t whole = std::string_view::npos;

} // namespace

ResultWriter::ResultWriter(size_t maxRows, size_t maxBytes)
    : m_maxRows(maxRows),
      m_maxBytes(maxBytes),
      m_rowsEnd(maxBytes - std::min(maxBytes, closingBytes))
{
}

void ResultWriter::begin(std::span<const Column> columns)
{
    const auto appendAll = [&](std::string Column::*part) {
        for (const Column &column : columns) {
            if (&column != columns.data())
                m_json += ',';
            appendCell({Cell::Kind::Text, column.*part}, maxNameBytes);
        }
    };
    m_json.reserve(1024);
    m_json = R"({"success":true,"columns":[)";
    appendAll(&Column::name);
    m_json += R"(],"column_types":[)";
    appendAll(&Column::type);
    m_json += R"(],"rows":[)";
    m_rowsStart = m_json.size();
    if (m_rowsStart > m_rowsEnd && !columns.empty()) {
        m_hasTooManyColumns = true;
        begin({});
    }
}

bool ResultWriter::add(std::span<const Cell> row)
{
    if (m_hasTooManyColumns)
        return false;
    m_reachedMaxRows = m_rowCount == m_maxRows;
    if (m_reachedMaxRows)
        return false;
    if (tryAppendSmall(row) || tryAppend(row, whole))
        return true;

    // A row that could come whole in a narrower query is left out, not cut.
    size_t rowBytes = 0;
    for (const Cell &cell : row)
        rowBytes += cell.text.size() * (cell.kind == Cell::Kind::Binary ? 2 : 1);
    if (m_rowCount == 0 || m_rowsStart + rowBytes > m_rowsEnd) {
        const size_t longest = m_maxBytes / 16;
        const size_t shortest = m_rowCount == 0 ? shortestCutCell : longest;
        for (size_t cellBytes = longest; cellBytes >= std::max(shortest, shortestCutCell);
             cellBytes /= 2) {
            if (tryAppend(row, cellBytes))
                return true;
        }
    }
    m_reachedMaxBytes = true;
    return false;
}

void ResultWriter::noteCutByEngine(std::string_view warning)
{
    m_engineWarning = fmt::format("The server warns: {}", utf8Prefix(warning, 160));
}

// The usual row, in one piece: growing the text cell by cell takes twice as long.
bool ResultWriter::tryAppendSmall(std::span<const Cell> row)
{
    std::array<char, 8192> buffer;
    char *end = buffer.data();
    *end = ',';
    end += m_rowCount == 0 ? 0 : 1;
    for (const Cell &cell : row) {
        if (cell.kind == Cell::Kind::Binary
            || std::cmp_greater(json_escape::roomFor(cell.text.size() + 1), buffer.end() - end))
            return false;
        *end++ = &cell == row.data() ? '[' : ',';
        const int quotes = cell.kind == Cell::Kind::Text ? 1 : 0;
        bool isAscii = true;
        *end = '"';
        end = json_escape::write(end + quotes, cell.kind == Cell::Kind::Null ? "null" : cell.text,
                                 isAscii);
        *end = '"';
        end += quotes;
        if (!isAscii && !isValidUtf8(cell.text))
            return false;
    }
    *end++ = ']';
    const size_t size = end - buffer.data();
    if (row.empty() || m_json.size() + size > m_rowsEnd)
        return false;
    m_json.append(buffer.data(), size);
    ++m_rowCount;
    return true;
}

bool ResultWriter::tryAppend(std::span<const Cell> row, size_t maxCellBytes)
{
    const size_t start = m_json.size();
    const size_t cutBefore = m_cutCells;
    m_json += m_rowCount == 0 ? "[" : ",[";
    bool fits = true;
    for (const Cell &cell : row) {
        if (&cell != row.data())
            m_json += ',';
        fits = m_json.size() + std::min(cell.text.size(), maxCellBytes) <= m_rowsEnd;
        if (!fits)
            break;
        appendCell(cell, maxCellBytes);
    }
    m_json += ']';
    if (fits && m_json.size() <= m_rowsEnd) {
        ++m_rowCount;
        return true;
    }
    m_json.resize(start);
    m_cutCells = cutBefore;
    return false;
}

void ResultWriter::appendCell(const Cell &cell, size_t maxCellBytes)
{
    if (cell.kind == Cell::Kind::Null || cell.kind == Cell::Kind::Literal) {
        m_json += cell.kind == Cell::Kind::Null ? "null" : cell.text;
        return;
    }
    std::string_view shown = utf8Prefix(cell.text, maxCellBytes);
    // Text that is not UTF-8 has no exact form in JSON but its bytes.
    if (cell.kind == Cell::Kind::Text && isValidUtf8(shown)) {
        appendJsonString(m_json, shown);
    } else {
        shown = cell.text.substr(0, maxCellBytes / 2);
        m_json.append(R"("\\x)").append(toHex(shown)).append("\"");
    }
    if (shown.size() < cell.text.size()) {
        m_json.insert(m_json.size() - 1, fmt::format("…[cut: {} bytes in all]", cell.text.size()));
        ++m_cutCells;
    }
}

std::string ResultWriter::warning() const
{
    if (m_hasTooManyColumns || (m_reachedMaxBytes && m_rowCount == 0))
        return fmt::format("Not even one row fits max_result_bytes ({}). Select fewer columns.",
                           m_maxBytes);
    std::vector<std::string> parts;
    if (m_reachedMaxRows || m_reachedMaxBytes) {
        parts.push_back(fmt::format("Only the first {} rows are shown ({} is {}). Filter, "
                                    "aggregate or page to see the rest.",
                                    m_rowCount, m_reachedMaxRows ? "max_rows" : "max_result_bytes",
                                    m_reachedMaxRows ? m_maxRows : m_maxBytes));
    }
    if (m_cutCells > 0)
        parts.push_back(fmt::format(
            "{} long cell(s) are cut and end in …[cut]. Read those in parts with substr().",
            m_cutCells));
    if (!m_engineWarning.empty())
        parts.push_back(m_engineWarning);
    return joined(parts, " ");
}

std::string ResultWriter::finish(std::optional<long long> affectedRows)
{
    if (m_json.empty())
        begin({});
    m_json.append(R"(],"row_count":)").append(std::to_string(affectedRows.value_or(m_rowCount)));
    if (const std::string text = warning(); !text.empty()) {
        m_json += R"(,"truncated":true,"warning":)";
        appendJsonString(m_json, text);
    }
    m_json += '}';
    return std::move(m_json);
}

} // namespace countersign
