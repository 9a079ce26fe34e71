#pragma once

#include "mcp/access/caller.h"
#include "mcp/base/result.h"
#include "mcp/base/snapshot.h"
#include "mcp/settings/settings.h"

#include <atomic>
#include <functional>

namespace countersign {

class ResourceServer;

inline constexpr std::string_view unknownTokenMessage =
    "Countersign does not know this token, or it has expired. Create one on its Clients page. Its "
    "window may also be waiting for the keychain, or for a new client to be confirmed.";

[[nodiscard]] std::string newToken();
// The hash of the token that `client` signs in with now; empty if its variable is not set.
[[nodiscard]] std::string currentTokenSha256(const ClientSettings &client);

// How to turn an HTTP request away.
struct Rejection {
    int status;
    std::string message;
    std::string challenge; // For WWW-Authenticate; empty if signing in again would not help.
};

using Admission = tl::expected<std::shared_ptr<const Caller>, Rejection>;

// Turns tokens into callers. Safe to use from any thread.
class ClientDirectory {
public:
    // `onSeen` is told of a client's first call, and then of one each minute at most.
    explicit ClientDirectory(std::function<void()> onSeen = {});

    void apply(const Settings &settings);

    // Takes only the tokens of clients in the settings, and never waits. Null for any other.
    [[nodiscard]] std::shared_ptr<const Caller> authenticate(std::string_view token) const;
    // For HTTP: those, and OAuth's, for which it may wait for the provider. Empty: none was sent.
    [[nodiscard]] Admission admit(std::string_view token) const;
    // A 403 that has an OAuth caller ask its user for `scope`. Nothing if it has that scope, or did
    // not sign in through OAuth.
    [[nodiscard]] std::optional<Rejection> demandScope(const Caller &caller,
                                                       std::string_view scope) const;
    // The JSON that a GET of `path` gets, with no token; nothing if OAuth has no document there.
    [[nodiscard]] std::optional<std::string> resourceMetadataAt(std::string_view path) const;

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
        std::shared_ptr<const ResourceServer> oauth;
    };

    void noteCall(const Client &client, Instant now) const;

    std::function<void()> m_onSeen;
    Snapshot<Known> m_known;
};

} // namespace countersign
