#pragma once

#include "mcp/database/rows.h"
#include "mcp/sql/statement.h"

#include <mysql.h>

namespace countersign {

// They point into `values` and into `decimals`, which this fills.
[[nodiscard]] std::vector<MYSQL_BIND> mySqlParameters(std::span<const sql::Value> values,
                                                      std::vector<std::string> &decimals);

// Fetches the rows of an executed statement, each value as the text that the server would print.
// Only FLOAT differs: the server prints just six of its digits.
class MySqlRows {
public:
    explicit MySqlRows(MYSQL_STMT *statement);

    [[nodiscard]] std::span<const Column> columns() const { return m_columns; }
    enum class Step { Row, End, Failed };
    [[nodiscard]] Step next();
    // Right after the end.
    [[nodiscard]] bool hasWarnings() const;
    [[nodiscard]] std::span<const Cell> row() const { return m_cells; }

private:
    enum class Form { Integer, Float, Double, Text, Binary };

    struct Slot {
        Form form;
        std::vector<char> buffer;
        unsigned long length = 0;
        my_bool isNull = 0;
        my_bool isCut = 0;
    };

    static Form formOf(const MYSQL_FIELD &field);
    static Cell cellOf(Slot &slot);
    static MYSQL_BIND bindingOf(Slot &slot);
    void bind();

    MYSQL_STMT *m_statement;
    std::vector<Column> m_columns;
    std::vector<Slot> m_slots;
    std::vector<Cell> m_cells;
};

} // namespace countersign
