#include "mcp/database/ssh/ssh_process.h"

#include <QProcess>

#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

namespace countersign {
namespace {

constexpr size_t outputBytesKept = 16384;

void prepare(QProcess &process)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    // The ssh for a jump host does not inherit BatchMode. With this and no terminal, it cannot ask.
    environment.insert("SSH_ASKPASS_REQUIRE", "never");
    // ssh runs its local commands with it, and a service account's shell runs nothing.
    environment.insert("SHELL", "/bin/sh");
    process.setProcessEnvironment(environment);
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setStandardInputFile(QProcess::nullDevice());
    process.setChildProcessModifier([parent = getpid()] {
        if (setsid() < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
            _exit(1);
    });
}

} // namespace

// The kernel ends the child with the thread that started it, so that thread does nothing else.
SshProcess::SshProcess(const QStringList &arguments)
    : m_parent([this, arguments] { run(arguments); })
{
}

SshProcess::~SshProcess()
{
    {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [this] { return m_id.has_value(); });
        // Its whole group, which holds the ssh of each jump host.
        if (*m_id > 0 && !m_state.hasEnded)
            kill(-pid_t(*m_id), SIGKILL);
    }
    m_parent.join();
}

SshProcess::State SshProcess::waitUntil(const std::function<bool(const State &)> &isDone,
                                        const Limits &limits)
{
    std::unique_lock lock(m_mutex);
    m_changed.wait_until(lock, limits.cancellation, limits.deadline(),
                         [&] { return m_state.hasEnded || isDone(m_state); });
    return m_state;
}

void SshProcess::forgetOutput()
{
    const std::scoped_lock lock(m_mutex);
    m_state.output.clear();
}

void SshProcess::run(const QStringList &arguments)
{
    QProcess process;
    prepare(process);
    process.start("ssh", arguments);
    const bool hasStarted = process.waitForStarted(-1);
    {
        const std::scoped_lock lock(m_mutex);
        m_id = process.processId();
    }
    note(hasStarted ? "" : "The program ssh cannot be started. Install openssh-client.",
         !hasStarted);
    if (!hasStarted)
        return;
    while (process.waitForReadyRead(-1))
        note(process.readAll(), process.state() == QProcess::NotRunning);
    process.waitForFinished(-1);
    note(process.readAll(), true);
}

void SshProcess::note(const QByteArray &output, bool hasEnded)
{
    const std::scoped_lock lock(m_mutex);
    std::string &kept = m_state.output.append(output.toStdString());
    kept.erase(0, kept.size() - std::min(kept.size(), outputBytesKept));
    m_state.hasEnded = hasEnded;
    m_changed.notify_all();
}

} // namespace countersign
