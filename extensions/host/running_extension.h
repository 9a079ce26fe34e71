#pragma once

#include "extensions/host/discovery.h"
#include "mcp/server/service.h"

namespace countersign {

namespace sdk {
class Extension;
struct Tool;
} // namespace sdk

// One enabling of an extension, from register and setup to teardown.
class RunningExtension : public std::enable_shared_from_this<RunningExtension> {
public:
    // Runs the extension's own code, which may take any time.
    [[nodiscard]] static Result<std::shared_ptr<RunningExtension>>
    start(Service &service, const ExtensionManifest &manifest, const ExtensionSettings &settings);
    RunningExtension(Service &service, sdk::Extension &extension, ExtensionSettings settings);
    ~RunningExtension();

    [[nodiscard]] const ExtensionSettings &settings() const { return m_settings; }
    [[nodiscard]] std::vector<std::string> toolNames() const;
    // Replays its registrations into a server that is being built.
    [[nodiscard]] Provider provider();

    // Takes no more calls. If any are in flight, the last to end runs `onDrained`.
    void retire(Task onDrained);
    [[nodiscard]] bool isDrained() const;
    void tearDown();

private:
    [[nodiscard]] ToolResult call(const sdk::Tool &tool, const CallContext &context,
                                  const Json &arguments);

    Service &m_service;
    sdk::Extension &m_extension;
    const ExtensionSettings m_settings;
    std::vector<sdk::Tool> m_tools;

    mutable std::mutex m_mutex;
    size_t m_callsInFlight = 0;
    Task m_onDrained; // Set once retired.
};

} // namespace countersign
