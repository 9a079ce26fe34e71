#include "mcp/database/postgresql/postgresql_direct_reads.h"

#include "mcp/database/postgresql/postgresql_statements.h"

namespace countersign {

PostgreSqlDirectReads::PostgreSqlDirectReads(PostgreSqlPipeline &pipeline, long long accountTimeout)
    : m_pipeline(pipeline), m_accountTimeout(accountTimeout)
{
}

Result<> PostgreSqlDirectReads::prepareFor(const Limits &limits)
{
    return m_pinnedTimeout == limits.timeout ? Result<>() : reset(limits.timeout, limits);
}

Result<> PostgreSqlDirectReads::run(std::vector<PostgreSqlPipeline::Step> steps,
                                    const Limits &limits)
{
    RETURN_IF_FAILED(prepareFor(limits));
    int preparedStatements = 0;
    bool isExact = true;
    const auto inspect = [&](PGresult *result) {
        preparedStatements = PQntuples(result);
        isExact = preparedStatements > 0 && *PQgetvalue(result, 0, 0) == 't';
        return true;
    };
    steps.insert(steps.begin(), {"BEGIN READ ONLY"});
    steps.push_back(
        {.receive = inspect, .kind = PostgreSqlPipeline::Step::Kind::RunKept, .isCheck = true});
    steps.push_back({"ROLLBACK"});
    Result<> outcome = m_pipeline.run(steps, limits);
    if ((preparedStatements != 1 || !m_pipeline.isIdle())
        && !reset(limits.timeout, {.timeout = std::chrono::seconds(1)}))
        m_pipeline.abandon();
    return isExact ? outcome : postgresql::refuseInexactValues();
}

Result<> PostgreSqlDirectReads::reset(std::chrono::seconds timeout, const Limits &limits)
{
    using namespace postgresql;
    using Kind = PostgreSqlPipeline::Step::Kind;
    std::vector<PostgreSqlPipeline::Step> steps{
        {releaseLocks},
        {releaseStatements},
        {pinSettings({.timeout = timeout}, m_accountTimeout, Pin::ForSession)},
        // A row for each prepared statement, itself included.
        {.text = fmt::format("SELECT {}, pg_catalog.pg_advisory_unlock_all(), "
                             "pg_catalog.pg_prepared_statement() IS NULL",
                             stayedExact),
         .kind = Kind::Keep}};
    if (!m_pipeline.isIdle())
        steps.insert(steps.begin(), {"ROLLBACK"});
    m_pinnedTimeout.reset();
    return m_pipeline.run(steps, limits).map([&] { m_pinnedTimeout = timeout; });
}

} // namespace countersign
