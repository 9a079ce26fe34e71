#include "mcp/doctor/checks.h"
#include "mcp/doctor/port_owner.h"
#include "mcp/transport/byte_stream.h"

#include <QFileInfo>

namespace countersign {

using Level = Finding::Level;

Finding checkKeychain(KeychainState state, bool isNeeded)
{
    const Level level = isNeeded ? Level::Failure : Level::Warning;
    switch (state) {
    case KeychainState::Available:
        return {Level::Sound, "Keychain", "Available and unlocked."};
    case KeychainState::Locked:
        return {level, "Keychain", "Locked: no DSN can be read or stored.",
                "Unlock it in your desktop's password manager, or when Countersign asks."};
    case KeychainState::Absent:
        return {level, "Keychain", "There is none: the app holds a DSN for one run only.",
                "Start a Secret Service, such as GNOME Keyring, or use dsn_env."};
    case KeychainState::Unknown:
        break;
    }
    return {Level::Failure, "Keychain",
            "It does not answer, so the app serves only what you confirm in its window.",
            "Look for a password prompt that is still open, or log out and in again."};
}

Finding checkPort(const Home &home, int port)
{
    if (port == 0)
        return {Level::Sound, "Port", "Any free port is taken at each start."};
    const std::optional<qint64> server = home.lastClaimant();
    if (server && listensOnPort(*server, port)) {
        return {
            Level::Sound, "Port",
            fmt::format("{} is served by this home's Countersign (process {}).", port, *server)};
    }
    EventLoop loop;
    const auto listener = listenOnLoopback(loop, port, [](const auto &stream) { stream->close(); });
    loop.stop();
    if (!listener)
        return {Level::Failure, "Port", listener.error().message};
    return {Level::Sound, "Port", fmt::format("{} is free.", port)};
}

Finding checkHome(const Home &home)
{
    const QFile::Permissions othersWrite = QFile::WriteGroup | QFile::WriteOther;
    const QFile::Permissions othersEnter = QFile::ExeGroup | QFile::ExeOther;
    const std::string path = home.path().toStdString();
    const QFileInfo folder(home.path());
    if (!folder.isWritable()) {
        return {Level::Failure, "Home", path + " cannot be written to.",
                "Choose a folder of your own with --home."};
    }
    if (folder.permissions().testAnyFlags(othersWrite | othersEnter)) {
        return {Level::Failure, "Home", path + " is open to other users.",
                "Make it private with chmod 700."};
    }
    // The folder shields what is in it, but not what a link leads to.
    const QFileInfo settings(home.settingsFile());
    if (settings.isSymLink() && settings.permissions().testAnyFlags(othersWrite)) {
        return {Level::Warning, "Home",
                fmt::format("settings.json links to {}, which other users can change.",
                            settings.symLinkTarget().toStdString()),
                "Make that file private with chmod 600."};
    }
    return {Level::Sound, "Home", path + " is private."};
}

} // namespace countersign
