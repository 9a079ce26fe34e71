#include "mcp/database/ssh/ssh_tunnel.h"

#include "mcp/base/text.h"
#include "mcp/database/ssh/ssh_command.h"
#include "mcp/database/ssh/ssh_process.h"

#include <QScopeGuard>

#include <cstring>
#include <netinet/in.h>
#include <unistd.h>

namespace countersign {
namespace {

using namespace std::chrono_literals;
using State = SshProcess::State;

constexpr size_t npos = std::string::npos;

Result<int> unusedPort()
{
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const auto closeProbe = qScopeGuard([probe] { close(probe); });
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto *generic = reinterpret_cast<sockaddr *>(&address);
    socklen_t size = sizeof address;
    if (bind(probe, generic, size) != 0 || getsockname(probe, generic, &size) != 0)
        return fail(Error::Code::Unavailable, "No local port is free for the SSH tunnel: {}.",
                    strerror(errno));
    return ntohs(address.sin_port);
}

std::string refusalIn(const State &state)
{
    constexpr std::string_view marker = "open failed: ";
    const size_t found = state.output.rfind(marker);
    if (found == npos)
        return {};
    return std::string(
        trimmed(split(std::string_view(state.output).substr(found + marker.size()), '\n').front()));
}

} // namespace

struct SshTunnel::Run {
    Run(int port, const QStringList &arguments) : port(port), process(arguments) {}

    const int port;
    SshProcess process;
    std::atomic<bool> isListening = false;
    std::atomic<bool> lostItsPort = false;
};

Result<std::shared_ptr<SshTunnel::Run>> SshTunnel::liveRun()
{
    const std::scoped_lock lock(m_mutex);
    if (m_run && !m_run->lostItsPort
        && !m_run->process.waitUntil([](const State &) { return true; }, {}).hasEnded)
        return m_run;
    const Result<int> port = unusedPort();
    RETURN_IF_FAILED(port);
    const Result<QStringList> arguments = sshArguments(m_dsn, *port);
    RETURN_IF_FAILED(arguments);
    m_run = std::make_shared<Run>(*port, *arguments);
    return m_run;
}

Result<int> SshTunnel::port(const Limits &limits)
{
    const Result<std::shared_ptr<Run>> live = liveRun();
    RETURN_IF_FAILED(live);
    Run &run = **live;
    const auto isReady = [&run](const State &state) {
        return run.isListening || state.output.find(sshReadyLine) != npos;
    };
    const State state = run.process.waitUntil(isReady, limits);
    if (state.hasEnded)
        return fail(sshFailure(m_dsn.ssh, state.output));
    if (limits.cancellation.stop_requested())
        return limits.stopReason();
    if (!isReady(state)) {
        return fail(Error::Code::Unavailable,
                    "The SSH host {} did not let us in within {} s. Check that ssh reaches it from "
                    "a terminal.",
                    m_dsn.ssh.destination, limits.timeout.count());
    }
    // Whatever took the port must not be sent the password.
    if (state.output.find(fmt::format("cannot listen to port: {}", run.port)) != npos) {
        run.lostItsPort = true;
        return fail(Error::Code::Unavailable,
                    "Another program took the SSH tunnel's local port. Try again.");
    }
    run.isListening = true;
    return run.port;
}

SshTunnel::Trouble SshTunnel::trouble()
{
    std::unique_lock lock(m_mutex);
    const std::shared_ptr<Run> run = m_run;
    lock.unlock();
    // Another call has found it gone, and started the next.
    if (!run || !run->isListening)
        return {.hasDropped = true};
    const Limits moment{.timeout = 0s, .start = Limits::Clock::now() + 300ms};
    const State state =
        run->process.waitUntil([](const State &now) { return !refusalIn(now).empty(); }, moment);
    run->process.forgetOutput();
    return {state.hasEnded, refusalIn(state)};
}

} // namespace countersign
