#pragma once

#include <optional>
#include <string_view>

// What PostgreSQL and its common extensions offer that no statement may use. Names are in lower
// case.
namespace countersign::sql {

// Why not, such as "reads or writes the server's files".
[[nodiscard]] std::optional<std::string_view> whyPostgreSqlFunctionIsRefused(std::string_view name);
[[nodiscard]] bool isPostgreSqlCredentialCatalog(std::string_view name);
[[nodiscard]] bool isPostgreSqlSecretSetting(std::string_view name);

} // namespace countersign::sql
