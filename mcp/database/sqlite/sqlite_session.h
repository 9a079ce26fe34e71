#pragma once

#include "mcp/database/engine.h"

namespace countersign {

// Marks Countersign's own SQLite files, which are never opened as a connection: "CSgn".
inline constexpr int storeApplicationId = 0x4353676E;

[[nodiscard]] Result<std::unique_ptr<Session>>
openSqliteSession(const Dsn &dsn, const SessionOptions &options, const Limits &limits);

} // namespace countersign
