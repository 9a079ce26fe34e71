#pragma once

#include "extensions/yaml/yaml_node.h"

namespace countersign {

// One thing that a tools.yaml of Google's MCP Toolbox defines, in its flat form or its older nested
// one.
struct ToolboxEntry {
    std::string kind; // "source", "tool", "prompt", …
    std::string name;
    std::string type; // Such as "postgres-sql".
    YamlNode node;
    // The lines that removing it takes: its document, or its whole section.
    int firstLine = 0;
    int endLine = 0;
};

// Nothing if it is not set.
[[nodiscard]] std::optional<std::string> environmentVariable(const std::string &name);
// Throws if it cannot be read.
[[nodiscard]] QString readYamlText(const QString &path);

[[nodiscard]] std::vector<ToolboxEntry> readToolboxEntries(const QString &text,
                                                           const YamlNode::Variables &variables);

// Rejects a key that is not one of `known`, so that a misspelt constraint does not go unenforced.
void requireKnownKeys(const YamlNode &node, const std::vector<std::string> &known);

// Fills in {{.name}} and {{array .name}}. `valueOf` gets the name.
[[nodiscard]] std::string
fillTemplate(const std::string &text,
             const std::function<std::string(const std::string &)> &valueOf);

} // namespace countersign
