#include "mcp/settings/settings.h"

#include "mcp/base/json.h"
#include "mcp/base/text.h"
#include "mcp/settings/settings_edits.h"

#include <QDateTime>
#include <QTimeZone>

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

Instant currentInstant()
{
    return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

std::string toString(Instant instant)
{
    return QDateTime::fromSecsSinceEpoch(instant.time_since_epoch().count(), QTimeZone::utc())
        .toString("yyyy-MM-dd'T'HH:mm:ss'Z'")
        .toStdString();
}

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

std::string OAuthSettings::realm() const
{
    return jsonArray(
        std::array{issuer, resource, expectedAudience(), impersonates ? roleClaim : ""},
        jsonString);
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
    if (client.connections)
        return connectionsAmong(*client.connections);
    std::vector<std::string> names;
    for (const ConnectionSettings &candidate : connections) {
        if (!candidate.isInKeychain())
            names.push_back(candidate.name);
    }
    return names;
}

std::vector<std::string> Settings::connectionsAmong(const std::vector<std::string> &names) const
{
    std::vector<std::string> found;
    for (const ConnectionSettings &candidate : connections) {
        if (holdsName(names, candidate.name))
            found.push_back(candidate.name);
    }
    return found;
}

} // namespace countersign
