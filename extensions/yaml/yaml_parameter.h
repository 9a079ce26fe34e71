#pragma once

#include "extensions/yaml/yaml_node.h"
#include "mcp/sql/statement.h"

#include <QRegularExpression>
#include <nlohmann/json.hpp>

namespace countersign {

// A tool's parameter. Its constraints are all in its schema, which the server enforces.
class YamlParameter {
public:
    enum class Use { Bound, Pasted };

    YamlParameter(const YamlNode &node, Use use);

    [[nodiscard]] const std::string &name() const { return m_name; }
    [[nodiscard]] const Json &schema() const { return m_schema; }
    [[nodiscard]] bool isRequired() const { return m_isRequired; }

    // What was given, else its default, else null.
    [[nodiscard]] const Json &valueIn(const Json &arguments) const;
    // As SQL text, quoted as its `escape` says.
    [[nodiscard]] std::string pasted(const Json &value, sql::Dialect dialect) const;
    // A value that it could have.
    [[nodiscard]] Json example() const;

private:
    // Of the value or, for a list, of each item.
    [[nodiscard]] const Json &scalarSchema() const;

    std::string m_name;
    std::string m_escape;
    Json m_schema;
    bool m_isRequired;
    std::optional<QRegularExpression> m_excludedInAnyCase;
};

} // namespace countersign
