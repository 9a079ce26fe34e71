#include "extensions/yaml/yaml_prompt.h"

#include <fmt/core.h>

namespace countersign {

sdk::Prompt makeYamlPrompt(const ToolboxEntry &entry)
{
    requireKnownKeys(entry.node, {"kind", "name", "type", "description", "messages", "arguments"});
    sdk::Prompt prompt{.name = entry.name, .description = entry.node["description"].text()};
    Json defaults = Json::object();
    for (const YamlNode &argument : entry.node["arguments"].items()) {
        prompt.arguments.push_back(
            {argument.required("name").text(), argument["description"].text(),
             argument["required"].flag(true) && argument["default"].isNull()});
        defaults[prompt.arguments.back().name] = argument["default"].text();
    }
    std::vector<std::pair<std::string, std::string>> messages;
    for (const YamlNode &message : entry.node.required("messages").items()) {
        messages.emplace_back(message["role"].isNull() ? "user" : message["role"].text(),
                              message.required("content").text());
        std::ignore = fillTemplate(messages.back().second, [&](const std::string &name) {
            if (!defaults.contains(name))
                message.reject(fmt::format("{} is not one of the prompt's arguments.", name));
            return name;
        });
    }
    prompt.handler = [messages, defaults](sdk::Call &, const Json &arguments) {
        const auto valueOf = [&](const std::string &name) {
            return (arguments.contains(name) ? arguments : defaults).value(name, "");
        };
        Json filled = Json::array();
        for (const auto &[role, content] : messages)
            filled.push_back({{"role", role}, {"content", fillTemplate(content, valueOf)}});
        return filled;
    };
    return prompt;
}

} // namespace countersign
