#pragma once

#include "mcp/database/postgresql/postgresql_pipeline.h"

namespace countersign {

// Refuses a role that this account cannot take, and one that is or can become more than a user.
// It changes nothing in the session.
[[nodiscard]] Result<> checkPostgreSqlRole(PostgreSqlPipeline &pipeline, const std::string &role,
                                           const Limits &limits);

} // namespace countersign
