#include "mcp/protocol/registry.h"

#include "mcp/base/text.h"

#include <QRegularExpression>
#include <nlohmann/json.hpp>

namespace countersign {
namespace {

template <typename Item, typename Key>
const Item *findBy(const std::vector<Item> &items, Key key, std::string_view wanted)
{
    const auto found = std::ranges::find(items, wanted, key);
    return found == items.end() ? nullptr : &*found;
}

template <typename Item>
const Item *ifExistsFor(const CallContext &call, const Item *item)
{
    return item && includes(item->existsFor, call) ? item : nullptr;
}

tl::unexpected<Error> taken(std::string_view kind, std::string_view name)
{
    return fail(Error::Code::Invalid, "There is already a {} named \"{}\".", kind, name);
}

} // namespace

bool includes(const Audience &audience, const CallContext &call)
{
    return !audience || audience(call);
}

ToolResult ToolResult::text(std::string_view text, bool isError)
{
    ToolResult result{.isError = isError};
    result.contentJson.reserve(text.size() + text.size() / 4 + 32);
    result.contentJson = R"([{"type":"text","text":)";
    appendJsonString(result.contentJson, text);
    result.contentJson += "}]";
    return result;
}

std::string failureJson(const Error &error)
{
    return JsonObjectText().boolean("success", false).string("error", error.message).finish();
}

ToolResult ToolResult::failure(const Error &error)
{
    return text(failureJson(error), true);
}

ToolResult ToolResult::of(const Result<std::string> &textOrFailure)
{
    return textOrFailure ? text(*textOrFailure) : failure(textOrFailure.error());
}

std::optional<Arguments> Resource::match(std::string_view candidate) const
{
    Arguments variables;
    for (std::string_view rest = uri;;) {
        const std::string_view literal = rest.substr(0, rest.find('{'));
        if (!candidate.starts_with(literal))
            return std::nullopt;
        candidate.remove_prefix(literal.size());
        const size_t close = rest.find('}', literal.size());
        if (close == std::string_view::npos)
            return candidate.empty() ? std::optional(variables) : std::nullopt;

        const std::string name(rest.substr(literal.size() + 1, close - literal.size() - 1));
        rest.remove_prefix(close + 1);
        const std::string_view following = rest.substr(0, rest.find('{'));
        const std::string_view value =
            following.empty() ? candidate : candidate.substr(0, candidate.find(following));
        if (value.empty() || value.find('/') != std::string_view::npos)
            return std::nullopt;
        variables[name] = percentDecoded(value);
        candidate.remove_prefix(value.size());
    }
}

Result<> Registry::add(Tool tool)
{
    static const QRegularExpression validName(R"(\A[A-Za-z0-9_.-]{1,128}\z)");
    if (!validName.match(QString::fromStdString(tool.name)).hasMatch())
        return fail(Error::Code::Invalid,
                    "\"{}\" is no tool name: use 1 to 128 of A-Z a-z 0-9 _ . -",
                    abbreviated(tool.name));
    if (findBy(m_tools, &Tool::name, tool.name))
        return taken("tool", tool.name);
    const Result<Json> schema = parseJson(tool.inputSchemaJson);
    if (!schema || stringMember(*schema, "type") != "object")
        return fail(Error::Code::Invalid,
                    R"(The input schema of {} must be JSON with "type": "object".)", tool.name);
    Json accepted = *schema;
    for (const std::string &name : tool.unlistedArguments)
        accepted.merge_patch({{"properties", {{name, {{"type", "string"}}}}}});
    Result<SchemaValidator> validator = SchemaValidator::compile(accepted);
    RETURN_IF_FAILED(validator);

    tool.inputSchemaJson = toJsonText(*schema);
    m_tools.push_back({std::move(tool), std::move(*validator)});
    return {};
}

std::string Registry::RegisteredTool::listingFor(const CallContext &call) const
{
    JsonObjectText listing;
    listing.string("name", name)
        .stringIfAny("description", description)
        .raw("inputSchema", listedSchemaFor ? listedSchemaFor(call) : inputSchemaJson);
    if (!outputSchemaJson.empty())
        listing.raw("outputSchema", outputSchemaJson);
    const std::string annotations = JsonObjectText()
                                        .merge(isReadOnly ? R"({"readOnlyHint":true})" : "")
                                        .merge(annotationsJson)
                                        .finish();
    if (annotations != "{}")
        listing.raw("annotations", annotations);
    return listing.finish();
}

Result<> Registry::add(Resource resource)
{
    if (resource.uri.find(':') == std::string::npos
        || std::ranges::count(resource.uri, '{') != std::ranges::count(resource.uri, '}'))
        return fail(Error::Code::Invalid,
                    "\"{}\" is no resource address, such as orders://open/{{id}}.",
                    abbreviated(resource.uri));
    if (findBy(m_resources, &Resource::uri, resource.uri))
        return taken("resource", resource.uri);
    m_resources.push_back(std::move(resource));
    return {};
}

Result<> Registry::add(Prompt prompt)
{
    if (findBy(m_prompts, &Prompt::name, prompt.name))
        return taken("prompt", prompt.name);
    m_prompts.push_back(std::move(prompt));
    return {};
}

const Registry::RegisteredTool *Registry::tool(const CallContext &call, std::string_view name) const
{
    return ifExistsFor(call, findBy(m_tools, &Tool::name, name));
}

const Resource *Registry::resource(const CallContext &call, std::string_view uriOrTemplate) const
{
    return ifExistsFor(call, findBy(m_resources, &Resource::uri, uriOrTemplate));
}

const Resource *Registry::resourceAt(const CallContext &call, std::string_view uri) const
{
    // A fixed address goes before a template that also fits it.
    if (const Resource *fixed = resource(call, uri); fixed && !fixed->isTemplate())
        return fixed;
    const auto fitting = std::ranges::find_if(m_resources, [&](const Resource &other) {
        return other.match(uri) && includes(other.existsFor, call);
    });
    return fitting == m_resources.end() ? nullptr : &*fitting;
}

const Prompt *Registry::prompt(const CallContext &call, std::string_view name) const
{
    return ifExistsFor(call, findBy(m_prompts, &Prompt::name, name));
}

} // namespace countersign
