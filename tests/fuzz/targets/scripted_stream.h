#pragma once

#include "mcp/transport/byte_stream.h"

#include <mutex>

namespace countersign::testing {

// A connection with no socket under it.
class ScriptedStream final : public ByteStream {
public:
    explicit ScriptedStream(EventLoop &loop) : m_loop(loop) {}

    // These two return once the server has done all that it does on the reading thread.
    void send(std::string_view bytes, size_t bytesPerRead);
    void hangUp();
    [[nodiscard]] std::string received() const;

    void read(OnData onData) override;
    void write(std::string bytes) override;
    void finishWriting(Task onFinished) override;
    void close() override {}

private:
    void deliver(std::string_view bytes);
    void runOnLoop(const Task &task);

    EventLoop &m_loop;
    mutable std::mutex m_mutex;
    OnData m_onData;
    std::string m_received;
};

} // namespace countersign::testing
