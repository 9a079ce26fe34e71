#pragma once

#include "mcp/oauth/discovery.h"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

namespace countersign {

// One issuer's keys, fetched when first needed and kept up to date. Safe to use from any thread.
class KeyCache {
public:
    using Keys = std::shared_ptr<const SigningKeys>; // The same pointer while they stay the same.
    using Duration = std::chrono::milliseconds;

    struct Times {
        Duration fresh = std::chrono::minutes(10); // Then they are fetched again, and nobody waits.
        Duration stale = std::chrono::hours(1);    // Then callers wait for that, once.
        Duration usable = std::chrono::hours(24);  // While the provider is down.
        Duration betweenFetches = std::chrono::seconds(10);
        Duration patience = providerPatience;
    };

    KeyCache(std::string issuer, Times times);

    [[nodiscard]] const std::string &issuer() const { return m_issuer; }
    [[nodiscard]] Result<Keys> current();
    // For a token that the current keys did not sign: the provider may have a new one.
    [[nodiscard]] Result<Keys> renewed();

private:
    using Clock = std::chrono::steady_clock;

    void fetchIfAllowed();
    void fetch(const std::stop_token &stop);
    [[nodiscard]] Result<> awaitFetch(std::unique_lock<std::mutex> &lock);
    [[nodiscard]] bool areYoungerThan(Duration age) const;

    const std::string m_issuer;
    const Times m_times;
    std::mutex m_mutex;
    std::condition_variable m_fetched;
    Keys m_keys;
    // On the wall clock, which also runs while the computer sleeps.
    std::chrono::system_clock::time_point m_keysFetchedAt;
    Clock::time_point m_nextFetchAllowedAt;
    Result<> m_lastFetch;
    bool m_isFetching = false;
    int m_waiting = 0;
    std::jthread m_fetcher; // Last, so that it ends first.
};

} // namespace countersign
