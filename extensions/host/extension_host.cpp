#include "extensions/host/extension_host.h"

#include "extensions/host/exceptions.h"
#include "extensions/host/extension_config.h"
#include "extensions/host/file_names.h"
#include "extensions/host/loading.h"
#include "extensions/host/running_extension.h"
#include "mcp/base/text.h"

#include <QScopeGuard>
#include <countersign/providers.h>

namespace countersign {
namespace {

using State = ExtensionStatus::State;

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

// What is bound to one of these exists for no client, so nobody else would hear of it.
void noteMissingConnections(ExtensionManifest &manifest, RunningExtension &running,
                            const Settings &settings)
{
    std::set<std::string> names = running.registrations().connections();
    names.insert(running.settings().connection);
    for (const std::string &name : names) {
        if (!name.empty() && !settings.connection(name))
            manifest.notes.push_back(fmt::format(
                "No connection \"{}\" is served, so what is bound to it is offered to nobody.",
                abbreviated(name)));
    }
}

std::string providerName(size_t index)
{
    return fmt::format("provider {}", index + 1);
}

} // namespace

ExtensionHost::ExtensionHost(Service &service, Options options)
    : m_service(service), m_options(std::move(options))
{
    m_worker.setMaxThreadCount(1);
    m_worker.setExpiryTimeout(-1);
}

ExtensionHost::~ExtensionHost()
{
    m_worker.start([this] {
        m_settings.extensions.clear();
        for (const Running &running : std::vector(m_running))
            retire(running);
        // A handler that ignores its cancellation must not call back into a host that is gone.
        for (const Running &draining : m_draining)
            draining->retire([] {});
        tearDownDrained();
    });
    waitUntilApplied();
}

void ExtensionHost::apply(Settings settings, Digests vetted)
{
    m_worker.start([this, settings = std::move(settings), vetted = std::move(vetted)] {
        m_settings = settings;
        m_vetted = vetted;
        reconcile();
    });
}

void ExtensionHost::reload(std::string module)
{
    m_worker.start([this, module = std::move(module)] {
        std::erase_if(m_failures, [&module](const Failure &failure) {
            return equalsIgnoringCase(failure.settings.module, module);
        });
        if (const Running *running = findModule(m_running, module, moduleOfRunning))
            retire(*running);
        reconcile();
    });
}

void ExtensionHost::waitUntilApplied()
{
    m_worker.waitForDone();
}

void ExtensionHost::reconcile()
{
    discover();
    std::erase_if(m_failures, [this](const Failure &failure) {
        return !isCurrent(failure.settings, failure.digest);
    });
    for (const Running &running : std::vector(m_running)) {
        // Native code stays as it was loaded.
        const ExtensionManifest *manifest =
            findModule(m_manifests, moduleOfRunning(running), &ExtensionManifest::module);
        const bool isNative =
            manifest && manifest->kind == ExtensionKind::Native && !manifest->path.isEmpty();
        if (!isCurrent(running->settings(), isNative ? manifest->digest : running->digest()))
            retire(running);
    }
    tearDownDrained();
    startMissing();
    publishTools();
    tearDownDrained();

    std::vector<ExtensionStatus> statuses = m_failedProviders;
    for (const ExtensionManifest &manifest : m_manifests)
        statuses.push_back(statusOf(manifest));
    m_statuses.set(std::move(statuses));
    if (m_options.onChanged)
        m_options.onChanged();
}

void ExtensionHost::discover()
{
    std::vector<ExtensionManifest> found;
    for (const QFileInfo &file : extensionFiles(m_options.folders)) {
        const std::string module = file.baseName().toStdString();
        if (m_options.findsOnlyEnabled && !m_settings.extension(module))
            continue;
        if (std::string problem = whyAmbiguous(file); !problem.empty()) {
            found.push_back({.module = module, .name = module, .problem = std::move(problem)});
            continue;
        }
        std::string digest = codeDigestOf(file.absoluteFilePath());
        const ExtensionManifest *known =
            findModule(m_manifests, module, &ExtensionManifest::module);
        const bool isUnchanged =
            known && known->digest == digest && known->path == file.absoluteFilePath();
        found.push_back(isUnchanged ? *known : readManifest(file, std::move(digest), m_settings));
    }
    for (const ExtensionSettings &enabled : m_settings.extensions) {
        if (!findModule(found, enabled.module, &ExtensionManifest::module)) {
            found.push_back({.module = enabled.module,
                             .name = enabled.module,
                             .problem = whyNotFound(enabled.module, m_options.folders.front())});
        }
    }
    m_manifests = std::move(found);
}

bool ExtensionHost::isCurrent(const ExtensionSettings &settings, const std::string &digest) const
{
    return contains(m_settings.extensions, settings)
           && findModule(m_manifests, settings.module, &ExtensionManifest::module)->digest
                  == digest;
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

void ExtensionHost::startMissing()
{
    for (const ExtensionSettings &settings : m_settings.extensions) {
        const ExtensionManifest &manifest =
            *findModule(m_manifests, settings.module, &ExtensionManifest::module);
        const auto vetted = m_vetted.find(settings.module);
        // One with a problem runs no code, and only fails.
        const bool isUnvetted = vetted != m_vetted.end() && vetted->second != manifest.digest
                                && manifest.problem.empty();
        // A plugin has one root object, so its next setup waits for its last teardown.
        if (findModule(m_running, settings.module, moduleOfRunning)
            || (manifest.kind == ExtensionKind::Native
                && findModule(m_draining, settings.module, moduleOfRunning))
            || std::ranges::count(m_failures, settings, &Failure::settings) > 0 || isUnvetted)
            continue;
        if (const Result<Running> started = catching([&] { return start(settings, manifest); }))
            m_running.push_back(*started);
        else
            m_failures.push_back({settings, manifest.digest, started.error().message});
    }
}

ExtensionHost::Running ExtensionHost::start(const ExtensionSettings &settings,
                                            const ExtensionManifest &manifest)
{
    Json config = valueOrThrow(ownConfig(manifest, settings.config));
    addServerFacts(config, m_service, m_settings, settings, m_options.transport);

    QFile marker(m_options.loadingMarker);
    if (manifest.kind == ExtensionKind::Native && !m_options.loadingMarker.isEmpty()
        && marker.open(QFile::WriteOnly | QFile::Unbuffered))
        marker.write(settings.module.c_str());
    const auto survived =
        qScopeGuard([&marker] { std::ignore = marker.isOpen() && marker.remove(); });

    const auto activity = activityOf(manifest.module);
    auto running =
        std::make_shared<RunningExtension>(m_service, settings, manifest.digest, activity);
    running->start(loadExtension(manifest, m_settings, activity), config);
    return running;
}

void ExtensionHost::publishTools()
{
    const bool hasSeveral = m_settings.connections.size() > 1;
    if (m_published == std::pair(m_running, hasSeveral))
        return;

    std::vector<Provider> providers;
    for (const sdk::RegisteredProvider &compiledIn : sdk::registeredProviders()) {
        providers.emplace_back([&, name = providerName(providers.size())](Registry &registry) {
            const auto running = std::make_shared<RunningExtension>(
                m_service, ExtensionSettings{.module = name, .scopes = compiledIn.scopes}, "",
                activityOf(name));
            return catching([&] { compiledIn.run(running->registrations()); }).and_then([&] {
                return running->addTo(registry, hasSeveral);
            });
        });
    }
    const size_t compiledInCount = providers.size();
    const std::vector<Running> candidates = m_running;
    for (const Running &running : candidates)
        providers.emplace_back([&running, hasSeveral](Registry &registry) {
            return running->addTo(registry, hasSeveral);
        });

    const std::vector<Result<>> outcomes = m_service.setProviders(providers);
    m_failedProviders.clear();
    for (size_t i = 0; i < outcomes.size(); ++i) {
        if (outcomes[i])
            continue;
        if (i < compiledInCount) {
            const std::string name = providerName(i);
            m_failedProviders.push_back({{.module = name, .name = name},
                                         State::Failed,
                                         outcomes[i].error().message,
                                         activityOf(name)});
        } else {
            const Running &failed = candidates[i - compiledInCount];
            m_failures.push_back(
                {failed->settings(), failed->digest(), outcomes[i].error().message});
            retire(failed);
        }
    }
    m_published = {m_running, hasSeveral};
}

ExtensionStatus ExtensionHost::statusOf(ExtensionManifest manifest)
{
    const std::string module = manifest.module;
    ExtensionStatus status{.problem = manifest.problem, .activity = activityOf(module)};
    if (const Running *running = findModule(m_running, module, moduleOfRunning)) {
        status.state = State::Running;
        (*running)->registrations().listIn(manifest);
        noteMissingConnections(manifest, **running, m_settings);
        if ((*running)->digest() != manifest.digest)
            manifest.notes.emplace_back(
                "Its file has changed. Restart Countersign to use the new one.");
    } else if (const Failure *failure = findModule(m_failures, module, [](const Failure &failed) {
                   return failed.settings.module;
               })) {
        status.state = State::Failed;
        if (status.problem.empty())
            status.problem = failure->problem;
    } else if (findModule(m_draining, module, moduleOfRunning)) {
        status.state = State::Stopping;
    }
    status.manifest = std::move(manifest);
    return status;
}

std::shared_ptr<ExtensionActivity> ExtensionHost::activityOf(const std::string &module)
{
    auto &activity = m_activities[module];
    if (!activity)
        activity = std::make_shared<ExtensionActivity>(
            m_options.onLog ? std::bind_front(m_options.onLog, module) : ExtensionActivity::Echo());
    return activity;
}

} // namespace countersign
