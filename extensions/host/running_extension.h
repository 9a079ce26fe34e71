#pragma once

#include "extensions/host/registrations.h"

namespace countersign {

namespace sdk {
class Extension;
}

// One enabling of an extension, from register and setup to teardown.
class RunningExtension : public std::enable_shared_from_this<RunningExtension> {
public:
    RunningExtension(Service &service, ExtensionSettings settings, std::string digest,
                     std::shared_ptr<ExtensionActivity> activity);

    // Runs the extension's own code, which may take any time, and throws what that throws.
    void start(std::shared_ptr<sdk::Extension> extension, const Json &config);

    [[nodiscard]] const ExtensionSettings &settings() const { return m_settings; }
    [[nodiscard]] const std::string &digest() const { return m_digest; }
    [[nodiscard]] Registrations &registrations() { return m_registrations; }
    [[nodiscard]] Result<> addTo(Registry &registry, bool hasSeveralConnections);

    // Takes no more calls. If any are in flight, the last to end runs `onDrained`.
    void retire(Task onDrained);
    [[nodiscard]] bool isDrained() const;
    void tearDown();

private:
    [[nodiscard]] Result<> invoke(const CallContext &context, HostedCall::Target target,
                                  const std::function<void(sdk::Call &)> &handler);

    Service &m_service;
    const ExtensionSettings m_settings;
    const std::string m_digest;
    const std::shared_ptr<ExtensionActivity> m_activity;
    std::shared_ptr<sdk::Extension> m_extension;
    Registrations m_registrations;

    mutable std::mutex m_mutex;
    size_t m_callsInFlight = 0;
    std::atomic<bool> m_isRetired = false;
    Task m_onDrained;
};

} // namespace countersign
