#pragma once

#include "extensions/host/activity.h"
#include "extensions/host/discovery.h"
#include "mcp/base/event_loop.h"
#include "mcp/base/snapshot.h"
#include "mcp/settings/settings.h"

#include <QThreadPool>

#include <map>

namespace countersign {

class RunningExtension;
class Service;

struct ExtensionStatus {
    enum class State { Off, Running, Stopping, Failed };

    ExtensionManifest manifest; // While it runs, with what it really registered.
    State state = State::Off;
    std::string problem;
    std::shared_ptr<const ExtensionActivity> activity;
};

// Keeps the server's extensions in step with the settings, on a thread of its own.
class ExtensionHost {
public:
    using Digests = std::map<std::string, std::string>; // By module.

    struct Options {
        QStringList folders;
        std::string transport = "http";
        Task onChanged; // On the host's thread.
        std::function<void(const std::string &module, std::string_view line)> onLog;
        // Holds a plugin's name while it loads, so that a crash can be blamed on it.
        QString loadingMarker;
        bool findsOnlyEnabled = false;
    };

    ExtensionHost(Service &service, Options options);
    // Drain the service first. Tears down in reverse load order.
    ~ExtensionHost();

    // Looks at the folders again, and starts, stops and reloads extensions to match. Returns at
    // once. Code that has a digest in `vetted` is started only if it still has that digest.
    void apply(Settings settings, Digests vetted = {});
    // Gives an extension that failed another try, or restarts one that runs.
    void reload(std::string module);
    void waitUntilApplied();

    // Every extension that was found, every one that is enabled and was not, and failed providers.
    [[nodiscard]] std::vector<ExtensionStatus> statuses() const { return *m_statuses.get(); }

private:
    using Running = std::shared_ptr<RunningExtension>;

    // Not tried again until its settings or its code change.
    struct Failure {
        ExtensionSettings settings;
        std::string digest;
        std::string problem;
    };

    void reconcile();
    void discover();
    [[nodiscard]] bool isCurrent(const ExtensionSettings &settings,
                                 const std::string &digest) const;
    void retire(const Running &extension);
    void tearDownDrained();
    void startMissing();
    [[nodiscard]] Running start(const ExtensionSettings &settings,
                                const ExtensionManifest &manifest);
    void publishTools();
    [[nodiscard]] ExtensionStatus statusOf(ExtensionManifest manifest);
    [[nodiscard]] std::shared_ptr<ExtensionActivity> activityOf(const std::string &module);

    Service &m_service;
    const Options m_options;
    Snapshot<std::vector<ExtensionStatus>> m_statuses;

    // These belong to the worker.
    Settings m_settings;
    Digests m_vetted;
    std::vector<ExtensionManifest> m_manifests;
    std::vector<Running> m_running;
    std::vector<Running> m_draining;
    std::vector<Failure> m_failures;
    std::vector<ExtensionStatus> m_failedProviders;
    std::optional<std::pair<std::vector<Running>, bool>> m_published;
    std::map<std::string, std::shared_ptr<ExtensionActivity>> m_activities;
    QThreadPool m_worker;
};

} // namespace countersign
