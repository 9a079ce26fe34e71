#pragma once

#include "mcp/base/result.h"

#include <string_view>

// Names are in lower case and without quotes.
namespace countersign::sql {

class TokenList;

// Whether it acts outside the transaction, or touches the server's files.
[[nodiscard]] bool isRefusedMySqlFunction(std::string_view name);
// Whether it holds credentials, or changes when read. An empty `schema` is not a system schema.
[[nodiscard]] bool isRefusedMySqlTable(std::string_view schema, std::string_view name);

// In any letter case.
[[nodiscard]] bool isMySqlSystemSchema(std::string_view name);

// A keyword right after `name.` is a column's name.
[[nodiscard]] bool isQualifiedMySqlName(const TokenList &tokens, size_t i);
// Refuses the functions, schemas and spellings that no DDL or stored code may use.
[[nodiscard]] Result<> screenMySqlDefinition(const TokenList &tokens);

// Where a system schema is the default database, its refused tables need no qualifier.
[[nodiscard]] Result<> screenMySqlBareNames(std::string_view defaultSchema, std::string_view text);

// Whether it may show what the account's other connections are running. Errs towards yes.
[[nodiscard]] bool showsOtherMySqlSessions(std::string_view text);

// A line of SHOW GRANTS or SHOW CREATE USER, without what it says of the password.
[[nodiscard]] std::string withoutMySqlHashes(std::string_view line);
// The verb of those two statements, and of SHOW CREATE TABLE.
inline constexpr std::string_view showWithCredentialsVerb = "SHOW CREATE";

} // namespace countersign::sql
