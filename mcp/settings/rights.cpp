#include "mcp/settings/rights.h"

#include "mcp/access/client_directory.h"
#include "mcp/base/crypto.h"
#include "mcp/base/json.h"
#include "mcp/base/text.h"
#include "mcp/settings/settings_json.h"

#include <QByteArray>
#include <nlohmann/json.hpp>

namespace countersign {
namespace {

constexpr std::pair<const char *, Rights::Digests Rights::*> digestKeys[] = {
    {"dsns", &Rights::dsns}, {"tokens", &Rights::tokens}, {"code", &Rights::code}};

} // namespace

Rights rightsOf(const Settings &settings, const CodeDigest &codeDigest)
{
    Rights rights{settings};
    for (const ConnectionSettings &connection : settings.connections) {
        if (const QByteArray dsn = qgetenv(connection.dsnEnv.c_str()); !dsn.isEmpty())
            rights.dsns[lowered(connection.name)] = sha256Hex(dsn.toStdString());
    }
    for (ClientSettings &client : rights.settings.clients) {
        client.connections = settings.connectionsOf(client);
        if (std::string token = currentTokenSha256(client); !token.empty())
            rights.tokens[lowered(client.name)] = std::move(token);
    }
    if (settings.oauth)
        rights.settings.oauth->connections = settings.connectionsAmong(settings.oauth->connections);
    for (const ExtensionSettings &extension : settings.extensions)
        rights.code[lowered(extension.module)] = codeDigest(extension.module);
    return rights;
}

std::string digestOf(const Rights::Digests &digests, std::string_view name)
{
    const auto found = digests.find(lowered(name));
    return found == digests.end() ? std::string() : found->second;
}

void copyDigest(const Rights::Digests &from, Rights::Digests &to, std::string_view name)
{
    const std::string key = lowered(name);
    if (from.contains(key))
        to[key] = from.at(key);
    else
        to.erase(key);
}

std::string rightsToJson(const Rights &rights)
{
    JsonObjectText object;
    object.raw("settings", settingsToJson(rights.settings));
    for (const auto &[key, digests] : digestKeys)
        object.raw(key, toJsonText(Json(rights.*digests)));
    return object.finish();
}

Rights rightsFromJson(std::string_view text)
{
    const Result<Json> json = parseJson(text);
    if (!json)
        return {};
    Rights rights{settingsFromJson(toJsonText(member(*json, "settings"))).value_or(Settings())};
    for (ClientSettings &client : rights.settings.clients)
        client.connections = rights.settings.connectionsOf(client);
    for (const auto &[key, digests] : digestKeys) {
        const Json &object = member(*json, key);
        for (const auto &item : object.items())
            (rights.*digests)[item.key()] = stringMember(object, item.key());
    }
    return rights;
}

} // namespace countersign
