#pragma once

#include "mcp/settings/settings.h"

// Changes to settings that reach further than the one item that they name.
namespace countersign {

[[nodiscard]] bool holdsName(const std::vector<std::string> &names, std::string_view name);

// Follows through OAuth's and clients' lists, and extensions. A client that listed `to` before,
// when there was no such connection, does not gain it.
void renameConnection(Settings &settings, const std::string &from, const std::string &to);
// Adds or replaces it, and gives it to `clients` and to no other.
void putConnection(Settings &settings, const ConnectionSettings &connection,
                   const std::vector<std::string> &clients);
// An extension stays bound to the name, since one that is not bound may use any connection.
void eraseConnection(Settings &settings, const std::string &name);

// Gives each client that differs from its self in `before` a list of connections.
void listConnectionsOfChangedClients(Settings &settings, const Settings &before);
// Where a client's list in `written`, or the lack of one, means the same, it takes that back.
void keepListsAsWritten(Settings &settings, const Settings &written);

} // namespace countersign
