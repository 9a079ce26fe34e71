#include "extensions/yaml/yaml_statement.h"

#include "extensions/host/exceptions.h"
#include "extensions/yaml/toolbox_file.h"
#include "mcp/base/text.h"
#include "mcp/sql/placeholder_number.h"
#include "mcp/tools/statement_arguments.h"

#include <countersign/reply.h>

namespace countersign {
namespace {

using Kind = sql::Token::Kind;

std::string postgreSqlArray(const Json &items)
{
    std::vector<std::string> elements;
    for (const Json &item : items)
        elements.push_back(
            item.is_array()
                ? postgreSqlArray(item)
                : "\"" + replaced(replaced(sdk::textOf(item), "\\", "\\\\"), "\"", "\\\"") + "\"");
    return "{" + joined(elements, ",") + "}";
}

// Appends to `params`, and gives the placeholders. Only PostgreSQL can bind a list as one value.
std::string bind(const Json &value, sql::Dialect dialect, Json &params)
{
    if (!value.is_array() || dialect == sql::Dialect::PostgreSql) {
        params.push_back(value.is_array()    ? Json(postgreSqlArray(value))
                         : value.is_object() ? Json(toJsonText(value))
                                             : value);
        return "?";
    }
    // NOT IN (NULL) would match nothing, where it should match all.
    if (value.empty())
        return dialect == sql::Dialect::MySql ? "SELECT NULL FROM DUAL WHERE FALSE" : "";
    std::vector<std::string> placeholders;
    for (const Json &item : value)
        placeholders.push_back(bind(item, dialect, params));
    return joined(placeholders);
}

} // namespace

sql::Statement YamlStatement::with(const Json &arguments) const
{
    const std::string filled = fillTemplate(text, [&](const std::string &name) {
        const auto parameter = std::ranges::find(pasted, name, &YamlParameter::name);
        if (parameter == pasted.end())
            throw sdk::Error(
                fmt::format("{{{{.{}}}}} is not one of the templateParameters.", name));
        return parameter->pasted(parameter->valueIn(arguments), dialect);
    });

    const std::vector<sql::Token> tokens = valueOrThrow(sql::tokenize(dialect, filled));
    std::string sql;
    Json params = Json::array();
    const char *copied = filled.data();
    size_t next = 0;
    std::map<size_t, size_t> numberOf; // PostgreSQL allows no gaps, and the file may leave some.
    const bool isPostgreSql = dialect == sql::Dialect::PostgreSql; // Where ? is an operator.
    for (size_t i = 0; i < tokens.size(); ++i) {
        const bool isPlaceholder = tokens[i].kind == Kind::Placeholder && !isPostgreSql;
        if (!isPlaceholder && !tokens[i].isSymbol('$'))
            continue;
        const auto number =
            i + 1 < tokens.size() ? sql::placeholderNumber(tokens[i], tokens[i + 1]) : std::nullopt;
        if (!number && !isPlaceholder)
            continue;
        sql.append(copied, tokens[i].text.begin());
        i += number ? 1 : 0;
        copied = tokens[i].text.end();
        const size_t index = number ? *number - 1 : next;
        if (index >= bound.size())
            throw sdk::Error(fmt::format(
                "the statement has more placeholders than its {} parameter(s).", bound.size()));
        next = std::max(next, index + 1);
        const Json &value = bound[index].valueIn(arguments);
        if (!isPostgreSql) {
            sql += bind(value, dialect, params);
            continue;
        }
        if (numberOf.emplace(index, params.size() + 1).second)
            bind(value, dialect, params);
        sql += fmt::format("${}", numberOf[index]);
    }
    return valueOrThrow(makeStatement(sql.append(copied, filled.data() + filled.size()), params));
}

} // namespace countersign
