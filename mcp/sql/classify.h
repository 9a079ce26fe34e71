#pragma once

#include "mcp/sql/token_list.h"

namespace countersign::sql {

struct Classification {
    Effect effect;
    std::string verb;
};

// Classifies the query or DML statement that starts at `start`, through parentheses and CTEs.
// Every other kind is refused.
[[nodiscard]] Result<Classification> classifyQueryOrDml(const TokenList &tokens, size_t start = 0);

[[nodiscard]] bool isAdminVerb(const Token &token);
// For an admin statement anywhere but on its own in execute_write_query.
[[nodiscard]] tl::unexpected<Error> refuseOutsideAdminMode(std::string_view verb);

// Each dialect's rules add its own kinds of read, and refuse what no approval could make safe.
[[nodiscard]] Result<Classification> classifyOdbc(const TokenList &tokens);
[[nodiscard]] Result<Classification> classifyPostgreSql(const TokenList &tokens);
[[nodiscard]] Result<Classification> classifySqlite(const TokenList &tokens);
[[nodiscard]] Result<Classification> classifyMySql(const TokenList &tokens);

} // namespace countersign::sql
