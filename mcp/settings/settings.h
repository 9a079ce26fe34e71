#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace countersign {

namespace scope {
inline constexpr std::string_view read = "mcp:read";
inline constexpr std::string_view write = "mcp:write";
inline constexpr std::string_view admin = "mcp:admin";
} // namespace scope

// Each in rising order of what it lets happen.
enum class QueryMode { ReadOnly, ReadWrite, Admin };
enum class Environment { Production, Staging, Development };

using Instant = std::chrono::sys_seconds;

[[nodiscard]] Instant currentInstant();
[[nodiscard]] std::string toString(Instant instant); // ISO 8601, in UTC.
[[nodiscard]] std::string_view toString(QueryMode mode);
[[nodiscard]] std::string_view toString(Environment environment);

struct ConnectionSettings {
    std::string name;
    std::string dsn; // Only one that holds no secret.
    std::string dsnEnv;
    QueryMode mode = QueryMode::ReadOnly;
    Environment environment = Environment::Production;
    int maxRows = 1000;
    int maxResultBytes = 65536;
    int queryTimeoutSeconds = 30;
    int maxConnections = 8;

    [[nodiscard]] bool isInKeychain() const { return dsn.empty() && dsnEnv.empty(); }
    bool operator==(const ConnectionSettings &) const = default;
};

struct ClientSettings {
    std::string name;
    std::string tokenSha256;
    std::string tokenEnv;
    std::vector<std::string> scopes = {std::string(scope::read)};
    std::optional<std::vector<std::string>> connections; // Nothing: those not in the keychain.
    std::optional<Instant> expiry;

    [[nodiscard]] bool hasExpired() const { return expiry && *expiry <= currentInstant(); }
    bool operator==(const ClientSettings &) const = default;
};

struct OAuthSettings {
    std::string issuer;
    std::string resource; // This server's URL, as clients know it.
    std::string audience; // Empty: `resource`.
    std::vector<std::string> connections;
    bool impersonates = true;
    std::string roleClaim; // A claim's name, or a JSON pointer.
    std::vector<std::string> allowedRoles;

    [[nodiscard]] const std::string &expectedAudience() const
    {
        return audience.empty() ? resource : audience;
    }
    // Differs whenever other tokens are taken, or the same ones stand for other users.
    [[nodiscard]] std::string realm() const;
    bool operator==(const OAuthSettings &) const = default;
};

struct ExtensionSettings {
    std::string module;
    std::string config = "{}"; // JSON text.
    std::vector<std::string> scopes = {"db:read"};
    std::string connection; // Empty: its tools take a `connection` argument.

    bool operator==(const ExtensionSettings &) const = default;
};

struct Settings {
    int port = 7417;
    int approvalWaitSeconds = 50;
    int approvalTimeoutSeconds = 600;
    int auditRetentionDays = 90;
    std::vector<ConnectionSettings> connections;
    std::vector<ClientSettings> clients;
    std::vector<ExtensionSettings> extensions; // Those enabled, in load order.
    bool writeConfirmation = true;             // Only the standalone server looks at it.
    std::optional<OAuthSettings> oauth;

    // Null if there is none of that name.
    [[nodiscard]] const ConnectionSettings *connection(std::string_view name) const;
    [[nodiscard]] const ClientSettings *client(std::string_view name) const;
    [[nodiscard]] const ExtensionSettings *extension(std::string_view module) const;

    [[nodiscard]] std::vector<std::string> connectionsOf(const ClientSettings &client) const;
    // Those of `names` that exist, as they are spelled here.
    [[nodiscard]] std::vector<std::string>
    connectionsAmong(const std::vector<std::string> &names) const;

    bool operator==(const Settings &) const = default;
};

} // namespace countersign
