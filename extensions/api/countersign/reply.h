#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string_view>

namespace countersign::sdk {

using Json = nlohmann::json;

// What a tool answers. A handler may return any value in its place: a string is the reply's text as
// it is, and anything else is sent as JSON.
struct Reply {
    Reply() = default;

    template <typename Value>
        requires(!std::is_same_v<std::remove_cvref_t<Value>, Reply>
                 && std::is_constructible_v<Json, Value>)
    Reply(Value &&value) : Reply(ofValue(Json(std::forward<Value>(value))))
    {
    }

    // For a tool with an output schema. It is repeated as text, for clients that ignore it.
    [[nodiscard]] static Reply structured(Json value);

    Reply &addText(std::string_view text);
    Reply &addImage(std::string_view bytes, std::string_view mimeType);
    Reply &addAudio(std::string_view bytes, std::string_view mimeType);
    Reply &addResourceLink(std::string_view uri, std::string_view name);
    Reply &addResource(std::string_view uri, std::string_view text,
                       std::string_view mimeType = "text/plain");

    std::vector<Json> content; // MCP content blocks. A "text" that is no string is sent as JSON.
    std::optional<Json> structuredContent;
    bool isError = false;

private:
    [[nodiscard]] static Reply ofValue(Json value);
};

// A string as it is; anything else as JSON.
[[nodiscard]] std::string textOf(const Json &value);

} // namespace countersign::sdk
