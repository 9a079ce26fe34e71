#pragma once

#include "mcp/transport/byte_stream.h"
#include "mcp/transport/local_socket_posix.h"

namespace countersign {

struct RelayOptions {
    std::string token;
    // Not valid if no server listens. Tried now and then while there is none.
    std::function<Descriptor()> connect;
    // For a request that finds no server. May block.
    std::function<Result<Descriptor>()> connectOrLaunch;
    // After the end of the client's input, once every reply is written.
    Task onEnd;
};

// The bridge's work: passes whole lines between a client and the server at `socket`, and then the
// servers that follow that one.
void relay(EventLoop &loop, std::shared_ptr<ByteStream> client, Descriptor socket,
           RelayOptions options);

} // namespace countersign
