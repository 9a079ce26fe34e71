#pragma once

#include "mcp/database/rows.h"

namespace countersign {

// Streams a result into the JSON text that callers get, within a cap on rows and on bytes.
// Whatever is cut says so.
class ResultWriter final : public RowSink {
public:
    ResultWriter(size_t maxRows, size_t maxBytes);

    void begin(std::span<const Column> columns) override;
    bool add(std::span<const Cell> row) override;
    void noteCutByEngine(std::string_view warning) override;

    [[nodiscard]] size_t rowCount() const { return m_rowCount; }
    // For a write, row_count is the number of rows affected.
    [[nodiscard]] std::string finish(std::optional<long long> affectedRows = {});

private:
    bool tryAppendSmall(std::span<const Cell> row);
    bool tryAppend(std::span<const Cell> row, size_t maxCellBytes);
    void appendCell(const Cell &cell, size_t maxCellBytes);
    [[nodiscard]] std::string warning() const;

    size_t m_maxRows;
    size_t m_maxBytes;
    size_t m_rowsEnd; // Leaves room for what finish() adds.
    size_t m_rowsStart = 0;
    std::string m_json;
    std::string m_engineWarning;
    size_t m_rowCount = 0;
    size_t m_cutCells = 0;
    bool m_hasTooManyColumns = false;
    bool m_reachedMaxRows = false;
    bool m_reachedMaxBytes = false;
};

} // namespace countersign
