#pragma once

#include "mcp/protocol/dispatcher.h"
#include "mcp/transport/byte_stream.h"

namespace countersign {

struct LineOptions {
    // Takes the first line, for a transport whose peer introduces itself. Returns the way to
    // identify it.
    using Identify = std::function<RpcResult<std::shared_ptr<const Caller>>()>;
    std::function<Identify(std::string_view firstLine)> greet;
    // Asked for every message, so that changed rights apply at once.
    Identify identify;
    // After the end of input, once every reply is written.
    Task onEnd;
};

// MCP's stdio transport: one message a line. Also what the bridge's local socket speaks.
void serveLines(EventLoop &loop, Dispatcher &dispatcher, std::shared_ptr<ByteStream> stream,
                LineOptions options);

} // namespace countersign
