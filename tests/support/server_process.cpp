#include "tests/support/server_process.h"

#include "tests/support/testing.h"

#include <QDirIterator>
#include <QTcpServer>
#include <QTcpSocket>

#include <pwd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace countersign::testing {
namespace {

constexpr int patienceMilliseconds = 120'000;

struct Account {
    uid_t user = geteuid();
    gid_t group = getegid();
};

Account accountOf(RunAs user)
{
    if (user == RunAs::Ourselves || geteuid() != 0)
        return {};
    const passwd *nobody = getpwnam("nobody");
    if (!nobody)
        qFatal("There is no user \"nobody\" to run servers as");
    return {nobody->pw_uid, nobody->pw_gid};
}

void start(QProcess &process, const QString &program, const QStringList &arguments, RunAs user,
           int stopSignal)
{
    process.setChildProcessModifier([account = accountOf(user), stopSignal] {
        // The C library's own functions would wait for the parent's other threads.
        if (account.user != geteuid()
            && (syscall(SYS_setgroups, 0, nullptr) != 0 || syscall(SYS_setgid, account.group) != 0
                || syscall(SYS_setuid, account.user) != 0))
            _exit(126);
        // After the change of user, which clears it.
        prctl(PR_SET_PDEATHSIG, stopSignal);
    });
    process.setWorkingDirectory("/");
    process.start(program, arguments);
    if (!process.waitForStarted(patienceMilliseconds))
        qFatal("%s does not start: %s", qPrintable(program), qPrintable(process.errorString()));
}

} // namespace

int freePort()
{
    QTcpServer probe;
    if (!probe.listen(QHostAddress::LocalHost))
        qFatal("No free port: %s", qPrintable(probe.errorString()));
    return probe.serverPort();
}

void giveToServerUser(const QString &path)
{
    const Account account = accountOf(RunAs::ServerUser);
    QStringList paths{path};
    QDirIterator inside(path, QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot,
                        QDirIterator::Subdirectories);
    while (inside.hasNext())
        paths << inside.next();
    for (const QString &each : paths) {
        if (lchown(qPrintable(each), account.user, account.group) != 0)
            qFatal("%s cannot be given to the server's user", qPrintable(each));
    }
}

QByteArray runCommand(const QString &program, const QStringList &arguments, RunAs user)
{
    QProcess process;
    start(process, program, arguments, user, SIGKILL);
    process.closeWriteChannel();
    if (!process.waitForFinished(patienceMilliseconds)
        || process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0) {
        qFatal("%s failed: %s%s", qPrintable(program), process.readAllStandardOutput().constData(),
               process.readAllStandardError().constData());
    }
    return process.readAllStandardOutput();
}

ServerProcess::ServerProcess(const QString &program, const QStringList &arguments, QString logFile,
                             int stopSignal, RunAs user)
    : m_logFile(std::move(logFile)), m_stopSignal(stopSignal)
{
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.setStandardOutputFile(m_logFile, QIODevice::Append);
    start(m_process, program, arguments, user, stopSignal);
}

ServerProcess::~ServerProcess()
{
    if (m_process.state() == QProcess::NotRunning)
        return;
    kill(pid_t(m_process.processId()), m_stopSignal);
    m_process.waitForFinished(patienceMilliseconds);
}

void ServerProcess::waitUntil(const std::function<bool()> &isReady)
{
    const QDeadlineTimer deadline(patienceMilliseconds);
    while (!isReady()) {
        if (m_process.waitForFinished(20) || m_process.state() == QProcess::NotRunning
            || deadline.hasExpired()) {
            qFatal("%s did not get ready: %s", qPrintable(m_process.program()),
                   readFile(m_logFile).right(2000).constData());
        }
    }
}

void ServerProcess::waitUntilListening(int port)
{
    waitUntil([port] {
        QTcpSocket socket;
        socket.connectToHost(QHostAddress::LocalHost, port);
        return socket.waitForConnected();
    });
}

} // namespace countersign::testing
