#include "mcp/transport/local_socket_posix.h"

#include <QFileInfo>
#include <fmt/core.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace countersign {

LocalSocketAddress::LocalSocketAddress(const QString &path)
    : m_name(QFile::encodeName(path).toStdString())
{
    if (m_name.size() < sizeof sockaddr_un::sun_path)
        return;
    const QFileInfo file(path);
    m_folder =
        Descriptor(::open(QFile::encodeName(file.path()).constData(), O_DIRECTORY | O_CLOEXEC));
    m_name = fmt::format("/proc/self/fd/{}/{}", m_folder.get(), file.fileName().toStdString());
}

sockaddr_un LocalSocketAddress::address() const
{
    sockaddr_un address{.sun_family = AF_UNIX};
    m_name.copy(address.sun_path, sizeof address.sun_path - 1);
    return address;
}

Descriptor connectToLocalSocket(const QString &path)
{
    const LocalSocketAddress name(path);
    const sockaddr_un address = name.address();
    Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::connect(socket.get(), reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0)
        return Descriptor();
    return socket;
}

bool writeAll(int descriptor, std::string_view bytes)
{
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        pollfd writable{.fd = descriptor, .events = POLLOUT};
        if (written >= 0)
            bytes.remove_prefix(size_t(written));
        else if (errno == EAGAIN)
            ::poll(&writable, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

} // namespace countersign
