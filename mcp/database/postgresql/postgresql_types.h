#pragma once

#include "mcp/database/postgresql/postgresql_pipeline.h"
#include "mcp/database/rows.h"

#include <unordered_map>

namespace countersign {

// The names of one database's types. Results give only their numbers.
class PostgreSqlTypes {
public:
    // Every type but the row types of tables, which are many and seldom selected.
    [[nodiscard]] PostgreSqlPipeline::Step learnUsual();
    [[nodiscard]] PostgreSqlPipeline::Step learn(std::span<const Oid> types);

    [[nodiscard]] std::vector<Oid> unknownIn(const PGresult *result) const;
    [[nodiscard]] std::vector<Column> columnsOf(const PGresult *result) const;

private:
    PostgreSqlPipeline::Step learnFrom(std::string query);

    std::unordered_map<Oid, std::string> m_names;
};

} // namespace countersign
