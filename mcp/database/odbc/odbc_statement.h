#pragma once

#include "mcp/database/odbc/odbc_connection.h"
#include "mcp/database/rows.h"

#include <functional>
#include <thread>

namespace countersign {

// A statement handle for the length of one call. It is cancelled whenever `limits` say stop, and
// no cancel outlives it.
class OdbcStatement {
public:
    OdbcStatement(const OdbcConnection &connection, const Limits &limits);

    // Each of these closes the result before it.
    [[nodiscard]] Result<> execute(std::string_view text, std::span<const sql::Value> params = {});
    [[nodiscard]] Result<> prepare(std::string_view text, std::span<const sql::Value> params);
    [[nodiscard]] Result<> call(const std::function<SQLRETURN(SQLHSTMT)> &function);

    // A hint for the driver.
    void wantAtMost(size_t rows);

    // Of the statement that was prepared or executed last. None if it gives no rows.
    [[nodiscard]] Result<std::vector<Column>> describe();
    // After describe(). Gives how many rows the sink took, and stops at the first that it does not.
    [[nodiscard]] Result<size_t> fetchInto(RowSink &sink);
    [[nodiscard]] long long affectedRows() const;
    // Some drivers report an error only when asked for the next result.
    [[nodiscard]] Result<> finish();

private:
    struct Parameter {
        sql::Value value;
        std::optional<OdbcText> text;
        SQLLEN length = 0;
    };

    Result<> check(SQLRETURN status) const;
    Result<> bind(std::span<const sql::Value> params);
    Result<Cell> readCell(SQLUSMALLINT column);
    void cancelWhenDue(const std::stop_token &isOver) const;

    const OdbcConnection &m_connection;
    Limits m_limits;
    std::vector<Parameter> m_parameters;
    std::vector<SQLSMALLINT> m_types;
    std::vector<std::string> m_texts;
    OdbcHandle m_handle;
    std::jthread m_watchdog;
};

} // namespace countersign
