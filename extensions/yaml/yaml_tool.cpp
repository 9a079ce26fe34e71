#include "extensions/yaml/yaml_tool.h"

#include "extensions/host/exceptions.h"
#include "extensions/host/hosted_call.h"
#include "extensions/host/manifest.h"
#include "extensions/yaml/yaml_statement.h"
#include "mcp/approval/write_desk.h"
#include "mcp/database/engine.h"
#include "mcp/sql/admit.h"

#include <QRegularExpression>

#include <future>

namespace countersign {
namespace {

std::optional<sql::Dialect> dialectOf(const ToolboxEntry &tool)
{
    if (tool.type == "postgres-sql")
        return sql::Dialect::PostgreSql;
    if (tool.type == "mysql-sql")
        return sql::Dialect::MySql;
    return tool.type == "sqlite-sql" ? std::optional(sql::Dialect::Sqlite) : std::nullopt;
}

std::vector<YamlParameter> parametersOf(const YamlNode &list, YamlParameter::Use use, Json &schema)
{
    std::vector<YamlParameter> parameters;
    for (const YamlNode &node : list.items()) {
        const YamlParameter &parameter = parameters.emplace_back(node, use);
        if (member(schema, "properties").contains(parameter.name()))
            node.reject(fmt::format("there is a parameter {} already.", parameter.name()));
        schema["properties"][parameter.name()] = parameter.schema();
        if (parameter.isRequired())
            schema["required"].push_back(parameter.name());
    }
    return parameters;
}

// Found by trying it, so that a statement that the gate would refuse is an error at once.
sql::Effect effectOf(const YamlStatement &statement)
{
    Json examples = Json::object();
    for (const YamlParameter &parameter : statement.pasted)
        examples[parameter.name()] = parameter.example();
    const sql::Statement example = statement.with(examples);
    // '{{1,2},{3,4}}' is an array.
    static const QRegularExpression action(R"(\{\{[^{}]*\.[A-Za-z_][^{}]*\}\})");
    if (QString::fromStdString(example.text).contains(action) && !statement.pasted.empty())
        throw sdk::Error("of templates, only {{.name}} and {{array .name}} are supported.");
    if (sql::admit(statement.dialect, example, sql::Effect::Read))
        return sql::Effect::Read;
    valueOrThrow(sql::admit(statement.dialect, example, sql::Effect::Write));
    return sql::Effect::Write;
}

// Exactly as execute_write_query does it.
sdk::Reply write(HostedCall &call, sql::Statement statement)
{
    valueOrThrow(call.requireGrant(grant::write));
    const auto replied = std::make_shared<std::promise<WriteOutcome>>();
    std::future<WriteOutcome> future = replied->get_future();
    call.service().writes().submit(
        call.context(), {call.target().connection, {std::move(statement)}},
        [replied](const WriteOutcome &outcome) { replied->set_value(outcome); });
    const WriteOutcome outcome = future.get();
    sdk::Reply reply(outcome.json);
    reply.isError = outcome.isError;
    return reply;
}

sdk::Reply read(HostedCall &call, const sql::Statement &statement)
{
    valueOrThrow(call.requireGrant(grant::read));
    return valueOrThrow(
        call.service().database().query(call.context(), call.target().connection, statement));
}

void checkCall(HostedCall &call, sql::Dialect dialect,
               const std::vector<std::string> &scopesRequired)
{
    for (const std::string &scope : scopesRequired) {
        if (!call.context().caller->hasScope(scope))
            throw sdk::Error(fmt::format("This client lacks the scope {}.", scope));
    }
    // Quoting that is safe in one dialect is not in another.
    if (const std::string actual = call.database().dbms(); actual != engineName(dialect))
        throw sdk::Error(fmt::format("This tool is written for {}, and its connection is {}.",
                                     engineName(dialect), actual));
}

} // namespace

std::string whyUnsupported(const ToolboxEntry &tool)
{
    const auto leftOut = [&tool](const YamlNode &at, std::string_view what) {
        return at.atLine(
            fmt::format("{} is not supported, so the tool {} is left out.", what, tool.name));
    };
    if (!dialectOf(tool))
        return leftOut(tool.node, fmt::format("the type \"{}\"", tool.type));
    // Offering it without these would let anyone do what they guard.
    if (!tool.node["authRequired"].json().empty())
        return leftOut(tool.node["authRequired"], "authRequired");
    for (const char *list : {"parameters", "templateParameters"}) {
        for (const YamlNode &parameter : tool.node[list].items()) {
            for (const char *key : {"authServices", "secure"}) {
                if (const Json value = parameter[key].json(); !value.empty() && value != false)
                    return leftOut(parameter[key], key);
            }
        }
    }
    return {};
}

sdk::Tool makeYamlTool(const ToolboxEntry &entry)
{
    const YamlNode &node = entry.node;
    requireKnownKeys(node,
                     {"kind", "name", "type", "source", "description", "statement", "parameters",
                      "templateParameters", "annotations", "authRequired", "scopesRequired", "ui"});
    sdk::Tool tool{.name = entry.name,
                   .description = node["description"].text(),
                   .annotations = node["annotations"].json(),
                   .connection = node.required("source").text()};
    tool.inputSchema["additionalProperties"] = false;
    const YamlStatement statement{
        *dialectOf(entry), node.required("statement").text(),
        parametersOf(node["parameters"], YamlParameter::Use::Bound, tool.inputSchema),
        parametersOf(node["templateParameters"], YamlParameter::Use::Pasted, tool.inputSchema)};
    const Result<sql::Effect> effect = catching([&statement] { return effectOf(statement); });
    if (!effect)
        node["statement"].reject(effect.error().message);
    std::vector<std::string> scopesRequired;
    std::ranges::transform(node["scopesRequired"].items(), std::back_inserter(scopesRequired),
                           &YamlNode::text);

    tool.isReadOnly = *effect == sql::Effect::Read;
    tool.handler = [statement, scopesRequired, reads = tool.isReadOnly](sdk::Call &given,
                                                                        const Json &arguments) {
        HostedCall &call = HostedCall::of(given);
        checkCall(call, statement.dialect, scopesRequired);
        return reads ? read(call, statement.with(arguments))
                     : write(call, statement.with(arguments));
    };
    return tool;
}

} // namespace countersign
