#pragma once

#include "mcp/access/caller.h"
#include "mcp/base/snapshot.h"
#include "mcp/gate/connection.h"

namespace countersign {

using Connections = std::vector<std::shared_ptr<Connection>>;

// The connections that are configured now. Read from any thread, changed from one.
class ConnectionDirectory {
public:
    ConnectionDirectory(KeychainLookup lookup, std::function<void()> onStateChanged);

    // A connection keeps its sessions unless its settings changed, or it is named in `newDsns`.
    // Returns the connections as they were: letting go of the last use of one closes its sessions.
    std::shared_ptr<const Connections> apply(const std::vector<ConnectionSettings> &settings,
                                             const std::vector<std::string> &newDsns = {});

    [[nodiscard]] Connections visibleTo(const Caller &caller, std::string_view endpoint) const;
    // An empty name means the caller's only connection. One that it may not use does not exist.
    [[nodiscard]] Result<std::shared_ptr<Connection>>
    find(const Caller &caller, std::string_view endpoint, std::string_view name) const;
    [[nodiscard]] ConnectionState stateOf(std::string_view name) const;

private:
    KeychainLookup m_lookup;
    std::function<void()> m_onStateChanged;
    Snapshot<Connections> m_connections;
};

} // namespace countersign
