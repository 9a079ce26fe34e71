#include "mcp/database/postgresql/postgresql_maintenance.h"

#include "mcp/database/session.h"
#include "mcp/sql/admin_statement.h"

#include <array>

namespace countersign::postgresql {
namespace {

// Names what a CONCURRENTLY statement has left behind by stopping halfway.
constexpr const char *leftoversQuery = R"(
    SELECT pg_catalog.string_agg(what, ', ' ORDER BY what) FROM (
        SELECT 'the invalid index ' || indexrelid::regclass FROM pg_catalog.pg_index
        WHERE NOT indisvalid
        UNION SELECT 'the half-detached partition ' || inhrelid::regclass
        FROM pg_catalog.pg_inherits i
        WHERE pg_catalog.to_jsonb(i) ->> 'inhdetachpending' = 'true') leftover(what))";

} // namespace

bool runsOutsideTransaction(const sql::AdminStatement &statement)
{
    return statement.verb() == "VACUUM" || statement.verb() == "REINDEX"
           || (statement.isConcurrent && statement.verb() != "REFRESH");
}

Result<> runOutsideTransaction(PostgreSqlPipeline &pipeline,
                               std::vector<PostgreSqlPipeline::Step> setUp,
                               const sql::AdminStatement &statement, const Limits &limits)
{
    using Step = PostgreSqlPipeline::Step;
    std::string leftBefore;
    setUp.push_back(Step::keeping(leftoversQuery, leftBefore));
    // A concurrent one holds nobody up, and must outwait older transactions.
    if (!statement.isConcurrent)
        setUp.push_back({fmt::format("SET lock_timeout = '{}s'", adminLockWait.count())});
    RETURN_IF_FAILED(pipeline.run(setUp, limits));

    bool isDone = false;
    const auto noteDone = [&isDone](PGresult *) { return isDone = true; };
    Result<> outcome =
        pipeline.run(std::array{Step{statement.admitted.text, {}, noteDone}}, limits);
    // The server's word counts, also when a cancel came too late.
    if (outcome || (isDone && pipeline.isUsable() && limits.mustStop()))
        return {};
    std::string left;
    if (!pipeline.cleanUp(std::array{Step::keeping(leftoversQuery, left)}))
        return fail({Error::Code::CommitUnknown, outcome.error().message});
    if (left.size() > leftBefore.size()) {
        return fail(Error::Code::CommitUnknown, "It stopped halfway, and there is now {}. {}", left,
                    outcome.error().message);
    }
    return outcome;
}

} // namespace countersign::postgresql
