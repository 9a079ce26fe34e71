#include "mcp/database/postgresql/postgresql_types.h"

#include "mcp/base/text.h"

#include <fmt/format.h>

namespace countersign {
namespace {

// An array's own name is that of its element, with an underscore before it.
constexpr std::string_view nameAndSource =
    "coalesce(e.typname || '[]', t.typname::text, '') FROM pg_catalog.pg_type t "
    "LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem AND e.typarray = t.oid";

} // namespace

PostgreSqlPipeline::Step PostgreSqlTypes::learnUsual()
{
    return learnFrom(
        fmt::format("SELECT t.oid, {} WHERE coalesce(e.typrelid, t.typrelid) = 0", nameAndSource));
}

PostgreSqlPipeline::Step PostgreSqlTypes::learn(std::span<const Oid> types)
{
    // One that has been dropped meanwhile gets an empty name.
    return learnFrom(fmt::format(
        "SELECT id, {} RIGHT JOIN pg_catalog.unnest('{{{}}}'::pg_catalog.oid[]) id ON id = t.oid",
        nameAndSource, fmt::join(types, ",")));
}

PostgreSqlPipeline::Step PostgreSqlTypes::learnFrom(std::string query)
{
    return {.text = std::move(query), .receive = [this](PGresult *result) {
                if (PQntuples(result) > 0)
                    m_names[Oid(toInteger(PQgetvalue(result, 0, 0)).value_or(0))] =
                        PQgetvalue(result, 0, 1);
                return true;
            }};
}

std::vector<Oid> PostgreSqlTypes::unknownIn(const PGresult *result) const
{
    std::vector<Oid> unknown;
    for (int i = 0; i < PQnfields(result); ++i) {
        if (!m_names.contains(PQftype(result, i)))
            unknown.push_back(PQftype(result, i));
    }
    return unknown;
}

std::vector<Column> PostgreSqlTypes::columnsOf(const PGresult *result) const
{
    std::vector<Column> columns;
    columns.reserve(PQnfields(result));
    for (int i = 0; i < PQnfields(result); ++i)
        columns.push_back({PQfname(result, i), m_names.at(PQftype(result, i))});
    return columns;
}

} // namespace countersign
