#include "mcp/transport/byte_stream.h"

#include "mcp/transport/local_socket_posix.h"

#include <QFile>
#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

#include <deque>
#include <mutex>

namespace countersign {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Executor = asio::io_context::executor_type;
using Protocol = asio::generic::stream_protocol;
using Handle = asio::posix::basic_stream_descriptor<Executor>;

constexpr size_t maxUnreadBytes = 64 << 20;

void keepFromChildProcesses(int descriptor)
{
    ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

class DescriptorStream final : public ByteStream,
                               public std::enable_shared_from_this<DescriptorStream> {
public:
    DescriptorStream(EventLoop &loop, int input, std::optional<int> separateOutput)
        : m_loop(loop), m_input(loop.context().get_executor(), input)
    {
        if (separateOutput)
            m_separateOutput.emplace(loop.context().get_executor(), *separateOutput);
        output().non_blocking(true);
    }

    void read(OnData onData) override
    {
        const std::scoped_lock lock(m_mutex);
        m_input.async_read_some(
            asio::buffer(m_buffer),
            [self = shared_from_this(), onData = std::move(onData)](error_code, size_t size) {
                onData({self->m_buffer.data(), size});
            });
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
    Handle &output() { return m_separateOutput ? *m_separateOutput : m_input; }

    void closeLocked()
    {
        error_code ignored;
        std::ignore = m_input.close(ignored);
        std::ignore = output().close(ignored);
    }

    // Writes on the calling thread for as long as the peer keeps up.
    void flush()
    {
        while (!m_queue.empty()) {
            error_code error;
            m_frontWritten +=
                output().write_some(asio::buffer(m_queue.front()) + m_frontWritten, error);
            if (error == asio::error::would_block) {
                output().async_wait(Handle::wait_write, [self = shared_from_this()](error_code) {
                    const std::scoped_lock lock(self->m_mutex);
                    self->flush();
                });
                return;
            }
            if (error)
                closeLocked();
            if (error || m_frontWritten == m_queue.front().size()) {
                m_queuedBytes -= m_queue.front().size();
                m_queue.pop_front();
                m_frontWritten = 0;
            }
        }
        if (m_onFinished) {
            ::shutdown(output().native_handle(), SHUT_WR);
            m_loop.post(std::exchange(m_onFinished, {}));
        }
    }

    EventLoop &m_loop;
    std::mutex m_mutex;
    Handle m_input;
    std::optional<Handle> m_separateOutput;
    std::array<char, 16 << 10> m_buffer{};
    std::deque<std::string> m_queue;
    size_t m_queuedBytes = 0;
    size_t m_frontWritten = 0;
    Task m_onFinished;
};

class Acceptor : public std::enable_shared_from_this<Acceptor> {
public:
    Acceptor(EventLoop &loop, Listener::OnConnection onConnection)
        : m_loop(loop),
          m_acceptor(loop.context().get_executor()),
          m_onConnection(std::move(onConnection))
    {
    }

    // Throws what the system reports.
    Protocol::endpoint listen(const Protocol::endpoint &endpoint)
    {
        const std::scoped_lock lock(m_mutex);
        m_acceptor.open(endpoint.protocol());
        keepFromChildProcesses(m_acceptor.native_handle());
        m_acceptor.set_option(asio::socket_base::reuse_address(true));
        m_acceptor.bind(endpoint);
        m_acceptor.listen();
        acceptNext();
        return m_acceptor.local_endpoint();
    }

    void close()
    {
        const std::scoped_lock lock(m_mutex);
        error_code ignored;
        std::ignore = m_acceptor.close(ignored);
        m_pause.reset();
    }

private:
    using Socket = asio::basic_stream_socket<Protocol, Executor>;

    void acceptNext()
    {
        m_acceptor.async_accept([self = shared_from_this()](error_code error, Socket socket) {
            self->accepted(error, socket);
        });
    }

    void accepted(error_code error, Socket &socket)
    {
        const std::scoped_lock lock(m_mutex);
        if (!m_acceptor.is_open())
            return;
        if (error) {
            // Most likely out of descriptors; trying again at once would spin.
            m_pause = m_loop.after(std::chrono::milliseconds(100), [self = shared_from_this()] {
                const std::scoped_lock lock(self->m_mutex);
                self->acceptNext();
            });
            return;
        }
        acceptNext();
        keepFromChildProcesses(socket.native_handle());
        std::ignore = socket.set_option(asio::ip::tcp::no_delay(true), error);
        m_onConnection(std::make_shared<DescriptorStream>(m_loop, socket.release(), std::nullopt));
    }

    EventLoop &m_loop;
    std::mutex m_mutex;
    asio::basic_socket_acceptor<Protocol, Executor> m_acceptor;
    Listener::OnConnection m_onConnection;
    EventLoop::Timer m_pause;
};

class SocketListener final : public Listener {
public:
    SocketListener(EventLoop &loop, const Protocol::endpoint &endpoint, OnConnection onConnection)
        : m_acceptor(std::make_shared<Acceptor>(loop, std::move(onConnection)))
    {
        const Protocol::endpoint bound = m_acceptor->listen(endpoint);
        // IPv6 has its port in the same place.
        if (bound.protocol().family() != AF_UNIX)
            m_port = ntohs(reinterpret_cast<const sockaddr_in *>(bound.data())->sin_port);
    }

    ~SocketListener() override { m_acceptor->close(); }

    int port() const override { return m_port; }

private:
    std::shared_ptr<Acceptor> m_acceptor;
    int m_port = 0;
};

} // namespace

Result<std::unique_ptr<Listener>> listenOnLoopback(EventLoop &loop, int port,
                                                   Listener::OnConnection onConnection)
{
    return listenOnTcp(loop, "127.0.0.1", port, std::move(onConnection));
}

Result<std::unique_ptr<Listener>> listenOnTcp(EventLoop &loop, const std::string &ip, int port,
                                              Listener::OnConnection onConnection)
{
    try {
        const asio::ip::tcp::endpoint endpoint(asio::ip::make_address(ip), port);
        return std::make_unique<SocketListener>(loop, endpoint, std::move(onConnection));
    } catch (const boost::system::system_error &error) {
        if (error.code() == boost::system::errc::address_not_available)
            return fail(Error::Code::Invalid, "{} is not an address of this computer.", ip);
        const bool isBusy = error.code() == asio::error::address_in_use;
        return fail(Error::Code::Unavailable, "Port {} {}. Choose another port{}.", port,
                    isBusy ? "is in use by another program"
                           : "cannot be opened: " + error.code().message(),
                    isBusy ? ", or stop that program" : "");
    }
}

Result<std::unique_ptr<Listener>> listenOnLocalSocket(EventLoop &loop, const QString &path,
                                                      Listener::OnConnection onConnection)
{
    QFile::remove(path);
    try {
        const LocalSocketAddress address(path);
        auto listener = std::make_unique<SocketListener>(
            loop, asio::local::stream_protocol::endpoint(address.name()), std::move(onConnection));
        QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner);
        return listener;
    } catch (const boost::system::system_error &error) {
        return fail(Error::Code::Unavailable, "The bridge's socket {} cannot be opened: {}.",
                    path.toStdString(), error.code().message());
    }
}

std::shared_ptr<ByteStream> streamOver(EventLoop &loop, Descriptor socket)
{
    return std::make_shared<DescriptorStream>(loop, socket.release(), std::nullopt);
}

std::shared_ptr<ByteStream> takeStandardStreams(EventLoop &loop)
{
    const int input = ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    const int output = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    return std::make_shared<DescriptorStream>(loop, input, output);
}

} // namespace countersign
