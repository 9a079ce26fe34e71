#include "mcp/transport/byte_stream.h"

#include "mcp/base/descriptor.h"

#include <array>
#include <deque>
#include <fcntl.h>
#include <mutex>
#include <sys/socket.h>

namespace countersign {
namespace {

constexpr size_t maxUnreadBytes = 64 << 20;

Descriptor duplicateOf(int descriptor)
{
    return Descriptor(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
}

class DescriptorStream final : public ByteStream,
                               public std::enable_shared_from_this<DescriptorStream> {
public:
    DescriptorStream(EventLoop &loop, Descriptor input, Descriptor output = Descriptor())
        : m_loop(loop), m_input(std::move(input)), m_output(std::move(output))
    {
        for (const int each : {m_input.get(), this->output()})
            ::fcntl(each, F_SETFL, ::fcntl(each, F_GETFL) | O_NONBLOCK);
    }

    void read(OnData onData) override
    {
        const std::scoped_lock lock(m_mutex);
        m_loop.whenReady(
            m_input.get(), EventLoop::Readiness::ToRead,
            [self = shared_from_this(), onData = std::move(onData)] { self->readNow(onData); });
    }

    void write(std::string bytes) override
    {
        const std::scoped_lock lock(m_mutex);
        if (m_queuedBytes > maxUnreadBytes) {
            closeLocked();
            return;
        }
        m_queuedBytes += bytes.size();
        m_queue.push_back(std::move(bytes));
        if (m_queue.size() == 1)
            flush();
    }

    void finishWriting(Task onFinished) override
    {
        const std::scoped_lock lock(m_mutex);
        m_onFinished = onFinished ? std::move(onFinished) : [] {};
        if (m_queue.empty())
            flush();
    }

    void close() override
    {
        const std::scoped_lock lock(m_mutex);
        closeLocked();
    }

private:
    [[nodiscard]] int output() const { return (m_output ? m_output : m_input).get(); }

    void readNow(const OnData &onData)
    {
        std::array<char, 64 << 10> buffer;
        std::unique_lock lock(m_mutex);
        const ssize_t size = ::read(m_input.get(), buffer.data(), buffer.size());
        const bool isTooEarly = size < 0 && errno == EAGAIN;
        lock.unlock();
        if (isTooEarly)
            read(onData);
        else
            onData({buffer.data(), size_t(std::max<ssize_t>(size, 0))});
    }

    void closeLocked()
    {
        for (Descriptor *each : {&m_input, &m_output}) {
            if (const Descriptor closing = std::move(*each))
                m_loop.stopWaitingFor(closing.get());
        }
    }

    // Writes on the calling thread for as long as the peer keeps up.
    void flush()
    {
        while (!m_queue.empty()) {
            const std::string_view rest = std::string_view(m_queue.front()).substr(m_frontWritten);
            const ssize_t written = ::write(output(), rest.data(), rest.size());
            if (written < 0 && errno == EAGAIN && flushLater())
                return;
            if (written < 0)
                closeLocked();
            m_frontWritten += written;
            if (written < 0 || size_t(written) == rest.size()) {
                m_queuedBytes -= m_queue.front().size();
                m_queue.pop_front();
                m_frontWritten = 0;
            }
        }
        if (m_onFinished) {
            ::shutdown(output(), SHUT_WR);
            m_loop.post(std::exchange(m_onFinished, {}));
        }
    }

    bool flushLater()
    {
        // A read is waiting for the socket's own descriptor.
        if (!m_output)
            m_output = duplicateOf(m_input.get());
        if (!m_output)
            return false;
        m_loop.whenReady(m_output.get(), EventLoop::Readiness::ToWrite,
                         [self = shared_from_this()] {
                             const std::scoped_lock lock(self->m_mutex);
                             self->flush();
                         });
        return true;
    }

    EventLoop &m_loop;
    std::mutex m_mutex;
    Descriptor m_input;
    Descriptor m_output;
    std::deque<std::string> m_queue;
    size_t m_queuedBytes = 0;
    size_t m_frontWritten = 0;
    Task m_onFinished;
};

} // namespace

std::shared_ptr<ByteStream> streamOver(EventLoop &loop, Descriptor socket)
{
    return std::make_shared<DescriptorStream>(loop, std::move(socket));
}

std::shared_ptr<ByteStream> takeStandardStreams(EventLoop &loop)
{
    Descriptor output = duplicateOf(STDOUT_FILENO);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    return std::make_shared<DescriptorStream>(loop, duplicateOf(STDIN_FILENO), std::move(output));
}

} // namespace countersign
