#include "mcp/gate/connection_directory.h"

#include "mcp/base/text.h"

namespace countersign {
namespace {

bool isVisible(const Connection &connection, const Caller &caller, std::string_view endpoint)
{
    const std::string &name = connection.settings().name;
    return (endpoint.empty() || equalsIgnoringCase(endpoint, name)) && caller.mayUse(name);
}

} // namespace

ConnectionDirectory::ConnectionDirectory(KeychainLookup lookup,
                                         std::function<void()> onStateChanged)
    : m_lookup(std::move(lookup)), m_onStateChanged(std::move(onStateChanged))
{
}

std::shared_ptr<const Connections>
ConnectionDirectory::apply(const std::vector<ConnectionSettings> &settings,
                           const std::vector<std::string> &newDsns)
{
    auto previous = m_connections.get();
    Connections next;
    for (const ConnectionSettings &wanted : settings) {
        const auto same = std::ranges::find(*previous, wanted, &Connection::settings);
        const bool isKept = same != previous->end() && !contains(newDsns, wanted.name);
        next.push_back(isKept ? *same
                              : std::make_shared<Connection>(wanted, m_lookup, m_onStateChanged));
    }
    m_connections.set(std::move(next));
    return previous;
}

Connections ConnectionDirectory::visibleTo(const Caller &caller, std::string_view endpoint) const
{
    Connections visible = *m_connections.get();
    std::erase_if(
        visible, [&](const auto &connection) { return !isVisible(*connection, caller, endpoint); });
    return visible;
}

Result<std::shared_ptr<Connection>> ConnectionDirectory::find(const Caller &caller,
                                                              std::string_view endpoint,
                                                              std::string_view name) const
{
    name = trimmed(name);
    const auto all = m_connections.get();
    for (const auto &connection : *all) {
        if (equalsIgnoringCase(connection->settings().name, name)
            && isVisible(*connection, caller, endpoint))
            return connection;
    }

    const Connections visible = visibleTo(caller, endpoint);
    if (name.empty() && visible.size() == 1)
        return visible.front();
    if (visible.empty())
        return fail(Error::Code::NotFound,
                    "This client has no connection. Ask the person to give it one in Countersign.");
    std::vector<std::string> names;
    for (const auto &connection : visible)
        names.push_back(connection->settings().name);
    if (name.empty())
        return fail(Error::Code::Invalid, "Say which `connection` to use: {}.", joined(names));
    return fail(Error::Code::NotFound, "There is no connection \"{}\". Use one of: {}.",
                abbreviated(name), joined(names));
}

ConnectionState ConnectionDirectory::stateOf(std::string_view name) const
{
    const auto all = m_connections.get();
    const auto found = std::ranges::find_if(
        *all, [name](const auto &connection) { return connection->settings().name == name; });
    return found == all->end() ? ConnectionState() : (*found)->state();
}

} // namespace countersign
