#include "mcp/database/ssh/ssh_command.h"

#include "mcp/base/text.h"
#include "mcp/database/ssh/ssh_address.h"

namespace countersign {
namespace {

// As seen from the SSH host. In brackets, a colon is part of the name.
std::string farEnd(const Dsn &dsn)
{
    const auto address = dsn.options.find("hostaddr");
    const std::string &host = address == dsn.options.end() ? dsn.host : address->second;
    if (!host.starts_with('/'))
        return fmt::format("[{}]:{}", host.empty() ? "localhost" : host, dsn.effectivePort());
    if (dsn.dialect == sql::Dialect::PostgreSql)
        return fmt::format("[{}/.s.PGSQL.{}]", host, dsn.effectivePort());
    return fmt::format("[{}]", host);
}

std::string_view remedyFor(std::string_view output)
{
    const auto says = [output](std::string_view part) {
        return output.find(part) != std::string_view::npos;
    };
    if (says("IDENTIFICATION HAS CHANGED") || says("REVOKED HOST KEY")) {
        return "The host's key is not the one that you trusted. Ask its administrator why before "
               "you change your known_hosts.";
    }
    if (says("Host key verification failed")) {
        return "The host's key is not known yet. Connect once with ssh in a terminal, and check "
               "the fingerprint before you accept it.";
    }
    if (says("Permission denied") || says("Too many authentication failures")) {
        return "Check the user and ssh_key. Nothing can be typed in here, so add a key that has a "
               "passphrase to your agent with ssh-add.";
    }
    return "Check the SSH host and port, and that ssh reaches it from a terminal.";
}

} // namespace

Result<QStringList> sshArguments(const Dsn &dsn, int localPort)
{
    RETURN_IF_FAILED(checkSshRoute(dsn.ssh));
    const Result<SshAddress> destination = parseSshAddress(dsn.ssh.destination);
    QStringList arguments{"-N", "-T", "-a", "-x"};
    const auto add = [&arguments](const char *flag, const std::string &value) {
        if (!value.empty())
            arguments << flag << QString::fromStdString(value);
    };
    // These overrule the user's config. Its own forwardings may well be taken by another ssh, so
    // their failure is no reason to end; a shared or forked ssh would outlive us.
    for (const char *option :
         {"BatchMode=yes", "ControlMaster=no", "ControlPath=none", "ForkAfterAuthentication=no",
          "ClearAllForwardings=no", "ExitOnForwardFailure=no", "GatewayPorts=no", "LogLevel=INFO",
          "ConnectTimeout=20", "ServerAliveInterval=5", "ServerAliveCountMax=3",
          "PermitLocalCommand=yes"})
        add("-o", option);
    add("-o", fmt::format("LocalCommand=echo {}", trimmed(sshReadyLine)));
    add("-o", dsn.ssh.keyFile.empty() ? "" : "IdentitiesOnly=yes");
    add("-i", dsn.ssh.keyFile);
    add("-J", dsn.ssh.jumpHosts);
    add("-l", destination->user);
    add("-p", destination->port == 0 ? "" : std::to_string(destination->port));
    add("-L", fmt::format("127.0.0.1:{}:{}", localPort, farEnd(dsn)));
    add("--", destination->host);
    return arguments;
}

Error sshFailure(const SshRoute &route, std::string_view output)
{
    const QString said = QString::fromUtf8(QByteArrayView(output)).simplified().right(300);
    return {Error::Code::Unavailable,
            fmt::format("The SSH tunnel through {} failed. {} ssh said: {}", route.destination,
                        remedyFor(output), said.toStdString())};
}

} // namespace countersign
