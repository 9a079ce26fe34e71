#pragma once

#include "mcp/database/dsn.h"
#include "mcp/database/work_limits.h"

#include <libpq-fe.h>

#include <memory>

namespace countersign {

using PostgreSqlHandle = std::unique_ptr<PGconn, decltype(&PQfinish)>;

[[nodiscard]] Result<PostgreSqlHandle> connectToPostgreSql(const Dsn &dsn, int tunnelPort,
                                                           const Limits &limits);

} // namespace countersign
