#pragma once

#include "mcp/database/engine.h"

namespace countersign {

[[nodiscard]] Result<std::unique_ptr<Session>>
openPostgreSqlSession(const Dsn &dsn, const SessionOptions &options, const Limits &limits);

} // namespace countersign
