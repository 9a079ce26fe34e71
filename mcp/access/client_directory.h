#pragma once

#include "mcp/access/caller.h"
#include "mcp/base/result.h"
#include "mcp/base/snapshot.h"
#include "mcp/settings/settings.h"

#include <atomic>
#include <functional>

namespace countersign {

inline constexpr std::string_view unknownTokenMessage =
    "Countersign does not know this token, or it has expired. Create one on its Clients page; a "
    "client that was added to settings.json may be waiting for confirmation there.";

[[nodiscard]] std::string newToken();
// The hash of the token that `client` signs in with now; empty if its variable is not set.
[[nodiscard]] std::string currentTokenSha256(const ClientSettings &client);

// Turns tokens into callers. Safe to use from any thread.
class ClientDirectory {
public:
    // `onSeen` is told of a client's first call, and then of one each minute at most.
    explicit ClientDirectory(std::function<void()> onSeen = {});

    void apply(const Settings &settings);

    // Takes only the tokens of clients in the settings, and never waits. Null for any other.
    [[nodiscard]] std::shared_ptr<const Caller> authenticate(std::string_view token) const;

    // The same caller with the rights that it has now; null if it has been revoked or has expired.
    [[nodiscard]] std::shared_ptr<const Caller>
    refresh(const std::shared_ptr<const Caller> &caller) const;
    // Nothing if it has not called since the server started.
    [[nodiscard]] std::optional<Instant> lastSeen(std::string_view name) const;

private:
    struct Client {
        std::shared_ptr<const Caller> caller;
        std::optional<Instant> expiry;
        std::shared_ptr<std::atomic<Instant>> lastSeen;
    };
    struct Known {
        std::vector<Client> clients;
    };

    void noteCall(const Client &client, Instant now) const;

    std::function<void()> m_onSeen;
    Snapshot<Known> m_known;
};

} // namespace countersign
