#include "mcp/audit/settings_changes.h"

#include "mcp/base/crypto.h"
#include "mcp/base/json.h"
#include "mcp/base/text.h"
#include "mcp/settings/settings_json.h"

#include <nlohmann/json.hpp>

#include <set>

namespace countersign {
namespace {

bool isHiddenKey(std::string_view key)
{
    return key == "dsn" || key == "config" || key == "token_sha256";
}

std::set<std::string> keysOfBoth(const Json &before, const Json &after)
{
    std::set<std::string> keys;
    for (const Json *object : {&before, &after}) {
        for (const auto &item : object->items())
            keys.insert(item.key());
    }
    return keys;
}

std::vector<std::string> differences(const Json &before, const Json &after)
{
    const auto shown = [](const Json &value) {
        return value.is_null() ? "its default" : toJsonText(value);
    };
    std::vector<std::string> phrases;
    for (const std::string &key : keysOfBoth(before, after)) {
        const Json &old = member(before, key);
        const Json &now = member(after, key);
        if (old == now)
            continue;
        if (before.is_null() || after.is_null())
            phrases.push_back(isHiddenKey(key) ? key
                                               : key + " " + shown(old.is_null() ? now : old));
        else if (isHiddenKey(key))
            phrases.push_back("another " + key);
        else
            phrases.push_back(fmt::format("{} from {} to {}", key, shown(old), shown(now)));
    }
    return phrases;
}

} // namespace

std::string outlineOf(const Settings &settings)
{
    Settings shown = settings;
    for (ExtensionSettings &extension : shown.extensions) {
        // It may be text that is not JSON.
        if (extension.config != "{}")
            extension.config = jsonString(extension.config);
    }
    Json rest = Json::parse(settingsToJson(shown));
    Json outline;
    for (const auto &[subject, nameKey] :
         {std::pair("connection", "name"), {"client", "name"}, {"extension", "module"}}) {
        const std::string list = fmt::format("{}s", subject);
        for (Json &item : rest[list]) {
            const std::string name(stringMember(item, nameKey));
            item.erase(nameKey);
            for (const auto &field : item.items()) {
                if (isHiddenKey(field.key()))
                    field.value() = sha256Hex(toJsonText(field.value()));
            }
            outline[fmt::format("{} {}", subject, name)] = item;
        }
        rest.erase(list);
    }
    outline["settings"] = rest;
    return toJsonText(outline);
}

std::vector<AuditEntry> changesBetween(std::string_view outlineBefore,
                                       std::string_view outlineAfter,
                                       const std::vector<std::string> &newDsns)
{
    const Json before = parseJson(outlineBefore).value_or(Json());
    const Json after = parseJson(outlineAfter).value_or(Json());
    std::vector<AuditEntry> changes;
    for (const std::string &key : keysOfBoth(before, after)) {
        const Json &old = member(before, key);
        const Json &now = member(after, key);
        const std::string name = key.substr(key.find(' ') + 1);
        AuditEntry entry{.client = key.starts_with("client ") ? name : "",
                         .connection = key.starts_with("connection ") ? name : "",
                         .tool = "settings",
                         .statements = "[]"};
        std::vector<std::string> phrases = differences(old, now);
        if (!old.is_null() && !now.is_null() && contains(newDsns, entry.connection))
            phrases.emplace_back("another DSN in the keychain");
        if (!phrases.empty()) {
            const char *outcome = old.is_null() ? "added" : now.is_null() ? "removed" : "changed";
            changes.push_back(
                entry.ended(outcome, fmt::format("The {}: {}.", key, joined(phrases, "; "))));
        }
    }
    return changes;
}

} // namespace countersign
