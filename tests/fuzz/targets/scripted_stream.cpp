#include "tests/fuzz/targets/scripted_stream.h"

#include <future>

namespace countersign::testing {

void ScriptedStream::send(std::string_view bytes, size_t bytesPerRead)
{
    runOnLoop([&] {
        for (size_t sent = 0; sent < bytes.size(); sent += bytesPerRead)
            deliver(bytes.substr(sent, bytesPerRead));
    });
}

void ScriptedStream::hangUp()
{
    runOnLoop([this] { deliver({}); });
}

std::string ScriptedStream::received() const
{
    const std::scoped_lock lock(m_mutex);
    return m_received;
}

void ScriptedStream::read(OnData onData)
{
    const std::scoped_lock lock(m_mutex);
    m_onData = std::move(onData);
}

void ScriptedStream::write(std::string bytes)
{
    const std::scoped_lock lock(m_mutex);
    m_received += bytes;
}

void ScriptedStream::finishWriting(Task onFinished)
{
    if (onFinished)
        onFinished();
}

void ScriptedStream::deliver(std::string_view bytes)
{
    std::unique_lock lock(m_mutex);
    const OnData onData = std::exchange(m_onData, {});
    lock.unlock();
    // A copy of the exact size, so that reading past it or keeping it is caught.
    const std::vector<char> copy(bytes.begin(), bytes.end());
    if (onData)
        onData({copy.data(), copy.size()});
}

void ScriptedStream::runOnLoop(const Task &task)
{
    const auto packaged = std::make_shared<std::packaged_task<void()>>(task);
    std::future<void> done = packaged->get_future();
    m_loop.post([packaged] { (*packaged)(); });
    done.get();
}

} // namespace countersign::testing
