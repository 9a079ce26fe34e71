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

// Those of hidden keys stand inside a sentence.
std::string_view settingTitle(std::string_view key)
{
    constexpr std::pair<std::string_view, std::string_view> titles[] = {
        {"approval_timeout_seconds", "Seconds until a request expires"},
        {"approval_wait_seconds", "Seconds until a write is pending"},
        {"audit_retention_days", "Days that the log keeps"},
        {"config", "config"},
        {"connection", "Connection"},
        {"connections", "Connections"},
        {"dsn", "DSN in settings.json"},
        {"dsn_env", "DSN from the variable"},
        {"environment", "Environment"},
        {"expires", "Expires"},
        {"max_connections", "Queries at once"},
        {"max_result_bytes", "Bytes in a result"},
        {"max_rows", "Rows in a result"},
        {"oauth", "OAuth"},
        {"port", "Port"},
        {"query_mode", "Access"},
        {"query_timeout_seconds", "Seconds for a query"},
        {"scopes", "Scopes"},
        {"token_env", "Token from the variable"},
        {"token_sha256", "token"},
        {"write_confirmation", "Writes need confirmation"}};
    const auto *found =
        std::ranges::find(titles, key, [](const auto &title) { return title.first; });
    return found == std::end(titles) ? key : found->second;
}

std::string settingText(const Json &value)
{
    if (value.is_null())
        return "its default";
    if (value.is_array()) {
        std::vector<std::string> items;
        std::ranges::transform(value, std::back_inserter(items), settingText);
        return items.empty() ? "none" : joined(items);
    }
    const std::string json = toJsonText(value);
    // Quotes stay where a text could pass for more than one value.
    const bool isPlain =
        value.is_string() && json != R"("none")" && json.find_first_of(" ,\\") == std::string::npos;
    return isPlain ? value.get<std::string>() : json;
}

// A sentence for each key that differs.
std::vector<std::string> differences(const Json &before, const Json &after)
{
    const bool isWhole = before.is_null() || after.is_null();
    std::vector<std::string> sentences;
    for (const std::string &key : keysOfBoth(before, after)) {
        const Json &old = member(before, key);
        const Json &now = member(after, key);
        const std::string_view title = settingTitle(key);
        if (old == now)
            continue;
        if (isHiddenKey(key))
            sentences.push_back(fmt::format("{} {}.",
                                            isWhole         ? "With a"
                                            : now.is_null() ? "No"
                                                            : "Another",
                                            title));
        else if (isWhole)
            sentences.push_back(
                fmt::format("{}: {}.", title, settingText(old.is_null() ? now : old)));
        else
            sentences.push_back(
                fmt::format("{}: {} → {}.", title, settingText(old), settingText(now)));
    }
    // Rights first, since a list shows only the start.
    std::ranges::stable_partition(
        sentences, [](const std::string &sentence) { return contains(sentence, ':'); });
    return sentences;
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
        std::vector<std::string> sentences = differences(old, now);
        if (!old.is_null() && !now.is_null() && contains(newDsns, entry.connection))
            sentences.emplace_back("Another DSN in the keychain.");
        if (sentences.empty())
            continue;
        const std::string_view verb = old.is_null()   ? "Added"
                                      : now.is_null() ? "Removed"
                                                      : "Changed";
        changes.push_back(entry.ended(
            lowered(verb), fmt::format("{} the {}. {}", verb, key, joined(sentences, " "))));
    }
    return changes;
}

} // namespace countersign
