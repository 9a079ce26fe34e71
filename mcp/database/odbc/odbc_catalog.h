#pragma once

#include "mcp/database/catalog.h"
#include "mcp/database/odbc/odbc_backend.h"

namespace countersign {

// Calls `whenDone` at its end, since drivers start a transaction for catalogue functions too.
[[nodiscard]] std::unique_ptr<Catalog> makeOdbcCatalog(OdbcConnection &connection,
                                                       OdbcBackend &backend, const Limits &limits,
                                                       std::function<void()> whenDone);

} // namespace countersign
