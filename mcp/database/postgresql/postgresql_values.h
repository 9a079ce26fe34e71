#pragma once

#include "mcp/base/result.h"
#include "mcp/database/rows.h"
#include "mcp/sql/statement.h"

#include <libpq-fe.h>

#include <memory>

namespace countersign {

// Each value has the type that it would have as a literal, so that strings take the type that their
// place needs.
class PostgreSqlParameters {
public:
    // Refuses what libpq would cut short.
    [[nodiscard]] static Result<> validate(std::span<const sql::Value> values);

    explicit PostgreSqlParameters(std::span<const sql::Value> values);
    PostgreSqlParameters(const PostgreSqlParameters &) = delete;

    [[nodiscard]] int count() const { return int(m_types.size()); }
    [[nodiscard]] const Oid *types() const { return m_types.data(); }
    [[nodiscard]] const char *const *values() const { return m_values.data(); }

private:
    std::vector<std::string> m_literals;
    std::vector<Oid> m_types;
    std::vector<const char *> m_values;
};

// For the rows of one statement.
class PostgreSqlRowReader {
public:
    // Valid until the next call, and while `result` lasts.
    [[nodiscard]] std::span<const Cell> firstRowOf(const PGresult *result);

private:
    std::vector<Oid> m_types;
    std::vector<Cell> m_cells;
    std::vector<std::unique_ptr<unsigned char, decltype(&PQfreemem)>> m_binaries;
};

[[nodiscard]] Error postgreSqlError(const PGresult *result, size_t prefixLength);
[[nodiscard]] bool endsConnection(const PGresult *error);
[[nodiscard]] std::string_view sqlStateOf(const PGresult *error);

} // namespace countersign
