#include "mcp/oauth/key_cache.h"

namespace countersign {
namespace {

// Each holds a thread, and none has shown a valid token yet.
constexpr int maxWaitingForKeys = 64;

} // namespace

KeyCache::KeyCache(std::string issuer, Times times) : m_issuer(std::move(issuer)), m_times(times) {}

Result<KeyCache::Keys> KeyCache::current()
{
    std::unique_lock lock(m_mutex);
    if (areYoungerThan(m_times.fresh))
        return m_keys;
    fetchIfAllowed();
    if (areYoungerThan(m_lastFetch ? m_times.stale : m_times.usable))
        return m_keys;
    const Result<> fetched = awaitFetch(lock);
    if (!fetched && !areYoungerThan(m_times.usable))
        return fail(fetched.error());
    return m_keys;
}

Result<KeyCache::Keys> KeyCache::renewed()
{
    std::unique_lock lock(m_mutex);
    fetchIfAllowed();
    RETURN_IF_FAILED(awaitFetch(lock));
    return m_keys;
}

void KeyCache::fetchIfAllowed()
{
    if (m_isFetching || Clock::now() < m_nextFetchAllowedAt)
        return;
    m_isFetching = true;
    m_fetcher = std::jthread([this](const std::stop_token &stop) { fetch(stop); });
}

void KeyCache::fetch(const std::stop_token &stop)
{
    Result<SigningKeys> keys = fetchSigningKeys(m_issuer, m_times.patience, stop);
    const std::scoped_lock lock(m_mutex);
    m_lastFetch = keys ? Result<>() : fail(Error::Code::Unavailable, "{}", keys.error().message);
    if (keys) {
        m_keysFetchedAt = std::chrono::system_clock::now();
        if (!m_keys || *m_keys != *keys)
            m_keys = std::make_shared<const SigningKeys>(std::move(*keys));
    }
    m_nextFetchAllowedAt = Clock::now() + m_times.betweenFetches;
    m_isFetching = false;
    m_fetched.notify_all();
}

Result<> KeyCache::awaitFetch(std::unique_lock<std::mutex> &lock)
{
    if (m_isFetching && m_waiting >= maxWaitingForKeys)
        return fail(Error::Code::Unavailable, "The OAuth provider has not sent its keys yet.");
    ++m_waiting;
    // For this fetch, even if the next has begun by the time that we wake.
    m_fetched.wait(lock, [this, before = m_nextFetchAllowedAt] {
        return !m_isFetching || m_nextFetchAllowedAt != before;
    });
    --m_waiting;
    return m_lastFetch;
}

bool KeyCache::areYoungerThan(Duration age) const
{
    return m_keys && std::chrono::abs(std::chrono::system_clock::now() - m_keysFetchedAt) < age;
}

} // namespace countersign
