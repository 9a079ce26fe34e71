#pragma once

#include <countersign/arguments.h>

// Handlers may block, and run on many threads at once. An exception is the call's error.
namespace countersign::sdk {

struct Tool {
    std::string name;
    std::string description = {};
    Json inputSchema = {{"type", "object"}};
    Json outputSchema = {};
    bool isReadOnly = false; // Tells clients so, and makes it so: it cannot begin a transaction.
    Json annotations = {};   // MCP's other hints, such as {"idempotentHint": true}.
    std::string connection = {}; // Binds this one tool to a connection.
    // The arguments match the schema.
    std::function<Reply(Call &, const Json &arguments)> handler = {};
};

// Values for `argument`. Those that start with what the person has typed are offered.
using Completer = std::function<std::vector<std::string>(Call &, const std::string &argument,
                                                         const std::string &typed)>;

// A template if its URI has {variables}.
struct Resource {
    std::string uri;
    std::string name = {};
    std::string description = {};
    std::string mimeType = {};
    // A string is its text, Json::binary() its bytes, and anything else is sent as JSON.
    std::function<Json(Call &, const Json &variables)> handler = {};
    Completer complete = {};
};

struct Prompt {
    struct Argument {
        std::string name;
        std::string description = {};
        bool isRequired = true;
    };

    std::string name;
    std::string description = {};
    std::vector<Argument> arguments = {};
    // A string is one message from the user. A list holds such strings, or {"role", "content"}
    // objects whose content is a string or an MCP content block.
    std::function<Json(Call &, const Json &arguments)> handler = {};
    Completer complete = {};
};

// A name that is taken is the extension's error, and all that it registered is taken back.
class Server {
public:
    virtual ~Server();

    virtual void addTool(Tool tool) = 0;
    virtual void addResource(Resource resource) = 0;
    virtual void addPrompt(Prompt prompt) = 0;

    // For a handler of the form (Call &, std::string sku, int quantity), with one Argument for each
    // parameter after the first: a string, number, bool, Json, or a vector or optional of these.
    template <typename Handler>
    void addTool(Tool tool, std::vector<Argument> arguments, Handler handler)
    {
        addTyped(std::move(tool), std::move(arguments), std::function(std::move(handler)));
    }

private:
    template <typename Returned, typename... Types>
    void addTyped(Tool tool, std::vector<Argument> arguments,
                  std::function<Returned(Call &, Types...)> handler)
    {
        if (arguments.size() != sizeof...(Types))
            throw Error("The tool " + tool.name
                        + " needs one Argument for each parameter of its handler.");
        tool.inputSchema["additionalProperties"] = false;
        [&]<size_t... i>(std::index_sequence<i...>) {
            (detail::addProperty(tool.inputSchema, arguments[i],
                                 detail::schemaOf<std::decay_t<Types>>(),
                                 detail::isOptional<std::decay_t<Types>>),
             ...);
            tool.handler = [arguments, handler](Call &call,
                                                [[maybe_unused]] const Json &given) -> Reply {
                return handler(
                    call, detail::valueAs<std::decay_t<Types>>(detail::valueOf(given, arguments[i]),
                                                               arguments[i].name)...);
            };
        }(std::index_sequence_for<Types...>());
        addTool(std::move(tool));
    }
};

} // namespace countersign::sdk
