#include "extensions/host/registrations.h"

#include "extensions/host/exceptions.h"
#include "mcp/base/text.h"
#include "mcp/tools/builtin_tools.h"

namespace countersign {
namespace {

using Surroundings = Registrations::Surroundings;

template <typename Item>
void addWithHandler(std::vector<Item> &items, Item item, const std::string &name)
{
    if (!item.handler)
        throw sdk::Error(name + " has no handler.");
    items.push_back(std::move(item));
}

template <typename T, typename Handler>
Result<T> invoke(const Surroundings &around, const CallContext &context, HostedCall::Target target,
                 Handler handler)
{
    T value{};
    RETURN_IF_FAILED(
        around.invoke(context, std::move(target), [&](sdk::Call &call) { value = handler(call); }));
    return value;
}

// Resources, prompts and completions only read.
HostedCall::Target readingTarget(const Surroundings &around, const Arguments &arguments = {})
{
    const bool isNamed = around.boundConnection.empty() && arguments.contains("connection");
    return {.connection = isNamed ? arguments.at("connection") : around.boundConnection,
            .isReadOnly = true};
}

std::string blockJson(const Json &block)
{
    const Json &text = member(block, "text");
    if (block.size() != 2 || !block.contains("text") || text.is_string())
        return toJsonText(block);
    return JsonObjectText().string("type", "text").string("text", toJsonText(text)).finish();
}

ToolResult resultOf(const sdk::Reply &reply, const std::optional<SchemaValidator> &outputSchema)
{
    if (outputSchema && !reply.isError) {
        if (const Result<> valid = outputSchema->validate(reply.structuredContent.value_or(Json()));
            !valid)
            throw sdk::Error("The tool's output does not match its own schema. "
                             + valid.error().message);
    }
    return {jsonArray(reply.content, blockJson), reply.isError,
            reply.structuredContent ? toJsonText(*reply.structuredContent) : ""};
}

// Whatever is bound to a connection would give it away, by its name or by its errors.
Audience usersOf(const std::string &connection, const Surroundings &around)
{
    if (connection.empty())
        return {};
    return [&connections = around.service.connections(), connection](const CallContext &call) {
        return connections.find(*call.caller, call.endpoint, connection).has_value();
    };
}

// Not being read-only is only the default, which many tools that just read leave as it is.
bool saysThatItWrites(const sdk::Tool &tool)
{
    return member(tool.annotations, "readOnlyHint") == false
           || member(tool.annotations, "destructiveHint").is_boolean();
}

bool hasOwnConnectionArgument(const sdk::Tool &tool)
{
    return member(tool.inputSchema, "properties").contains("connection");
}

// Empty for the caller's only one.
std::string connectionOf(const sdk::Tool &tool, const std::string &bound, const Json &arguments)
{
    return bound.empty() && !hasOwnConnectionArgument(tool)
               ? std::string(stringMember(arguments, "connection"))
               : bound;
}

Result<Tool> served(const sdk::Tool &tool, const Surroundings &around)
{
    const std::string bound = tool.connection.empty() ? around.boundConnection : tool.connection;
    std::optional<SchemaValidator> outputSchema;
    if (!tool.outputSchema.is_null()) {
        const auto compiled = SchemaValidator::compile(tool.outputSchema);
        RETURN_IF_FAILED(compiled);
        outputSchema = *compiled;
    }
    Json hints = tool.annotations.is_object() ? tool.annotations : Json::object();
    hints.erase("readOnlyHint");

    Tool made{tool.name,
              tool.description,
              toJsonText(tool.inputSchema),
              tool.isReadOnly,
              outputSchema ? toJsonText(tool.outputSchema) : "",
              toJsonText(hints)};
    DatabaseAccess &database = around.service.database();
    addDatabaseArguments(
        made,
        [&database,
         mayChoose = bound.empty() && around.hasSeveralConnections](const CallContext &call) {
            return mayChoose && database.connectionNames(call).size() > 1;
        },
        bound.empty() && tool.isReadOnly && database.checkDsnArgumentsAllowed());
    made.existsFor = usersOf(bound, around);
    if (!tool.isReadOnly && saysThatItWrites(tool)) {
        made.scopesFor = [&tool, &database, bound](const CallContext &call, const Json &arguments) {
            return scopesToWrite(database, call, connectionOf(tool, bound, arguments));
        };
    }
    made.call = [&tool, around, bound, outputSchema](
                    const CallContext &context, const Json &arguments, const Tool::Reply &reply) {
        const std::string named(stringMember(arguments, "connection"));
        if (!bound.empty() && !named.empty() && !hasOwnConnectionArgument(tool)
            && !equalsIgnoringCase(named, bound))
            return reply(ToolResult::failure(
                {Error::Code::Invalid,
                 "This tool has a connection of its own. Leave `connection` out."}));
        const HostedCall::Target target{connectionOf(tool, bound, arguments),
                                        std::string(stringMember(arguments, "index_dsn")),
                                        tool.isReadOnly};
        const auto result = invoke<ToolResult>(around, context, target, [&](sdk::Call &call) {
            return resultOf(tool.handler(call, arguments), outputSchema);
        });
        reply(result ? *result : ToolResult::failure(result.error()));
    };
    return made;
}

Completer served(const sdk::Completer &complete, const Surroundings &around)
{
    if (!complete)
        return {};
    return [&complete, around](const CallContext &context, std::string_view argument,
                               std::string_view typed) {
        return invoke<std::vector<std::string>>(
            around, context, readingTarget(around), [&](sdk::Call &call) {
                return complete(call, std::string(argument), std::string(typed));
            });
    };
}

ResourceContent contentOf(const Json &value)
{
    return value.is_binary()
               ? ResourceContent{{value.get_binary().begin(), value.get_binary().end()}, true}
               : ResourceContent{sdk::textOf(value)};
}

Resource served(const sdk::Resource &resource, const Surroundings &around)
{
    const auto read = [&resource, around](const CallContext &context, const Arguments &variables) {
        return invoke<ResourceContent>(
            around, context, readingTarget(around, variables),
            [&](sdk::Call &call) { return contentOf(resource.handler(call, variables)); });
    };
    return {resource.uri,
            resource.name.empty() ? resource.uri : resource.name,
            resource.description,
            resource.mimeType,
            read,
            served(resource.complete, around),
            usersOf(around.boundConnection, around)};
}

std::string messageJson(const Json &message)
{
    const bool hasRole = member(message, "role").is_string();
    const Json &content = hasRole ? member(message, "content") : message;
    const Json block =
        member(content, "type").is_string() ? content : sdk::Reply(content).content.front();
    return JsonObjectText()
        .string("role", hasRole ? stringMember(message, "role") : "user")
        .raw("content", blockJson(block))
        .finish();
}

Prompt served(const sdk::Prompt &prompt, const Surroundings &around)
{
    Prompt made{.name = prompt.name,
                .description = prompt.description,
                .complete = served(prompt.complete, around),
                .existsFor = usersOf(around.boundConnection, around)};
    for (const sdk::Prompt::Argument &argument : prompt.arguments)
        made.arguments.push_back({argument.name, argument.description, argument.isRequired});
    made.render = [&prompt, around](const CallContext &context, const Arguments &arguments) {
        return invoke<std::string>(
            around, context, readingTarget(around, arguments), [&](sdk::Call &call) {
                const Json messages = prompt.handler(call, arguments);
                return jsonArray(messages.is_array() ? messages : Json::array({messages}),
                                 messageJson);
            });
    };
    return made;
}

} // namespace

void Registrations::addTool(sdk::Tool tool)
{
    const std::string name = "The tool " + tool.name;
    addWithHandler(m_tools, std::move(tool), name);
}

void Registrations::addResource(sdk::Resource resource)
{
    const std::string name = "The resource " + resource.uri;
    addWithHandler(m_resources, std::move(resource), name);
}

void Registrations::addPrompt(sdk::Prompt prompt)
{
    const std::string name = "The prompt " + prompt.name;
    addWithHandler(m_prompts, std::move(prompt), name);
}

Result<> Registrations::replay(Registry &registry, const Surroundings &surroundings) const
{
    for (const sdk::Tool &tool : m_tools)
        RETURN_IF_FAILED(served(tool, surroundings).and_then([&registry](Tool &&made) {
            return registry.add(std::move(made));
        }));
    for (const sdk::Resource &resource : m_resources)
        RETURN_IF_FAILED(registry.add(served(resource, surroundings)));
    for (const sdk::Prompt &prompt : m_prompts)
        RETURN_IF_FAILED(registry.add(served(prompt, surroundings)));
    return {};
}

std::set<std::string> Registrations::connections() const
{
    std::set<std::string> names;
    std::ranges::transform(m_tools, std::inserter(names, names.end()), &sdk::Tool::connection);
    names.erase("");
    return names;
}

void Registrations::listIn(ExtensionManifest &manifest) const
{
    manifest.tools.clear();
    manifest.resources.clear();
    manifest.prompts.clear();
    for (const sdk::Tool &tool : m_tools)
        manifest.tools.push_back({tool.name, tool.description, toJsonText(tool.inputSchema)});
    std::ranges::transform(m_resources, std::back_inserter(manifest.resources),
                           &sdk::Resource::uri);
    std::ranges::transform(m_prompts, std::back_inserter(manifest.prompts), &sdk::Prompt::name);
}

} // namespace countersign
