#pragma once

#include "mcp/access/call_context.h"
#include "mcp/protocol/schema_validator.h"

#include <map>

namespace countersign {

// {"success":false,"error":…}
[[nodiscard]] std::string failureJson(const Error &error);

struct ToolResult {
    std::string contentJson; // A list of MCP content blocks.
    bool isError = false;
    std::string structuredJson;

    [[nodiscard]] static ToolResult text(std::string_view text, bool isError = false);
    [[nodiscard]] static ToolResult failure(const Error &error);
    [[nodiscard]] static ToolResult of(const Result<std::string> &textOrFailure);
};

// Picks the callers for whom something holds. An empty one picks all.
using Audience = std::function<bool(const CallContext &)>;

[[nodiscard]] bool includes(const Audience &audience, const CallContext &call);

struct Tool {
    using Reply = std::function<void(const ToolResult &)>;

    std::string name;
    std::string description;
    std::string inputSchemaJson;
    bool isReadOnly = false;
    std::string outputSchemaJson;
    std::string annotationsJson;                // Other than readOnlyHint.
    std::vector<std::string> unlistedArguments; // Strings that it takes, and does not advertise.
    // A tool that is not listed can still be called, so that its refusal can say why.
    Audience isListedFor;
    // To other callers it is as if it had never been added. So too for resources and prompts.
    Audience existsFor;
    // What a caller is shown in place of inputSchemaJson.
    std::function<std::string(const CallContext &)> listedSchemaFor;
    // The scopes without which this call is sure to be refused, so that its caller can be sent to
    // get them first. It enforces nothing, and the arguments may not match the schema.
    std::function<std::vector<std::string>(const CallContext &, const Json &arguments)> scopesFor;
    // May block, and may reply later from any thread; exactly once. The arguments match the schema.
    std::function<void(const CallContext &, const Json &arguments, Reply)> call;
};

using Arguments = std::map<std::string, std::string>;
using Completer = std::function<Result<std::vector<std::string>>(
    const CallContext &, std::string_view argument, std::string_view typed)>;

struct ResourceContent {
    std::string data;
    bool isBinary = false;

    [[nodiscard]] static ResourceContent ofText(std::string text) { return {std::move(text)}; }
};

// A template if its URI has {variables}.
struct Resource {
    std::string uri;
    std::string name;
    std::string description;
    std::string mimeType;
    std::function<Result<ResourceContent>(const CallContext &, const Arguments &variables)> read;
    Completer complete;
    Audience existsFor;

    [[nodiscard]] bool isTemplate() const { return uri.find('{') != std::string::npos; }
    [[nodiscard]] std::optional<Arguments> match(std::string_view candidate) const;
};

struct Prompt {
    struct Argument {
        std::string name;
        std::string description;
        bool isRequired = true;
    };

    std::string name;
    std::string description;
    std::vector<Argument> arguments;
    // Gives the list of MCP messages, as JSON text.
    std::function<Result<std::string>(const CallContext &, const Arguments &)> render;
    Completer complete;
    Audience existsFor;
};

// All that one server offers. It is filled once, then shared as an immutable snapshot.
// A name that is taken is an error, never an override.
class Registry {
public:
    struct RegisteredTool : Tool {
        SchemaValidator validator;

        [[nodiscard]] std::string listingFor(const CallContext &call) const;
    };

    [[nodiscard]] Result<> add(Tool tool);
    [[nodiscard]] Result<> add(Resource resource);
    [[nodiscard]] Result<> add(Prompt prompt);

    [[nodiscard]] const std::vector<RegisteredTool> &tools() const { return m_tools; }
    [[nodiscard]] const std::vector<Resource> &resources() const { return m_resources; }
    [[nodiscard]] const std::vector<Prompt> &prompts() const { return m_prompts; }

    // Null if there is none for this caller.
    [[nodiscard]] const RegisteredTool *tool(const CallContext &call, std::string_view name) const;
    [[nodiscard]] const Resource *resource(const CallContext &call,
                                           std::string_view uriOrTemplate) const;
    // Fits templates too.
    [[nodiscard]] const Resource *resourceAt(const CallContext &call, std::string_view uri) const;
    [[nodiscard]] const Prompt *prompt(const CallContext &call, std::string_view name) const;

    std::string instructions;

private:
    std::vector<RegisteredTool> m_tools;
    std::vector<Resource> m_resources;
    std::vector<Prompt> m_prompts;
};

// Adds to a server that is being built, after the built-in tools.
using Provider = std::function<Result<>(Registry &)>;

} // namespace countersign
