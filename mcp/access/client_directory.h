#pragma once

#include "mcp/access/caller.h"
#include "mcp/base/snapshot.h"
#include "mcp/settings/settings.h"

#include <atomic>
#include <functional>

namespace countersign {

inline constexpr std::string_view unknownTokenMessage =
    "Countersign does not know this token. Create one on its Start page; a client that was added "
    "to settings.json may be waiting for confirmation there.";

[[nodiscard]] std::string newToken();
// The hash of the token that `client` signs in with now; empty if its variable is not set.
[[nodiscard]] std::string currentTokenSha256(const ClientSettings &client);

// Turns tokens into callers. Safe to use from any thread.
class ClientDirectory {
public:
    explicit ClientDirectory(std::function<void()> onFirstSeen = {});

    void apply(const Settings &settings);

    // Null for a token that is not known.
    [[nodiscard]] std::shared_ptr<const Caller> authenticate(std::string_view token) const;
    // The same caller with the rights that it has now; null if it has been revoked.
    [[nodiscard]] std::shared_ptr<const Caller>
    refresh(const std::shared_ptr<const Caller> &caller) const;
    // Whether it has called since the server started.
    [[nodiscard]] bool wasSeen(std::string_view name) const;

private:
    struct Client {
        std::shared_ptr<const Caller> caller;
        std::shared_ptr<std::atomic<bool>> wasSeen;
    };

    std::function<void()> m_onFirstSeen;
    Snapshot<std::vector<Client>> m_clients;
};

} // namespace countersign
