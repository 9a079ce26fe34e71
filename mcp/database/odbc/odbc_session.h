#pragma once

#include "mcp/database/engine.h"

namespace countersign {

[[nodiscard]] Result<std::unique_ptr<Session>> openOdbcSession(const Dsn &dsn,
                                                               const Limits &limits);

} // namespace countersign
