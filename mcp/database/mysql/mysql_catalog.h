#pragma once

#include "mcp/database/catalog.h"
#include "mcp/database/work_limits.h"

#include <memory>

namespace countersign {

class MySqlConnection;

[[nodiscard]] std::unique_ptr<Catalog> makeMySqlCatalog(MySqlConnection &connection,
                                                        const Limits &limits);

// Adds what one line of SHOW GRANTS tells.
void addMySqlRights(ServerFacts &facts, const std::string &grant);

} // namespace countersign
