#pragma once

#include "mcp/protocol/registry.h"

namespace countersign {

class DatabaseAccess;
class WriteDesk;

// Lets a tool take `connection` and `index_dsn`. One that is not offered is left out of its
// listing.
void addDatabaseArguments(Tool &tool, bool offersConnection, bool offersDsn);

// The tools, the schema resource and the prompt that every server starts with.
[[nodiscard]] Result<> addBuiltIns(Registry &registry, DatabaseAccess &database, WriteDesk &writes);

} // namespace countersign
