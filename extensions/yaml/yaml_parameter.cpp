#include "extensions/yaml/yaml_parameter.h"

#include "extensions/yaml/toolbox_file.h"
#include "mcp/base/text.h"
#include "mcp/sql/lexer.h"

#include <countersign/database.h>
#include <countersign/reply.h>

namespace countersign {
namespace {

std::string jsonTypeOf(const YamlNode &type)
{
    std::string name = lowered(trimmed(type.text()));
    if (name == "float" || name == "map")
        return name == "float" ? "number" : "object";
    if (name != "string" && name != "integer" && name != "boolean" && name != "array")
        type.reject("a type is one of string, integer, float, boolean, array and map.");
    return name;
}

enum class Match { WholeText, Anywhere };

// Each value stands for itself. One that looks like a regular expression is also taken as one.
Json oneOf(const YamlNode &values, bool areTexts, Match match)
{
    Json choices = Json::array();
    std::vector<std::string> patterns;
    bool hasPattern = false;
    for (const YamlNode &value : values.items()) {
        choices.push_back(areTexts ? Json(value.text()) : value.json());
        QString text = QString::fromStdString(value.text());
        const bool isPattern = areTexts
                               && value.text().find_first_of("\\^$*+?[|{") != std::string::npos
                               && QRegularExpression(text).isValid();
        if (isPattern)
            patterns.push_back(value.text());
        patterns.push_back(
            text.replace(QRegularExpression(R"(([\\^$.*+?()\[\]{}|]))"), R"(\\1)").toStdString());
        hasPattern |= isPattern;
    }
    if (areTexts && match == Match::Anywhere)
        return {{"pattern", joined(patterns, "|")}};
    if (!hasPattern)
        return {{"enum", choices}};
    return {{"pattern", "^(?:" + joined(patterns, "|") + R"()(?![\s\S]))"}};
}

Json schemaOf(const YamlNode &node, bool needsPlainName)
{
    requireKnownKeys(node, {"name", "type", "description", "default", "required", "allowedValues",
                            "excludedValues", "minValue", "maxValue", "escape", "items",
                            "valueType", "secure", "authServices"});
    const std::string type = jsonTypeOf(node.required("type"));
    needsPlainName = needsPlainName && node["escape"].isNull();
    Json schema{{"type", type}};
    if (!node["description"].isNull())
        schema["description"] = node["description"].text();
    if (type == "array")
        schema["items"] = schemaOf(node.required("items"), needsPlainName);
    if (!node["valueType"].isNull())
        schema["additionalProperties"] = {{"type", jsonTypeOf(node["valueType"])}};

    Json &constrained = type == "array" ? schema["items"] : schema;
    const bool isText = constrained["type"] == "string";
    if (!node["allowedValues"].items().empty())
        constrained.update(oneOf(node["allowedValues"], isText, Match::WholeText));
    if (!node["excludedValues"].items().empty())
        constrained["not"] = oneOf(node["excludedValues"], isText, Match::Anywhere);
    // Text that is pasted without quotes could otherwise be any SQL.
    if (needsPlainName && isText && !constrained.contains("enum")
        && !constrained.contains("pattern"))
        constrained["pattern"] = R"(^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$)";
    for (const auto &[key, keyword] :
         {std::pair("minValue", "minimum"), std::pair("maxValue", "maximum")}) {
        if (node[key].isNull())
            continue;
        if (!node[key].json().is_number())
            node[key].reject("a number is expected here.");
        constrained[keyword] = node[key].json();
    }
    return schema;
}

} // namespace

YamlParameter::YamlParameter(const YamlNode &node, Use use)
    : m_name(node.required("name").text()),
      m_escape(node["escape"].isNull() ? node["items"]["escape"].text() : node["escape"].text()),
      m_schema(schemaOf(node, use == Use::Pasted)),
      m_isRequired(node["required"].flag(true) && node["default"].isNull())
{
    if (!node["default"].isNull())
        m_schema["default"] =
            m_schema["type"] == "string" ? Json(node["default"].text()) : node["default"].json();
    if (!contains(std::array{"", "single-quotes", "double-quotes", "backticks", "square-brackets"},
                  m_escape))
        node.reject(
            "escape is one of single-quotes, double-quotes, backticks and square-brackets.");
    if (use == Use::Pasted && scalarSchema()["type"] == "object")
        node.reject("a map cannot be pasted into SQL.");
    // A schema's pattern tells letter cases apart, and SQL's names do not.
    if (const Json &excluded = member(member(scalarSchema(), "not"), "pattern");
        excluded.is_string())
        m_excludedInAnyCase.emplace(QString::fromStdString(excluded.get<std::string>()),
                                    QRegularExpression::CaseInsensitiveOption);
}

const Json &YamlParameter::scalarSchema() const
{
    return m_schema["type"] == "array" ? m_schema["items"] : m_schema;
}

const Json &YamlParameter::valueIn(const Json &arguments) const
{
    return arguments.contains(m_name) ? arguments[m_name] : member(m_schema, "default");
}

std::string YamlParameter::pasted(const Json &value, sql::Dialect dialect) const
{
    if (value.is_array()) {
        std::vector<std::string> parts;
        for (const Json &item : value)
            parts.push_back(pasted(item, dialect));
        return joined(parts);
    }
    std::string text = value.is_null() ? "" : sdk::textOf(value);
    if (m_excludedInAnyCase && QString::fromStdString(text).contains(*m_excludedInAnyCase))
        throw sdk::Error(fmt::format("The argument {} has an excluded value.", m_name));
    // After a minus sign, another would start a comment.
    if (m_escape.empty() || value.is_null())
        return value.is_number() && text.starts_with('-') ? "(" + text + ")" : text;
    if (m_escape == "square-brackets") {
        if (dialect != sql::Dialect::Sqlite || text.find(']') != std::string::npos)
            throw sdk::Error(
                fmt::format("The argument {} cannot be quoted with square brackets here.", m_name));
        return "[" + text + "]";
    }
    const char quote = m_escape == "single-quotes" ? '\'' : m_escape == "double-quotes" ? '"' : '`';
    if (quote == '`' && dialect == sql::Dialect::PostgreSql)
        throw sdk::Error("PostgreSQL does not quote with backticks.");
    return sql::quotedName(
        dialect == sql::Dialect::MySql && quote != '`' ? replaced(text, "\\", "\\\\") : text,
        quote);
}

Json YamlParameter::example() const
{
    const Json &scalar = scalarSchema();
    if (scalar.contains("enum"))
        return scalar["enum"].front();
    return scalar["type"] == "string" ? Json("_0_") : Json(1);
}

} // namespace countersign
