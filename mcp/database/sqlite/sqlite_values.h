#pragma once

#include "mcp/database/rows.h"
#include "mcp/sql/statement.h"

#include <array>

struct sqlite3_stmt;

namespace countersign {

// Returns SQLite's result code. `value` must outlive the statement's run.
[[nodiscard]] int bindSqliteValue(sqlite3_stmt *statement, int position, const sql::Value &value);

// Reads a statement's rows. Each cell is typed by what it holds, not by its column's declaration.
class SqliteRowReader {
public:
    explicit SqliteRowReader(sqlite3_stmt *statement);

    // An expression has no declared type, so it takes that of its value in the current row.
    [[nodiscard]] std::vector<Column> columns(bool hasRow) const;
    [[nodiscard]] std::span<const Cell> currentRow();
    // Then the last row is not sound.
    [[nodiscard]] bool ranOutOfMemory() const { return m_ranOutOfMemory; }

private:
    Cell cell(int column);

    sqlite3_stmt *m_statement;
    bool m_ranOutOfMemory = false;
    std::vector<Cell> m_cells;
    std::vector<std::array<char, 32>> m_digits;
};

} // namespace countersign
