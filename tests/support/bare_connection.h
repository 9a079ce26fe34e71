#pragma once

#include "mcp/database/dsn.h"

#include <functional>

namespace countersign::testing {

// Runs a script on one lasting connection, with none of the product's guards. Gives the last row's
// first value, or the engine's error.
using BareConnection = std::function<Result<std::string>(const std::string &script)>;

[[nodiscard]] BareConnection connectBare(const Dsn &dsn);

} // namespace countersign::testing
