#pragma once

#include "mcp/database/postgresql/postgresql_pipeline.h"

namespace countersign {

// Reads on a connection that has its server process to itself. The settings are pinned once, since
// each rollback restores them, and what a rollback leaves is seen to by a statement that stays
// prepared. Behind a pooler both must be sent with each read, which doubles a small one's cost.
class PostgreSqlDirectReads {
public:
    PostgreSqlDirectReads(PostgreSqlPipeline &pipeline, long long accountTimeout);

    // Optional; saves the first read a round trip.
    [[nodiscard]] Result<> prepareFor(const Limits &limits);
    // In a read-only transaction of their own.
    [[nodiscard]] Result<> run(std::vector<PostgreSqlPipeline::Step> steps, const Limits &limits);

private:
    [[nodiscard]] Result<> reset(std::chrono::seconds timeout, const Limits &limits);

    PostgreSqlPipeline &m_pipeline;
    const long long m_accountTimeout;
    std::optional<std::chrono::seconds> m_pinnedTimeout;
};

} // namespace countersign
