#pragma once

#include "extensions/host/hosted_call.h"
#include "extensions/host/manifest.h"

#include <countersign/server.h>

#include <set>

namespace countersign {

// What an extension registered, kept to be replayed into each server that is built.
class Registrations final : public sdk::Server {
public:
    // Runs `handler` as a call of the extension, or says why not.
    using Invoker = std::function<Result<>(const CallContext &, HostedCall::Target,
                                           const std::function<void(sdk::Call &)> &handler)>;

    struct Surroundings {
        Service &service;
        std::string boundConnection;
        bool hasSeveralConnections;
        Invoker invoke; // Must keep these registrations alive.
    };

    void addTool(sdk::Tool tool) override;
    void addResource(sdk::Resource resource) override;
    void addPrompt(sdk::Prompt prompt) override;

    [[nodiscard]] Result<> replay(Registry &registry, const Surroundings &surroundings) const;
    // Those that single tools are bound to.
    [[nodiscard]] std::set<std::string> connections() const;
    // In place of what the file only claims.
    void listIn(ExtensionManifest &manifest) const;

private:
    std::vector<sdk::Tool> m_tools;
    std::vector<sdk::Resource> m_resources;
    std::vector<sdk::Prompt> m_prompts;
};

} // namespace countersign
