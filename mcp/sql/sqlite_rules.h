#pragma once

#include <string_view>

// Shared by the lexical rules and the engine's authorizer. Names are in lower case.
namespace countersign::sql {

[[nodiscard]] bool isReadingPragma(std::string_view name, bool hasArgument);
[[nodiscard]] bool isRefusedSqliteFunction(std::string_view name);

} // namespace countersign::sql
