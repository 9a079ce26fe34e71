#include "mcp/transport/byte_stream.h"
#include "mcp/transport/local_socket_posix.h"

#include <QFile>

#include <mutex>
#include <netdb.h>
#include <netinet/tcp.h>

namespace countersign {
namespace {

void switchOn(const Descriptor &socket, int level, int option)
{
    const int on = 1;
    ::setsockopt(socket.get(), level, option, &on, sizeof on);
}

// Or the system's code for what went wrong.
tl::expected<Descriptor, int> listeningSocket(const sockaddr *address, socklen_t size)
{
    Descriptor socket(::socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!socket)
        return tl::unexpected(errno);
    switchOn(socket, SOL_SOCKET, SO_REUSEADDR);
    if (::bind(socket.get(), address, size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0)
        return tl::unexpected(errno);
    return socket;
}

class Acceptor : public std::enable_shared_from_this<Acceptor> {
public:
    Acceptor(EventLoop &loop, Descriptor socket, Listener::OnConnection onConnection)
        : m_loop(loop), m_socket(std::move(socket)), m_onConnection(std::move(onConnection))
    {
    }

    void acceptWaiting()
    {
        const std::scoped_lock lock(m_mutex);
        if (!m_socket)
            return;
        const Task again = [self = shared_from_this()] { self->acceptWaiting(); };
        Descriptor peer(::accept4(m_socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
        if (!peer && errno != EAGAIN) {
            // Most likely out of descriptors; trying again at once would spin.
            m_pause = m_loop.after(std::chrono::milliseconds(100), again);
            return;
        }
        m_loop.whenReady(m_socket.get(), EventLoop::Readiness::ToRead, again);
        if (peer) {
            switchOn(peer, IPPROTO_TCP, TCP_NODELAY);
            m_onConnection(streamOver(m_loop, std::move(peer)));
        }
    }

    void close()
    {
        const std::scoped_lock lock(m_mutex);
        m_loop.stopWaitingFor(m_socket.get());
        m_socket = Descriptor();
        m_pause.reset();
    }

private:
    EventLoop &m_loop;
    std::mutex m_mutex;
    Descriptor m_socket;
    Listener::OnConnection m_onConnection;
    EventLoop::Timer m_pause;
};

class SocketListener final : public Listener {
public:
    SocketListener(EventLoop &loop, Descriptor socket, OnConnection onConnection)
    {
        // IPv4 has its port in the same place.
        sockaddr_in6 bound{};
        socklen_t size = sizeof bound;
        ::getsockname(socket.get(), reinterpret_cast<sockaddr *>(&bound), &size);
        m_port = bound.sin6_family == AF_UNIX ? 0 : ntohs(bound.sin6_port);
        m_acceptor = std::make_shared<Acceptor>(loop, std::move(socket), std::move(onConnection));
        loop.post([acceptor = m_acceptor] { acceptor->acceptWaiting(); });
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
    const addrinfo numeric{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    addrinfo *found = nullptr;
    tl::expected<Descriptor, int> socket = tl::unexpected(EADDRNOTAVAIL);
    if (::getaddrinfo(ip.c_str(), std::to_string(port).c_str(), &numeric, &found) == 0) {
        socket = listeningSocket(found->ai_addr, found->ai_addrlen);
        ::freeaddrinfo(found);
    }
    if (socket)
        return std::make_unique<SocketListener>(loop, std::move(*socket), std::move(onConnection));
    if (socket.error() == EADDRNOTAVAIL)
        return fail(Error::Code::Invalid, "{} is not an address of this computer.", ip);
    const bool isBusy = socket.error() == EADDRINUSE;
    return fail(Error::Code::Unavailable, "Port {} {}. Choose another port{}.", port,
                isBusy ? "is in use by another program"
                       : "cannot be opened: " + std::system_category().message(socket.error()),
                isBusy ? ", or stop that program" : "");
}

Result<std::unique_ptr<Listener>> listenOnLocalSocket(EventLoop &loop, const QString &path,
                                                      Listener::OnConnection onConnection)
{
    QFile::remove(path);
    const LocalSocketAddress name(path);
    const sockaddr_un address = name.address();
    auto socket = listeningSocket(reinterpret_cast<const sockaddr *>(&address), sizeof address);
    if (!socket) {
        return fail(Error::Code::Unavailable, "The bridge's socket {} cannot be opened: {}.",
                    path.toStdString(), std::system_category().message(socket.error()));
    }
    QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner);
    return std::make_unique<SocketListener>(loop, std::move(*socket), std::move(onConnection));
}

} // namespace countersign
