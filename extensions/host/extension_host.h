#pragma once

#include "extensions/host/discovery.h"
#include "mcp/base/event_loop.h"
#include "mcp/base/snapshot.h"
#include "mcp/settings/settings.h"

#include <QThreadPool>

namespace countersign {

class RunningExtension;
class Service;

struct ExtensionStatus {
    enum class State { Off, Running, Stopping, Failed };

    ExtensionManifest manifest; // While it runs, `tools` are those that it really registered.
    State state = State::Off;
    std::string problem;

    bool operator==(const ExtensionStatus &) const = default;
};

// Keeps the server's extensions in step with the settings, on a thread of its own.
class ExtensionHost {
public:
    // `onChanged` runs on that thread.
    ExtensionHost(Service &service, QStringList folders, Task onChanged = {});
    // Drain the service first. Tears down in reverse load order.
    ~ExtensionHost();

    // Looks at the folders again, and starts and stops extensions to match. Returns at once.
    void apply(std::vector<ExtensionSettings> enabled);
    void waitUntilApplied();

    // Every extension that was found, and every one that is enabled and was not.
    [[nodiscard]] std::vector<ExtensionStatus> statuses() const { return *m_statuses.get(); }

private:
    using Running = std::shared_ptr<RunningExtension>;

    struct Failure {
        ExtensionSettings settings;
        std::string problem;
    };

    void reconcile();
    void retire(const Running &extension);
    void tearDownDrained();
    void startMissing(const std::vector<ExtensionManifest> &manifests);
    void publishTools();
    [[nodiscard]] ExtensionStatus statusOf(ExtensionManifest manifest) const;

    Service &m_service;
    const QStringList m_folders;
    const Task m_onChanged;
    Snapshot<std::vector<ExtensionStatus>> m_statuses;

    // These belong to the worker.
    std::vector<ExtensionSettings> m_enabled;
    std::vector<Running> m_running;
    std::vector<Running> m_published;
    std::vector<Running> m_draining;
    std::vector<Failure> m_failures; // Not tried again until their settings change.
    QThreadPool m_worker;
};

} // namespace countersign
