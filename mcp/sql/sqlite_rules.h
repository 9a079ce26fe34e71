#pragma once

#include "mcp/base/result.h"

#include <string_view>

namespace countersign::sql {

class TokenList;

// The part of SQLite's rules that holds for every kind of statement.
[[nodiscard]] Result<> screenSqlite(const TokenList &tokens);

// Shared with the engine's authorizer. Names are in lower case.
[[nodiscard]] bool isReadingPragma(std::string_view name, bool hasArgument);
[[nodiscard]] bool isRefusedSqliteFunction(std::string_view name);

} // namespace countersign::sql
