#pragma once

#include "mcp/base/event_loop.h"
#include "mcp/base/result.h"

class QString;

namespace countersign {

class Descriptor;

// A socket or a pair of pipes. Safe from any thread, and nothing here blocks.
class ByteStream {
public:
    // Empty at the end of input. Valid until it returns.
    using OnData = std::function<void(std::string_view)>;

    virtual ~ByteStream() = default;

    // One at a time. `onData` runs on a server thread.
    virtual void read(OnData onData) = 0;
    // A peer that leaves too much unread is dropped.
    virtual void write(std::string bytes) = 0;
    // Once all is written, tells the peer that no more will come.
    virtual void finishWriting(Task onFinished = {}) = 0;
    virtual void close() = 0;
};

// Accepts connections until it is destroyed.
class Listener {
public:
    using OnConnection = std::function<void(std::shared_ptr<ByteStream>)>;

    virtual ~Listener() = default;
    [[nodiscard]] virtual int port() const = 0;
};

// Port 0 takes any that is free.
[[nodiscard]] Result<std::unique_ptr<Listener>>
listenOnTcp(EventLoop &loop, const std::string &ip, int port, Listener::OnConnection onConnection);
[[nodiscard]] Result<std::unique_ptr<Listener>>
listenOnLoopback(EventLoop &loop, int port, Listener::OnConnection onConnection);
// Replaces a socket file that an earlier run left behind.
[[nodiscard]] Result<std::unique_ptr<Listener>>
listenOnLocalSocket(EventLoop &loop, const QString &path, Listener::OnConnection onConnection);
[[nodiscard]] std::shared_ptr<ByteStream> streamOver(EventLoop &loop, Descriptor socket);
// Takes standard output for itself: whatever else prints there goes to standard error.
[[nodiscard]] std::shared_ptr<ByteStream> takeStandardStreams(EventLoop &loop);

} // namespace countersign
