#include "extensions/host/extension_host.h"

#include "extensions/host/running_extension.h"
#include "mcp/base/text.h"

namespace countersign {
namespace {

template <typename Range, typename ModuleOf>
auto *findModule(Range &range, std::string_view module, ModuleOf moduleOf)
{
    const auto found = std::ranges::find_if(range, [&](const auto &item) {
        return equalsIgnoringCase(std::invoke(moduleOf, item), module);
    });
    return found == range.end() ? nullptr : &*found;
}

const std::string &moduleOfRunning(const std::shared_ptr<RunningExtension> &running)
{
    return running->settings().module;
}

} // namespace

ExtensionHost::ExtensionHost(Service &service, QStringList folders, Task onChanged)
    : m_service(service), m_folders(std::move(folders)), m_onChanged(std::move(onChanged))
{
    m_worker.setMaxThreadCount(1);
    m_worker.setExpiryTimeout(-1);
}

ExtensionHost::~ExtensionHost()
{
    apply({});
    waitUntilApplied();
    // A handler that ignores its cancellation must not call back into a host that is gone.
    for (const Running &stuck : m_draining)
        stuck->retire([] {});
    waitUntilApplied();
}

void ExtensionHost::apply(std::vector<ExtensionSettings> enabled)
{
    m_worker.start([this, enabled = std::move(enabled)] {
        m_enabled = enabled;
        reconcile();
    });
}

void ExtensionHost::waitUntilApplied()
{
    m_worker.waitForDone();
}

void ExtensionHost::reconcile()
{
    std::erase_if(m_failures, [this](const Failure &failure) {
        return !contains(m_enabled, failure.settings);
    });
    for (const Running &running : std::vector(m_running)) {
        if (!contains(m_enabled, running->settings()))
            retire(running);
    }
    // Before any extension's code runs, which may take long.
    publishTools();
    tearDownDrained();

    std::vector<ExtensionManifest> manifests = discoverExtensions(m_folders);
    for (const ExtensionSettings &enabled : m_enabled) {
        if (!findModule(manifests, enabled.module, &ExtensionManifest::module)) {
            manifests.push_back({.module = enabled.module,
                                 .name = enabled.module,
                                 .problem = fmt::format("There is no plugin of this name in {}.",
                                                        m_folders.front().toStdString())});
        }
    }
    startMissing(manifests);
    publishTools();
    tearDownDrained();

    std::vector<ExtensionStatus> statuses;
    statuses.reserve(manifests.size());
    for (ExtensionManifest &manifest : manifests)
        statuses.push_back(statusOf(std::move(manifest)));
    m_statuses.set(std::move(statuses));
    if (m_onChanged)
        m_onChanged();
}

void ExtensionHost::retire(const Running &extension)
{
    m_draining.push_back(extension);
    extension->retire([this] { m_worker.start([this] { reconcile(); }); });
    std::erase(m_running, m_draining.back());
}

void ExtensionHost::tearDownDrained()
{
    for (size_t i = m_draining.size(); i-- > 0;) {
        if (!m_draining[i]->isDrained())
            continue;
        m_draining[i]->tearDown();
        m_draining.erase(m_draining.begin() + std::ptrdiff_t(i));
    }
}

void ExtensionHost::startMissing(const std::vector<ExtensionManifest> &manifests)
{
    for (const ExtensionSettings &settings : m_enabled) {
        // A plugin has one root object, so its next setup waits for its last teardown.
        if (findModule(m_running, settings.module, moduleOfRunning)
            || findModule(m_draining, settings.module, moduleOfRunning)
            || std::ranges::count(m_failures, settings, &Failure::settings) > 0)
            continue;
        auto started = RunningExtension::start(
            m_service, *findModule(manifests, settings.module, &ExtensionManifest::module),
            settings);
        if (started)
            m_running.push_back(std::move(*started));
        else
            m_failures.push_back({settings, started.error().message});
    }
}

void ExtensionHost::publishTools()
{
    if (m_running == m_published)
        return;
    const std::vector<Running> candidates = m_running;
    std::vector<Provider> providers;
    std::ranges::transform(candidates, std::back_inserter(providers), &RunningExtension::provider);
    const std::vector<Result<>> outcomes = m_service.setProviders(providers);
    for (size_t i = 0; i < candidates.size(); ++i) {
        if (outcomes[i])
            continue;
        m_failures.push_back({candidates[i]->settings(), outcomes[i].error().message});
        retire(candidates[i]);
    }
    m_published = m_running;
}

ExtensionStatus ExtensionHost::statusOf(ExtensionManifest manifest) const
{
    using State = ExtensionStatus::State;
    const std::string module = manifest.module;
    if (const Running *running = findModule(m_running, module, moduleOfRunning)) {
        manifest.tools = (*running)->toolNames();
        return {std::move(manifest), State::Running};
    }
    if (const Failure *failure = findModule(
            m_failures, module, [](const Failure &failed) { return failed.settings.module; }))
        return {std::move(manifest), State::Failed, failure->problem};
    const std::string problem = manifest.problem;
    return {std::move(manifest),
            findModule(m_draining, module, moduleOfRunning) ? State::Stopping : State::Off,
            problem};
}

} // namespace countersign
