#pragma once

#include "mcp/sql/lexer.h"

#include <span>

namespace countersign::sql {

// Any database may be behind an ODBC driver. Refuses text that two of them would split differently,
// since one's string or comment could be another's statement.
[[nodiscard]] Result<> requireOneReading(std::span<const Token> tokens);

} // namespace countersign::sql
