#include "mcp/protocol/methods.h"

#include "mcp/base/text.h"
#include "mcp/protocol/revisions.h"

#include <QByteArray>
#include <nlohmann/json.hpp>

namespace countersign {
namespace {

constexpr std::string_view capabilitiesJson =
    R"({"tools":{"listChanged":true},"resources":{"listChanged":true,"subscribe":true},)"
    R"("prompts":{"listChanged":true},"completions":{},"logging":{}})";

void failWithInvalidParams(Call &call, std::string message)
{
    call.fail({RpcError::InvalidParams, std::move(message)});
}

void initialize(Call &call)
{
    const auto *known =
        std::ranges::find(revision::legacy, stringMember(call.params(), "protocolVersion"));
    call.session()->shakeHands(known == revision::legacy.end() ? revision::legacy.front() : *known,
                               member(call.params(), "capabilities"));
    call.succeed(JsonObjectText()
                     .string("protocolVersion", call.session()->revision())
                     .raw("capabilities", capabilitiesJson)
                     .raw("serverInfo", serverInfoJson())
                     .stringIfAny("instructions", call.registry().instructions));
}

void discover(Call &call)
{
    call.succeedCacheable(JsonObjectText()
                              .raw("supportedVersions", supportedVersionsJson())
                              .raw("capabilities", capabilitiesJson)
                              .stringIfAny("instructions", call.registry().instructions));
}

void ping(Call &call)
{
    call.succeed({});
}

void setLogLevel(Call &call)
{
    const std::string_view level = stringMember(call.params(), "level");
    if (!logSeverity(level))
        return failWithInvalidParams(call, "That is not a log level.");
    call.session()->setLogLevel(std::string(level));
    call.succeed({});
}

// Every list fits one page, so no cursor was ever given out.
template <typename Item, typename IsListed, typename ToText>
void list(Call &call, std::string_view key, const std::vector<Item> &items, IsListed isListed,
          ToText toText)
{
    if (!member(call.params(), "cursor").is_null())
        return failWithInvalidParams(call, "That cursor is not known.");
    std::vector<std::string> listed;
    for (const Item &item : items) {
        if (includes(item.existsFor, call.context()) && isListed(item))
            listed.push_back(toText(item));
    }
    call.succeedCacheable(JsonObjectText().raw(key, jsonArray(listed, std::identity())));
}

void listTools(Call &call)
{
    list(
        call, "tools", call.registry().tools(),
        [&call](const Tool &tool) { return includes(tool.isListedFor, call.context()); },
        [&call](const Registry::RegisteredTool &tool) { return tool.listingFor(call.context()); });
}

std::string resourceJson(const Resource &resource)
{
    return JsonObjectText()
        .string(resource.isTemplate() ? "uriTemplate" : "uri", resource.uri)
        .string("name", resource.name)
        .stringIfAny("description", resource.description)
        .stringIfAny("mimeType", resource.mimeType)
        .finish();
}

void listResources(Call &call)
{
    list(call, "resources", call.registry().resources(),
         std::not_fn(std::mem_fn(&Resource::isTemplate)), resourceJson);
}

void listResourceTemplates(Call &call)
{
    list(call, "resourceTemplates", call.registry().resources(), std::mem_fn(&Resource::isTemplate),
         resourceJson);
}

std::string promptJson(const Prompt &prompt)
{
    const auto argumentJson = [](const Prompt::Argument &argument) {
        return JsonObjectText()
            .string("name", argument.name)
            .stringIfAny("description", argument.description)
            .boolean("required", argument.isRequired)
            .finish();
    };
    return JsonObjectText()
        .string("name", prompt.name)
        .stringIfAny("description", prompt.description)
        .raw("arguments", jsonArray(prompt.arguments, argumentJson))
        .finish();
}

void listPrompts(Call &call)
{
    list(
        call, "prompts", call.registry().prompts(), [](const Prompt &) { return true; },
        promptJson);
}

void callTool(Call &call)
{
    const Registry::RegisteredTool *tool =
        call.registry().tool(call.context(), stringMember(call.params(), "name"));
    if (!tool)
        return failWithInvalidParams(
            call, fmt::format("There is no tool \"{}\".", call.context().operation));

    const auto reply = [self = call.shared_from_this()](const ToolResult &result) {
        // Legacy clients take only objects there.
        const bool isStructured = self->isModern() ? !result.structuredJson.empty()
                                                   : result.structuredJson.starts_with('{');
        self->succeed({R"("content":)", result.contentJson,
                       isStructured ? R"(,"structuredContent":)" : "",
                       isStructured ? result.structuredJson : std::string_view(),
                       result.isError ? R"(,"isError":true)" : ""},
                      result.isError ? "The tool reported an error." : "");
    };
    static const Json none = Json::object();
    const Json &given = member(call.params(), "arguments");
    const Json &arguments = given.is_null() ? none : given;
    if (const Result<> valid = tool->validator.validate(arguments); !valid)
        return reply(ToolResult::failure(
            {Error::Code::Invalid,
             "The arguments do not match the tool's schema. " + valid.error().message}));
    tool->call(call.context(), arguments, reply);
}

std::string contentJson(std::string_view uri, const Resource &resource,
                        const ResourceContent &content)
{
    JsonObjectText object;
    object.string("uri", uri).stringIfAny("mimeType", resource.mimeType);
    if (content.isBinary)
        return object
            .string("blob", QByteArray::fromStdString(content.data).toBase64().toStdString())
            .finish();
    return object.string("text", content.data).finish();
}

void failAsUnknownResource(Call &call, std::string message)
{
    call.fail({call.isModern() ? RpcError::InvalidParams : RpcError::LegacyUnknownResource,
               std::move(message), 200,
               JsonObjectText().string("uri", stringMember(call.params(), "uri")).finish()});
}

void readResource(Call &call)
{
    const std::string_view uri = stringMember(call.params(), "uri");
    const Resource *resource = call.registry().resourceAt(call.context(), uri);
    if (!resource)
        return failAsUnknownResource(call, "There is no such resource.");

    const Result<ResourceContent> content = resource->read(call.context(), *resource->match(uri));
    if (!content && content.error().code == Error::Code::NotFound)
        return failAsUnknownResource(call, content.error().message);
    if (!content)
        return call.fail({RpcError::Internal, content.error().message});
    call.succeedCacheable(
        JsonObjectText().raw("contents", "[" + contentJson(uri, *resource, *content) + "]"));
}

void subscribe(Call &call)
{
    const std::string_view uri = stringMember(call.params(), "uri");
    if (!call.registry().resourceAt(call.context(), uri))
        return failAsUnknownResource(call, "There is no such resource.");
    if (!call.session()->watch(uri))
        return failWithInvalidParams(
            call, fmt::format("The limit is {} subscriptions, to addresses of up to {} KiB.",
                              maxWatchedResources, maxWatchedUriBytes >> 10));
    call.succeed({});
}

void unsubscribe(Call &call)
{
    call.session()->unwatch(stringMember(call.params(), "uri"));
    call.succeed({});
}

void getPrompt(Call &call)
{
    const Prompt *prompt =
        call.registry().prompt(call.context(), stringMember(call.params(), "name"));
    if (!prompt)
        return failWithInvalidParams(
            call, fmt::format("There is no prompt \"{}\".", call.context().operation));
    Arguments arguments;
    for (const Prompt::Argument &argument : prompt->arguments) {
        const Json &value = member(member(call.params(), "arguments"), argument.name);
        if (value.is_string())
            arguments[argument.name] = value.get<std::string>();
        else if (argument.isRequired || !value.is_null())
            return failWithInvalidParams(
                call, fmt::format("The prompt needs the argument \"{}\", as text.", argument.name));
    }
    const Result<std::string> messages = prompt->render(call.context(), arguments);
    if (!messages)
        return call.fail({RpcError::Internal, messages.error().message});
    call.succeed({R"("messages":)", *messages});
}

void complete(Call &call)
{
    constexpr size_t maxValues = 100;
    const Json &argument = member(call.params(), "argument");
    const Json &reference = member(call.params(), "ref");
    const Resource *resource =
        call.registry().resource(call.context(), stringMember(reference, "uri"));
    const Prompt *prompt = call.registry().prompt(call.context(), stringMember(reference, "name"));
    if (!resource && !prompt)
        return failWithInvalidParams(call, "There is no such prompt or resource.");

    const Completer &completer = resource ? resource->complete : prompt->complete;
    const std::string_view typed = stringMember(argument, "value");
    auto offered = completer ? completer(call.context(), stringMember(argument, "name"), typed)
                             : std::vector<std::string>();
    if (!offered)
        return call.fail({RpcError::Internal, offered.error().message});
    std::vector<std::string> &values = *offered;
    std::erase_if(values, [typed](const std::string &value) {
        return !startsWithIgnoringCase(value, typed);
    });
    const size_t total = values.size();
    values.resize(std::min(total, maxValues));
    call.succeed({R"("completion":)", JsonObjectText()
                                          .raw("values", jsonArray(values, jsonString))
                                          .number("total", std::int64_t(total))
                                          .boolean("hasMore", total > maxValues)
                                          .finish()});
}

using enum Method::Era;

constexpr Method methods[] = {{"tools/call", Both, callTool, true},
                              {"resources/read", Both, readResource, true},
                              {"prompts/get", Both, getPrompt, true},
                              {"tools/list", Both, listTools},
                              {"resources/list", Both, listResources},
                              {"resources/templates/list", Both, listResourceTemplates},
                              {"prompts/list", Both, listPrompts},
                              {"completion/complete", Both, complete, true},
                              {"server/discover", Modern, discover},
                              {"initialize", Legacy, initialize},
                              {"ping", Legacy, ping},
                              {"resources/subscribe", Legacy, subscribe},
                              {"resources/unsubscribe", Legacy, unsubscribe},
                              {"logging/setLevel", Legacy, setLogLevel}};

} // namespace

const Method *findMethod(std::string_view name, bool isModern)
{
    const Method *found = std::ranges::find(methods, name, &Method::name);
    return found == std::end(methods) || found->era == (isModern ? Legacy : Modern) ? nullptr
                                                                                    : found;
}

} // namespace countersign
