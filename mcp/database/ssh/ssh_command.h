#pragma once

#include "mcp/database/dsn.h"

#include <QStringList>

namespace countersign {

// ssh prints this line once it has signed in and tried to listen.
inline constexpr std::string_view sshReadyLine = "countersign-tunnel-ready\n";

// For forwarding `localPort` on 127.0.0.1 to the DSN's database. They hold no secret.
[[nodiscard]] Result<QStringList> sshArguments(const Dsn &dsn, int localPort);

// Names the cause and its remedy, from what ssh printed before it ended.
[[nodiscard]] Error sshFailure(const SshRoute &route, std::string_view output);

} // namespace countersign
