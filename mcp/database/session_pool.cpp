#include "mcp/database/session_pool.h"

#include <algorithm>

namespace countersign {

SessionPool::Lease::Lease(std::shared_ptr<SessionPool> pool, const SessionOptions &kind)
    : m_pool(std::move(pool)), m_kind(kind)
{
}

SessionPool::Lease::~Lease()
{
    if (!m_pool)
        return;
    if (m_session && m_kind.purpose == sql::Effect::Write)
        m_session->rollback();
    if (m_session && m_kind.isForRoles)
        m_session->dropRole();
    m_pool->giveBack(std::move(m_session), m_kind);
}

SessionPool::SessionPool(size_t capacity, Opener open)
    : m_capacity(capacity), m_open(std::move(open))
{
}

Result<SessionPool::Lease> SessionPool::lease(const SessionOptions &kind, const Limits &limits)
{
    std::unique_lock lock(m_mutex);
    if (!m_freed.wait_until(lock, limits.cancellation, limits.deadline(),
                            [this] { return m_leased < m_capacity; })) {
        if (limits.cancellation.stop_requested())
            return limits.stopReason();
        return fail(
            Error::Code::TimedOut,
            "All {} database connections (max_connections) stayed busy for {} s. Try again.",
            m_capacity, limits.timeout.count());
    }
    ++m_leased;
    Lease lease(shared_from_this(), kind);
    std::unique_ptr<Session> evicted;
    // The one used last has the warmest caches.
    if (const auto match = std::ranges::find(m_idle.rbegin(), m_idle.rend(), kind, &Idle::kind);
        match != m_idle.rend()) {
        lease.m_session = std::move(match->session);
        m_idle.erase(std::prev(match.base()));
    } else if (m_leased + m_idle.size() > m_capacity) {
        evicted = std::move(m_idle.front().session);
        m_idle.erase(m_idle.begin());
    }
    lock.unlock();

    evicted.reset();
    lease.m_wasIdle = lease.m_session && lease.m_session->isReusable();
    if (!lease.m_wasIdle) {
        lease.m_session.reset();
        Result<std::unique_ptr<Session>> opened = m_open(kind, limits);
        RETURN_IF_FAILED(opened);
        lease.m_session = std::move(*opened);
    }
    return lease;
}

void SessionPool::closeIdle()
{
    std::vector<Idle> closing;
    const std::scoped_lock lock(m_mutex);
    closing.swap(m_idle);
}

void SessionPool::giveBack(std::unique_ptr<Session> session, const SessionOptions &kind)
{
    if (session && !session->isReusable())
        session.reset();
    {
        const std::scoped_lock lock(m_mutex);
        if (session)
            m_idle.push_back({std::move(session), kind});
        --m_leased;
    }
    m_freed.notify_one();
}

} // namespace countersign
