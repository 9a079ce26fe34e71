#pragma once

#include "mcp/protocol/registry.h"

namespace countersign {

class DatabaseAccess;
class WriteDesk;

// The tools, the schema resource and the prompt that every server starts with.
[[nodiscard]] Result<> addBuiltIns(Registry &registry, DatabaseAccess &database, WriteDesk &writes);

} // namespace countersign
