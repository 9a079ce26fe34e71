#pragma once

#include "mcp/database/postgresql/postgresql_pipeline.h"
#include "mcp/sql/token_list.h"

namespace countersign::postgresql {

// What keeps the server from making rows past the cap, and from holding back those before it
// meanwhile. A cursor fits every query, but is slower and rules out parallel plans.
enum class Cap { NotNeeded, Limit, Cursor };

[[nodiscard]] Cap capFor(const sql::Admitted &statement, const sql::TokenList &tokens,
                         size_t rowsWanted);
[[nodiscard]] std::vector<PostgreSqlPipeline::Step>
cappedSteps(const sql::Admitted &statement, Cap cap, size_t rowsWanted,
            const std::function<bool(PGresult *)> &receive);

} // namespace countersign::postgresql
