#pragma once

#include "mcp/database/session.h"

namespace countersign {

[[nodiscard]] std::unique_ptr<Catalog> makeSqliteCatalog(Session &session, const Limits &limits);

} // namespace countersign
