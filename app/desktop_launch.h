#pragma once

#include "mcp/settings/home.h"
#include "mcp/transport/local_socket_posix.h"

namespace countersign {

// Clients start the bridge without the variables that a window needs, so the app leaves them a
// note.
void rememberDesktopEnvironment(const Home &home);

// Connects to the home's server, and starts the desktop app first if there is none.
[[nodiscard]] Result<Descriptor> connectOrLaunch(const Home &home);

} // namespace countersign
