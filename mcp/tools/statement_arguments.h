#pragma once

#include "mcp/base/json.h"
#include "mcp/sql/statement.h"

namespace countersign {

inline constexpr size_t maxStatementsPerWrite = 1000;

// `params` is a JSON list of scalars, or null.
[[nodiscard]] Result<sql::Statement> makeStatement(std::string_view text, const Json &params);
// From an object with `query` and `params`.
[[nodiscard]] Result<sql::Statement> statementOf(const Json &arguments);
// From that, or from `statements`, a list of such objects.
[[nodiscard]] Result<std::vector<sql::Statement>> statementsOf(const Json &arguments);

} // namespace countersign
