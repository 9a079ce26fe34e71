#include "mcp/database/data_source.h"

#include "mcp/base/text.h"
#include "mcp/database/ssh/ssh_tunnel.h"

namespace countersign {
namespace {

Result<std::unique_ptr<Session>> openThrough(SshTunnel &tunnel, const Dsn &dsn,
                                             SessionOptions options, const Limits &limits)
{
    for (bool isRepeat = false;; isRepeat = true) {
        const Result<int> port = tunnel.port(limits);
        RETURN_IF_FAILED(port);
        options.tunnelPort = *port;
        Result<std::unique_ptr<Session>> session = openSession(dsn, options, limits);
        if (session || session.error().code != Error::Code::Unavailable)
            return session;
        const SshTunnel::Trouble trouble = tunnel.trouble();
        if (trouble.hasDropped && !isRepeat)
            continue;
        if (!trouble.refusal.empty()) {
            return fail(
                Error::Code::Unavailable,
                "The SSH host is reached, but does not connect us to {}: {}. Check the "
                "database's host and port as seen from there, and that it allows forwarding.",
                dsn.summary(), trouble.refusal);
        }
        return session;
    }
}

SessionPool::Opener openerFor(const Dsn &dsn)
{
    // The pool owns the tunnel, so that it lasts as long as any leased session.
    const auto tunnel = dsn.ssh.destination.empty() ? nullptr : std::make_shared<SshTunnel>(dsn);
    return [dsn, tunnel](SessionOptions options, const Limits &limits) {
        Result<std::unique_ptr<Session>> session =
            tunnel ? openThrough(*tunnel, dsn, options, limits) : openSession(dsn, options, limits);
        if (!session)
            session.error().message = dsn.withoutSecrets(session.error().message);
        return session;
    };
}

} // namespace

DataSource::DataSource(Dsn dsn, size_t maxSessions)
    : m_dsn(std::move(dsn)), m_pool(std::make_shared<SessionPool>(maxSessions, openerFor(m_dsn)))
{
}

Result<SessionPool::Lease> DataSource::lease(sql::Effect purpose, const Limits &limits,
                                             const std::function<Result<>(Session &)> &firstStep,
                                             const std::string &role)
{
    if (equalsIgnoringCase(trimmed(role), "none") || contains(role, '\0')) {
        return fail(Error::Code::Refused,
                    "\"{}\" is no role: it would select the connection's own account. The "
                    "administrator should take it out of oauth.allowed_roles.",
                    role.c_str());
    }
    const SessionOptions kind{.purpose = purpose, .isForRoles = !role.empty()};
    for (bool isRepeat = false;; isRepeat = true) {
        if (limits.mustStop())
            return limits.stopReason();
        Result<SessionPool::Lease> lease = m_pool->lease(kind, limits);
        RETURN_IF_FAILED(lease);
        Result<> outcome = kind.isForRoles ? (*lease)->assumeRole(role, limits) : Result<>();
        if (outcome)
            outcome = firstStep(**lease);
        if (outcome)
            return lease;
        if (outcome.error().code != Error::Code::Disconnected || !lease->wasIdle() || isRepeat)
            return fail(outcome.error());
        m_pool->closeIdle();
    }
}

} // namespace countersign
