#include "mcp/doctor/port_owner.h"

#include <QFile>
#include <fmt/core.h>

#include <filesystem>
#include <set>

namespace countersign {
namespace {

// As a descriptor's link in /proc names them.
std::set<std::string> socketsListeningOn(int port)
{
    constexpr qsizetype addressColumn = 1;
    constexpr qsizetype stateColumn = 3;
    constexpr qsizetype inodeColumn = 9;
    const std::string suffix = fmt::format(":{:04X}", port);
    std::set<std::string> sockets;
    QFile table("/proc/net/tcp");
    if (!table.open(QFile::ReadOnly))
        return sockets;
    for (const QByteArray &line : table.readAll().split('\n')) {
        const QByteArrayList columns = line.simplified().split(' ');
        const bool isListening = columns.value(stateColumn) == "0A";
        if (isListening && columns.value(addressColumn).endsWith(suffix.c_str()))
            sockets.insert("socket:[" + columns.value(inodeColumn).toStdString() + "]");
    }
    return sockets;
}

} // namespace

bool listensOnPort(long long process, int port)
{
    namespace fs = std::filesystem;
    const std::set<std::string> sockets = socketsListeningOn(port);
    std::error_code ignored;
    for (fs::directory_iterator descriptor(fmt::format("/proc/{}/fd", process), ignored);
         descriptor != fs::directory_iterator(); descriptor.increment(ignored)) {
        if (sockets.contains(fs::read_symlink(*descriptor, ignored).string()))
            return true;
    }
    return false;
}

} // namespace countersign
