#pragma once

#include "mcp/sql/token_list.h"

namespace countersign::sql {

// Refuses the functions, catalogues and clauses that no statement with this effect may use.
[[nodiscard]] Result<> screenPostgreSql(const TokenList &tokens, Effect effect);
// The same for DDL and the code that it stores. That is stricter, since a view, a rename or an
// aggregate would give a refused function or catalogue a name that no rule knows.
[[nodiscard]] Result<> screenPostgreSqlDefinition(const TokenList &tokens);

// Views that are harmless on most servers, and show a credential on some.
enum class SensitiveView { Settings, Statistics, ForeignServers };

[[nodiscard]] std::vector<SensitiveView> sensitiveViewsIn(const TokenList &tokens);

// Whether a query's own text keeps it within `rows`, or has it sum up its input before any row.
[[nodiscard]] bool isSummaryOrWithin(const TokenList &tokens, size_t rows);
// Whether a LIMIT after the query would be its only one.
[[nodiscard]] bool takesLimitAtItsEnd(const TokenList &tokens);

} // namespace countersign::sql
