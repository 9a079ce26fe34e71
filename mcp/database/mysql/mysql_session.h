#pragma once

#include "mcp/database/engine.h"

namespace countersign {

[[nodiscard]] Result<std::unique_ptr<Session>>
openMySqlSession(const Dsn &dsn, const SessionOptions &options, const Limits &limits);

} // namespace countersign
