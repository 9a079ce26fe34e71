#pragma once

#include "mcp/database/dsn.h"

#include <optional>
#include <string_view>

namespace countersign {

struct SshAddress {
    std::string user; // Empty, like a port of 0: as the user's ssh config says.
    std::string host;
    int port = 0;
};

// Reads [user@]host[:port]. Accepts nothing that ssh could take for an option, or that means
// something to the shell through which it runs jump hosts and proxy commands.
[[nodiscard]] Result<SshAddress> parseSshAddress(std::string_view text);
// The same test, for each host of the route.
[[nodiscard]] Result<> checkSshRoute(const SshRoute &route);

[[nodiscard]] std::optional<int> toPort(std::string_view text);

} // namespace countersign
