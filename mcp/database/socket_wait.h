#pragma once

#include "mcp/database/work_limits.h"

namespace countersign {

struct SocketEvents {
    bool read = false;
    bool write = false;
};

// Waits for one of the `wanted` events, or fails with the reason why `limits` say stop. A broken
// socket is ready for all that was wanted, so that its owner finds the error.
[[nodiscard]] Result<SocketEvents> waitForSocket(int socket, SocketEvents wanted,
                                                 const Limits &limits);

// Whether data, or the end of the stream, is waiting now.
[[nodiscard]] bool isReadable(int socket);

} // namespace countersign
