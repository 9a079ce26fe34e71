#pragma once

#include "mcp/protocol/registry.h"
#include "mcp/sql/statement.h"

#include <span>

namespace countersign {

class DatabaseAccess;
class WriteDesk;

// Lets a tool take `connection` and `index_dsn`. Where one is not offered, it is left out of the
// listing.
void addDatabaseArguments(Tool &tool, Audience isOfferedConnection, bool offersDsn);

// For Tool::scopesFor. None that would not help, as on a read-only connection.
[[nodiscard]] std::vector<std::string> scopesToRead(const CallContext &call, const Json &arguments);
[[nodiscard]] std::vector<std::string>
scopesToWrite(const DatabaseAccess &database, const CallContext &call, std::string_view connection,
              std::span<const sql::Statement> statements = {});

// The tools, the schema resource and the prompt that every server starts with.
[[nodiscard]] Result<> addBuiltIns(Registry &registry, DatabaseAccess &database, WriteDesk &writes);

} // namespace countersign
