#include "mcp/settings/settings.h"

#include "mcp/base/text.h"

namespace countersign {
namespace {

template <typename Item>
const Item *findNamed(const std::vector<Item> &items, std::string Item::*key, std::string_view name)
{
    const auto found = std::ranges::find_if(
        items, [&](const Item &item) { return equalsIgnoringCase(item.*key, name); });
    return found == items.end() ? nullptr : &*found;
}

} // namespace

std::string_view toString(QueryMode mode)
{
    constexpr std::string_view names[] = {"read-only", "read-write", "admin"};
    return names[int(mode)];
}

std::string_view toString(Environment environment)
{
    constexpr std::string_view names[] = {"production", "staging", "development"};
    return names[int(environment)];
}

const ConnectionSettings *Settings::connection(std::string_view name) const
{
    return findNamed(connections, &ConnectionSettings::name, name);
}

const ClientSettings *Settings::client(std::string_view name) const
{
    return findNamed(clients, &ClientSettings::name, name);
}

const ExtensionSettings *Settings::extension(std::string_view module) const
{
    return findNamed(extensions, &ExtensionSettings::module, module);
}

std::vector<std::string> Settings::connectionsOf(const ClientSettings &client) const
{
    std::vector<std::string> names;
    for (const ConnectionSettings &candidate : connections) {
        const auto isCandidate = [&](const std::string &name) {
            return equalsIgnoringCase(name, candidate.name);
        };
        if (client.connections ? std::ranges::any_of(*client.connections, isCandidate)
                               : !candidate.isInKeychain())
            names.push_back(candidate.name);
    }
    return names;
}

} // namespace countersign
