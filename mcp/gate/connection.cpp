#include "mcp/gate/connection.h"

#include "mcp/settings/dsn_source.h"

namespace countersign {

using Reach = ConnectionState::Reach;

Result<std::string> databaseRoleOf(const Caller &caller)
{
    if (!caller.isImpersonated)
        return std::string();
    if (caller.user && !caller.user->empty())
        return *caller.user;
    return fail(Error::Code::Refused,
                "Statements run as your own database role, and your sign-in does not name exactly "
                "one that is allowed. Ask the administrator to give you one of "
                "oauth.allowed_roles, in the claim oauth.role_claim; then sign in again.");
}

Connection::Connection(ConnectionSettings settings, KeychainLookup lookup,
                       std::function<void()> onStateChanged)
    : m_settings(std::move(settings)),
      m_lookup(std::move(lookup)),
      m_onStateChanged(std::move(onStateChanged))
{
}

Limits Connection::limits(std::stop_token cancellation) const
{
    // One row past the cap shows that the result was cut.
    return {std::move(cancellation), std::chrono::seconds(m_settings.queryTimeoutSeconds),
            size_t(m_settings.maxRows) + 1};
}

ConnectionState Connection::state() const
{
    const std::scoped_lock lock(m_mutex);
    return m_state;
}

Result<std::shared_ptr<DataSource>> Connection::source(const Limits &limits)
{
    std::unique_lock lock(m_mutex);
    if (m_source)
        return m_source;
    lock.unlock();
    const Result<std::string> text = m_settings.isInKeychain() ? m_lookup(m_settings.name, limits)
                                                               : dsnTextOutsideKeychain(m_settings);
    Result<Dsn> dsn = text.and_then(parseDsn);
    if (!dsn) {
        if (dsn.error().code != Error::Code::Cancelled)
            note(Reach::Failing, dsn.error().message);
        return fail(dsn.error());
    }
    lock.lock();
    if (!m_source) {
        m_dsnText = *text;
        m_state.dialect = dsn->dialect;
        m_state.summary = dsn->summary();
        m_source = std::make_shared<DataSource>(std::move(*dsn), m_settings.maxConnections);
    }
    return m_source;
}

Result<SessionPool::Lease> Connection::lease(const Caller &caller, sql::Effect purpose,
                                             const Limits &limits,
                                             const std::function<Result<>(Session &)> &firstStep)
{
    const Result<std::string> role = databaseRoleOf(caller);
    RETURN_IF_FAILED(role);
    const auto dataSource = source(limits);
    RETURN_IF_FAILED(dataSource);
    bool wasOpened = false;
    const auto step = [&](Session &session) {
        wasOpened = true;
        return firstStep(session);
    };
    Result<SessionPool::Lease> lease = (*dataSource)->lease(purpose, limits, step, *role);
    const Error::Code code = lease ? Error::Code::Database : lease.error().code;
    // One user's role being refused says nothing of the connection.
    if (code == Error::Code::Unavailable || code == Error::Code::Disconnected
        || (!wasOpened && role->empty() && code == Error::Code::Refused))
        note(Reach::Failing, lease.error().message);
    else if (wasOpened)
        note(Reach::Reachable);
    return lease;
}

std::string Connection::dsnText() const
{
    const std::scoped_lock lock(m_mutex);
    return m_dsnText;
}

void Connection::note(Reach reach, std::string_view problem)
{
    {
        const std::scoped_lock lock(m_mutex);
        if (m_state.reach == reach && m_state.problem == problem)
            return;
        m_state.reach = reach;
        m_state.problem = problem;
    }
    if (m_onStateChanged)
        m_onStateChanged();
}

} // namespace countersign
