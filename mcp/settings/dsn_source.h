#pragma once

#include "mcp/database/dsn.h"
#include "mcp/settings/settings.h"

namespace countersign {

// The DSN that the settings hold, or the variable that they name.
[[nodiscard]] Result<std::string> dsnTextOutsideKeychain(const ConnectionSettings &connection);
[[nodiscard]] Result<Dsn> dsnOutsideKeychain(const ConnectionSettings &connection);

} // namespace countersign
