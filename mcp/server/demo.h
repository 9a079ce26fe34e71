#pragma once

#include "mcp/settings/home.h"
#include "mcp/settings/settings.h"

namespace countersign {

// Null if no connection leads to the home's demo shop.
[[nodiscard]] const ConnectionSettings *findDemoConnection(const Settings &settings,
                                                           const Home &home);
// Creates the file, unless it is there.
[[nodiscard]] Result<> createDemoShop(const Home &home);
// Adds the demo's connection under a free name, unless it is there. Returns its name.
std::string addDemoConnection(Settings &settings, const Home &home);

} // namespace countersign
