#pragma once

#include "tests/support/server_process.h"

#include <QTemporaryDir>

namespace countersign::testing {

// An sshd of our own on 127.0.0.1. While it lives, `ssh` on the PATH reads only this server's
// config and known hosts, never the user's. The config's host "gate" is this server, with the right
// key.
class SshServer {
public:
    SshServer();
    ~SshServer();

    [[nodiscard]] int port() const { return m_port; }
    // user@127.0.0.1:port
    [[nodiscard]] std::string address() const;
    // "key" is authorised, and "other key" is not. Also "known_hosts" and "agent", a socket's
    // place.
    [[nodiscard]] QString file(const QString &name) const { return m_folder.filePath(name); }
    void trustHostKey(const QString &keyName = "host key") const;
    // Every ssh that has been started and still runs.
    [[nodiscard]] QList<pid_t> runningClients() const;

private:
    void writeClientFiles() const;

    QTemporaryDir m_folder;
    int m_port = freePort();
    QByteArray m_path = qgetenv("PATH");
    std::optional<ServerProcess> m_process;
};

} // namespace countersign::testing
