#pragma once

#include "mcp/access/caller.h"
#include "mcp/database/data_source.h"
#include "mcp/settings/settings.h"

namespace countersign {

// Blocks until it has the DSN that the keychain holds for a connection.
using KeychainLookup =
    std::function<Result<std::string>(const std::string &connection, const Limits &)>;

// What the last attempt to use a connection showed.
struct ConnectionState {
    enum class Reach { Untried, Reachable, Failing };

    Reach reach = Reach::Untried;
    std::string problem;
    std::optional<sql::Dialect> dialect; // These two once the DSN has been read.
    std::string summary;
};

// The role that the caller's statements must run as; empty for the connection's own account. Fails
// for a user whose role is not known.
[[nodiscard]] Result<std::string> databaseRoleOf(const Caller &caller);

// One configured connection. Its DSN is read, and its database reached, only when first needed.
class Connection {
public:
    Connection(ConnectionSettings settings, KeychainLookup lookup,
               std::function<void()> onStateChanged);

    [[nodiscard]] const ConnectionSettings &settings() const { return m_settings; }
    [[nodiscard]] Limits limits(std::stop_token cancellation) const;
    [[nodiscard]] ConnectionState state() const;

    [[nodiscard]] Result<std::shared_ptr<DataSource>> source(const Limits &limits);
    // Once source() has succeeded.
    [[nodiscard]] std::string dsnText() const;
    // DataSource::lease() as the caller's role, noting whether the database answered.
    [[nodiscard]] Result<SessionPool::Lease>
    lease(const Caller &caller, sql::Effect purpose, const Limits &limits,
          const std::function<Result<>(Session &)> &firstStep);

private:
    void note(ConnectionState::Reach reach, std::string_view problem = {});

    const ConnectionSettings m_settings;
    const KeychainLookup m_lookup;
    const std::function<void()> m_onStateChanged;
    mutable std::mutex m_mutex;
    std::shared_ptr<DataSource> m_source;
    std::string m_dsnText;
    ConnectionState m_state;
};

} // namespace countersign
