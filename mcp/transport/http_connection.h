#pragma once

#include "mcp/protocol/exchange.h"
#include "mcp/transport/byte_stream.h"
#include "mcp/transport/http_request.h"

namespace countersign {

// The response to one HTTP request: plain JSON, or an event stream once there is a notification.
class HttpExchange : public Exchange {
public:
    // Before anything is sent.
    virtual void addHeader(std::string_view name, std::string_view value) = 0;
    virtual void openEventStream() = 0;
    // Runs at once if the client is gone already; never once the exchange has ended.
    virtual void onDisconnect(Task task) = 0;
};

// May block: the connection is watched for a disconnect meanwhile.
using HttpHandler = std::function<void(const HttpRequest &, const std::shared_ptr<HttpExchange> &)>;

struct HttpLimits {
    size_t connections = 900; // Leaves room within the usual 1,024 descriptors.
    // Quiet streams get a comment this often. A request must arrive within three of these, and a
    // connection may idle for twenty.
    std::chrono::milliseconds tick = std::chrono::seconds(15);
};

// Serves the requests of each connection, one at a time, until its client leaves or stays idle.
[[nodiscard]] Listener::OnConnection httpServer(EventLoop &loop, HttpHandler handler,
                                                HttpLimits limits = {});

} // namespace countersign
