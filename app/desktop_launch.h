#pragma once

#include "mcp/settings/home.h"
#include "mcp/transport/local_socket_posix.h"

#include <chrono>

namespace countersign {

// Clients start the bridge without the variables that a window needs, so the app leaves them a
// note.
void rememberDesktopEnvironment(const Home &home);

// Not valid if the home's server has not come to listen within `patience`.
[[nodiscard]] Descriptor waitForServer(const Home &home, std::chrono::seconds patience);

// Connects to the home's server, and starts the desktop app first if there is none.
[[nodiscard]] Result<Descriptor> connectOrLaunch(const Home &home);

} // namespace countersign
