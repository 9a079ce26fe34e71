#pragma once

#include "mcp/database/catalog.h"
#include "mcp/database/dsn.h"
#include "mcp/database/work_limits.h"
#include "mcp/secrets/keychain_state.h"
#include "mcp/settings/home.h"
#include "mcp/settings/settings.h"

// The checks that `countersign-mcp doctor` and the Connections page share.
namespace countersign {

// Holds no secret.
struct Finding {
    enum class Level { Sound, Warning, Failure };

    Level level;
    std::string subject;
    std::string text;
    std::string remedy; // Empty if all is sound, or if `text` says what to do.
};

// Blocks. The first finding tells whether the database was reached; a failure is the only one.
// `roles` are those that OAuth's users act as there: each is tried, and each unfit one is a
// failure.
[[nodiscard]] std::vector<Finding> checkConnection(const Dsn &dsn,
                                                   const ConnectionSettings &connection,
                                                   const Limits &limits,
                                                   std::span<const std::string> roles = {});
// The part of that which judges the server's answer: TLS and the account's rights.
[[nodiscard]] std::vector<Finding> judgeServer(const Dsn &dsn, const ConnectionSettings &connection,
                                               const ServerFacts &facts);

// `isNeeded`: some connection's DSN is meant to be in the keychain.
[[nodiscard]] Finding checkKeychain(KeychainState state, bool isNeeded = false);
// Sound if the port is free, or served by this home's server. It connects to nothing.
[[nodiscard]] Finding checkPort(const Home &home, int port);
[[nodiscard]] Finding checkHome(const Home &home);
// Blocks while it fetches the provider's keys.
[[nodiscard]] Finding checkOAuthProvider(const OAuthSettings &oauth);

} // namespace countersign
