#pragma once

#include "mcp/base/result.h"

#include <nlohmann/json_fwd.hpp>

#include <string_view>

namespace countersign {

using Json = nlohmann::json;

inline constexpr size_t maxJsonDepth = 64;

// Refuses repeated keys and deep nesting. A number that a double would round becomes a string of
// its digits, so that it reaches the database as it was written.
[[nodiscard]] Result<Json> parseJson(std::string_view text);

[[nodiscard]] std::string toJsonText(const Json &value);

// The member `key`, or null if it is missing or `object` is no object.
[[nodiscard]] const Json &member(const Json &object, std::string_view key);
// The same for a string; empty if it is anything else.
[[nodiscard]] std::string_view stringMember(const Json &object, std::string_view key);

// Appends `text` in quotes. Bytes that are not UTF-8 become U+FFFD.
void appendJsonString(std::string &out, std::string_view text);
[[nodiscard]] std::string jsonString(std::string_view text);

// Builds an object with its members in the order given, from parts that are JSON text already.
class JsonObjectText {
public:
    JsonObjectText();

    JsonObjectText &raw(std::string_view key, std::string_view json);
    JsonObjectText &string(std::string_view key, std::string_view text);
    JsonObjectText &stringIfAny(std::string_view key, std::string_view text);
    JsonObjectText &number(std::string_view key, long long value);
    JsonObjectText &boolean(std::string_view key, bool value);
    // Adds every member of another object.
    JsonObjectText &merge(std::string_view objectJson);

    [[nodiscard]] std::string finish();

private:
    void startMember(std::string_view key);

    std::string m_text;
};

// An array of what `toText` makes of each item.
template <typename Range, typename ToText>
[[nodiscard]] std::string jsonArray(const Range &items, ToText toText)
{
    std::string text = "[";
    for (const auto &item : items)
        text.append(text.size() > 1 ? "," : "").append(toText(item));
    return text.append("]");
}

} // namespace countersign
