#include "mcp/database/data_source.h"

#include "mcp/database/engine.h"

namespace countersign {
namespace {

SessionPool::Opener openerFor(const Dsn &dsn)
{
    return [dsn](sql::Effect purpose, const Limits &limits) {
        Result<std::unique_ptr<Session>> session = openSession(dsn, {.purpose = purpose}, limits);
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
                                             const std::function<Result<>(Session &)> &firstStep)
{
    for (bool isRepeat = false;; isRepeat = true) {
        if (limits.mustStop())
            return limits.stopReason();
        Result<SessionPool::Lease> lease = m_pool->lease(purpose, limits);
        RETURN_IF_FAILED(lease);
        const Result<> outcome = firstStep(**lease);
        if (outcome)
            return lease;
        if (outcome.error().code != Error::Code::Disconnected || !lease->wasIdle() || isRepeat)
            return fail(outcome.error());
        m_pool->closeIdle();
    }
}

} // namespace countersign
