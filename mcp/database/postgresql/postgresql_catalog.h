#pragma once

#include "mcp/database/session.h"

namespace countersign {

[[nodiscard]] std::unique_ptr<Catalog>
makePostgreSqlCatalog(Session &session, std::optional<bool> isEncrypted, const Limits &limits);

} // namespace countersign
