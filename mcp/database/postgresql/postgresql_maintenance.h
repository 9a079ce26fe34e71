#pragma once

#include "mcp/database/postgresql/postgresql_pipeline.h"

namespace countersign::sql {
struct AdminStatement;
}

// Admin statements that the server commits as it goes, in transactions of its own.
namespace countersign::postgresql {

[[nodiscard]] bool runsOutsideTransaction(const sql::AdminStatement &statement);

// `setUp` runs first. What it and the statement leave in the session is the caller's to discard.
[[nodiscard]] Result<> runOutsideTransaction(PostgreSqlPipeline &pipeline,
                                             std::vector<PostgreSqlPipeline::Step> setUp,
                                             const sql::AdminStatement &statement,
                                             const Limits &limits);

} // namespace countersign::postgresql
