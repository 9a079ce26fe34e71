#pragma once

#include "mcp/base/json.h"

namespace countersign {

// Only for text that ResultWriter made, which is compact and valid. Parsing that with the library
// would be half of all that an extension's call costs over a built-in tool's.
[[nodiscard]] Json resultTree(std::string_view text);

} // namespace countersign
