#include "mcp/settings/settings_edits.h"

#include "mcp/base/text.h"

#include <functional>

namespace countersign {
namespace {

void eraseName(std::vector<std::string> &names, std::string_view name)
{
    std::erase_if(names, std::bind_front(equalsIgnoringCase, name));
}

void eraseFromLists(Settings &settings, std::string_view name)
{
    for (ClientSettings &client : settings.clients) {
        if (client.connections)
            eraseName(*client.connections, name);
    }
    if (settings.oauth)
        eraseName(settings.oauth->connections, name);
}

} // namespace

bool holdsName(const std::vector<std::string> &names, std::string_view name)
{
    return std::ranges::any_of(names, std::bind_front(equalsIgnoringCase, name));
}

void renameConnection(Settings &settings, const std::string &from, const std::string &to)
{
    if (!equalsIgnoringCase(from, to))
        eraseFromLists(settings, to);
    if (from.empty())
        return;
    const auto rename = [&](std::string &name) {
        if (equalsIgnoringCase(name, from))
            name = to;
    };
    for (ConnectionSettings &connection : settings.connections)
        rename(connection.name);
    for (ClientSettings &client : settings.clients) {
        if (client.connections)
            std::ranges::for_each(*client.connections, rename);
    }
    if (settings.oauth)
        std::ranges::for_each(settings.oauth->connections, rename);
    for (ExtensionSettings &extension : settings.extensions)
        rename(extension.connection);
}

void putConnection(Settings &settings, const ConnectionSettings &connection,
                   const std::vector<std::string> &clients)
{
    if (const ConnectionSettings *old = settings.connection(connection.name))
        settings.connections[old - settings.connections.data()] = connection;
    else
        settings.connections.push_back(connection);

    for (ClientSettings &client : settings.clients) {
        std::vector<std::string> names =
            client.connections.value_or(settings.connectionsOf(client));
        const bool isGiven = holdsName(clients, client.name);
        if (holdsName(names, connection.name) == isGiven)
            continue;
        if (isGiven)
            names.push_back(connection.name);
        else
            eraseName(names, connection.name);
        client.connections = std::move(names);
    }
}

void eraseConnection(Settings &settings, const std::string &name)
{
    std::erase_if(settings.connections, [&](const ConnectionSettings &connection) {
        return equalsIgnoringCase(connection.name, name);
    });
    eraseFromLists(settings, name);
}

void listConnectionsOfChangedClients(Settings &settings, const Settings &before)
{
    for (ClientSettings &client : settings.clients) {
        if (!client.connections && !contains(before.clients, client))
            client.connections = settings.connectionsOf(client);
    }
}

void keepListsAsWritten(Settings &settings, const Settings &written)
{
    for (ClientSettings &client : settings.clients) {
        const ClientSettings *same = written.client(client.name);
        if (same && settings.connectionsOf(*same) == settings.connectionsOf(client)
            && written.connectionsOf(*same) == settings.connectionsOf(client))
            client.connections = same->connections;
    }
}

} // namespace countersign
