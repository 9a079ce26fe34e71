#include "tests/support/ssh_server.h"

#include "tests/support/testing.h"

#include <QDir>
#include <QStandardPaths>

#include <pwd.h>
#include <unistd.h>

namespace countersign::testing {
namespace {

// sshd lets in no user but its own, and as root it needs a folder of the system's.
std::string serverUser()
{
    return geteuid() == 0 ? "nobody" : getpwuid(geteuid())->pw_name;
}

} // namespace

SshServer::SshServer()
{
    for (const char *name : {"host key", "key", "other key"})
        runCommand("ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-f", file(name)},
                   RunAs::Ourselves);
    writeFile(
        file("sshd_config"),
        QString(
            "ListenAddress 127.0.0.1:%1\nHostKey \"%2/host key\"\nAuthorizedKeysFile %2/key.pub\n"
            "PidFile none\nStrictModes no\nUsePAM yes\nPasswordAuthentication no\n"
            "KbdInteractiveAuthentication no\nMaxSessions 0\n")
            .arg(m_port)
            .arg(m_folder.path())
            .toUtf8());
    giveToServerUser(m_folder.path());
    writeClientFiles();
    trustHostKey();
    qputenv("PATH", m_folder.path().toUtf8() + ':' + m_path);
    m_process.emplace("/usr/sbin/sshd", QStringList{"-D", "-e", "-f", file("sshd_config")},
                      file("log"));
    m_process->waitUntilListening(m_port);
}

SshServer::~SshServer()
{
    qputenv("PATH", m_path);
}

void SshServer::writeClientFiles() const
{
    writeFile(
        file("config"),
        QString(
            "Host gate\nHostName 127.0.0.1\nPort %1\nUser %2\nIdentityFile %3/key\n"
            // Settings of a person's own that must not get in the way.
            "ControlMaster auto\nControlPath %3/shared\nLocalForward 127.0.0.1:%1 127.0.0.1:%1\n"
            "Host *\nIdentityFile %3/none\nIdentityAgent %3/agent\nUpdateHostKeys no\n"
            "UserKnownHostsFile %3/known_hosts\nGlobalKnownHostsFile /dev/null\n")
            .arg(m_port)
            .arg(qt(serverUser()), m_folder.path())
            .toUtf8());
    writeFile(file("clients"), "");
    writeFile(file("ssh"),
              QString("#!/bin/sh\necho $$ >>'%1'\nexec '%2' -F '%3' \"$@\"\n")
                  .arg(file("clients"), QStandardPaths::findExecutable("ssh"), file("config"))
                  .toUtf8());
    QFile::setPermissions(file("ssh"), QFile::ReadOwner | QFile::ExeOwner);
}

std::string SshServer::address() const
{
    return fmt::format("{}@127.0.0.1:{}", serverUser(), m_port);
}

void SshServer::trustHostKey(const QString &keyName) const
{
    writeFile(file("known_hosts"),
              "[127.0.0.1]:" + QByteArray::number(m_port) + ' ' + readFile(file(keyName + ".pub")));
}

QList<pid_t> SshServer::runningClients() const
{
    QList<pid_t> running;
    for (const QByteArray &id : readFile(file("clients")).split('\n')) {
        QFile arguments("/proc/" + id + "/cmdline");
        if (!id.isEmpty() && arguments.open(QFile::ReadOnly)
            && arguments.readAll().contains(m_folder.path().toUtf8()))
            running << id.toInt();
    }
    return running;
}

} // namespace countersign::testing
