#pragma once

#include <countersign/database.h>

#include <QtPlugin>

#include <optional>

namespace countersign::sdk {

// Shown to the person as a table, in this order.
using Details = std::vector<std::pair<std::string, Json>>;

// One call to a tool. Valid until the handler returns.
class Call {
public:
    virtual ~Call();

    // Nothing means unknown; it is no decision about rights.
    [[nodiscard]] virtual std::optional<std::string> currentUser() const = 0;
    // Those on the caller's token. Empty with no token, or on a read-only connection.
    [[nodiscard]] virtual std::vector<std::string> currentScopes() const = 0;
    [[nodiscard]] bool hasScope(std::string_view scope) const;

    [[nodiscard]] virtual DatabaseAccess &database() = 0;

    // Blocks until the person has answered. True only if they approved, which covers one
    // transaction.
    [[nodiscard]] virtual bool
    requestWriteConfirmation(const std::string &description, const Details &details = {},
                             std::chrono::seconds timeout = std::chrono::seconds(60)) = 0;
    // After a false from the above: what to tell the agent, with the person's note if they left
    // one.
    [[nodiscard]] virtual std::string whyNotConfirmed() const = 0;

    [[nodiscard]] virtual bool isCancelled() const = 0;
};

struct Tool {
    std::string name;
    std::string description;
    Json inputSchema = {{"type", "object"}};
    bool isReadOnly = false;
    // May block, and runs on many threads at once. The arguments match the schema. A string is the
    // reply's text as it is; any other value is sent as JSON.
    std::function<Json(Call &, const Json &arguments)> handler;
};

class Server {
public:
    virtual ~Server();
    virtual void addTool(Tool tool) = 0;
};

// What a plugin's root object implements. Each function runs once each time it is enabled.
class Extension {
public:
    virtual ~Extension();

    virtual void registerWith(Server &server, const Json &config) = 0;
    virtual void setup(const Json &config);
    // After its last call has ended.
    virtual void teardown();
};

} // namespace countersign::sdk

#define COUNTERSIGN_EXTENSION_IID "countersign.Extension/1"
Q_DECLARE_INTERFACE(countersign::sdk::Extension, COUNTERSIGN_EXTENSION_IID)
