#pragma once

#include <countersign/server.h>

// For a program that embeds the server, and has tools of its own compiled in.
namespace countersign::sdk {

// The same as call.resolve(dsnArgument).
using ToolContextFunc = std::function<ToolContext(Call &call, const std::string &dsnArgument)>;
// Runs once for each server that is built, after the built-in tools, so it must keep no state that
// only one may have.
using ToolProvider = std::function<void(Server &server, const ToolContextFunc &resolve)>;

struct RegisteredProvider {
    ToolProvider provide;
    std::vector<std::string> scopes;

    void run(Server &server) const;
};

// From main(), before a server is built. Throws std::logic_error for a null provider, or too late.
void registerProvider(ToolProvider provider,
                      std::vector<std::string> scopes = {"db:read", "db:write"});
// In the order of their registration, which this closes.
[[nodiscard]] const std::vector<RegisteredProvider> &registeredProviders();
// Lets every registered provider add to `server`.
void runProviders(Server &server);
// Only for tests, while no server exists.
void resetProvidersForTest();

} // namespace countersign::sdk
