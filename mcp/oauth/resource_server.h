#pragma once

#include "mcp/access/caller.h"
#include "mcp/oauth/key_cache.h"
#include "mcp/settings/settings.h"

#include <span>
#include <unordered_map>

namespace countersign {

// Turns a provider's access tokens into callers, under settings that do not change. Safe to use
// from any thread.
class ResourceServer {
public:
    // `settings` must have OAuth on, and `keys` be its issuer's.
    ResourceServer(const Settings &settings, std::shared_ptr<KeyCache> keys);

    [[nodiscard]] const std::shared_ptr<KeyCache> &keys() const { return m_keys; }

    // May wait for the provider. Fails with Unavailable if the token could not be judged.
    [[nodiscard]] Result<std::shared_ptr<const Caller>> verify(std::string_view token) const;
    // With the connections of now; null if these settings would not let it in. A token's expiry
    // does not count here: what it started while it was valid may finish.
    [[nodiscard]] std::shared_ptr<const Caller>
    refresh(const std::shared_ptr<const Caller> &caller) const;

    // The protected resource metadata (RFC 9728); nothing if `path` is not where it lives.
    [[nodiscard]] std::optional<std::string> metadataAt(std::string_view path) const;
    // For WWW-Authenticate. With no `scopes`, it names those to ask for at first.
    [[nodiscard]] std::string challenge(std::string_view error,
                                        std::span<const std::string> scopes = {}) const;

private:
    struct Verified {
        std::shared_ptr<const Caller> caller;
        Instant refusedFrom;
        KeyCache::Keys keys;
    };

    [[nodiscard]] Result<Verified> verifyAfresh(std::string_view text) const;
    [[nodiscard]] std::optional<Verified> recall(const std::string &tokenSha256) const;
    void remember(const std::string &tokenSha256, const Verified &verified) const;

    const OAuthSettings m_oauth;
    const std::string m_realm;
    const std::vector<std::string> m_connections;
    const std::vector<std::string> m_firstScopes;
    const std::shared_ptr<KeyCache> m_keys;
    mutable std::mutex m_mutex;
    mutable std::unordered_map<std::string, Verified> m_verified;
};

} // namespace countersign
