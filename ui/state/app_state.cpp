#include "ui/state/app_state.h"

#include "mcp/base/text.h"
#include "mcp/base/text_file.h"
#include "mcp/server/demo.h"

#include <QDirIterator>

namespace countersign::ui {
namespace {

constexpr std::chrono::seconds patienceForExtensions{2};

QString loadingMarkerOf(const Home &home)
{
    return home.path() + "/loading-extension";
}

} // namespace

AppState::AppState(Home home)
    : m_home(std::move(home)), m_configuration(m_home, std::bind_front(&AppState::codeDigest, this))
{
    // Before any page hears of it.
    connect(this, &AppState::statusChanged, this, &AppState::keepLastSeen);
    // Editors save in several steps.
    m_rescan.setSingleShot(true);
    m_rescan.setInterval(200);
    m_rescan.callOnTimeout(this, &AppState::rescanExtensions);
    connect(&m_extensionFiles, &QFileSystemWatcher::fileChanged, &m_rescan,
            qOverload<>(&QTimer::start));
    connect(&m_extensionFiles, &QFileSystemWatcher::directoryChanged, &m_rescan,
            qOverload<>(&QTimer::start));
}

AppState::~AppState()
{
    if (!m_service)
        return;
    m_service->drain();
    keepLastSeen();
}

Result<> AppState::start(bool addsDemo)
{
    auto service = Service::open(m_home, {m_approvals, m_configuration.keychainLookup(),
                                          fromAnyThread(&AppState::statusChanged),
                                          fromAnyThread(&AppState::showRequested)});
    RETURN_IF_FAILED(service);
    m_service = std::move(*service);
    m_extensions = std::make_unique<ExtensionHost>(
        *m_service, ExtensionHost::Options{.folders = extensionFolders(m_home),
                                           .onChanged = fromAnyThread(&AppState::extensionsChanged),
                                           .loadingMarker = loadingMarkerOf(m_home)});
    m_crashedExtension = readTextFile(loadingMarkerOf(m_home)).value_or("").toStdString();
    watchExtensionFiles();

    // Some clients list the tools only once, so the first should find them all.
    const auto listenOnceExtensionsAreUp = [this] {
        connect(this, &AppState::extensionsChanged, this, &AppState::startListening);
        QTimer::singleShot(patienceForExtensions, this, &AppState::startListening);
        applyExtensions();
    };
    const auto finishStarting = [this, addsDemo, listenOnceExtensionsAreUp] {
        disableCrashedExtension();
        if (!addsDemo)
            return listenOnceExtensionsAreUp();
        addDemo([this, listenOnceExtensionsAreUp](const Result<> &added) {
            if (!added && m_configuration.fileProblem().empty())
                m_startProblem = added.error().message;
            listenOnceExtensionsAreUp();
        });
    };
    connect(&m_configuration, &Configuration::changed, this, &AppState::apply);
    connect(&m_configuration, &Configuration::changed, this, finishStarting,
            Qt::ConnectionType(Qt::QueuedConnection | Qt::SingleShotConnection));
    m_configuration.start();
    return {};
}

QString AppState::url() const
{
    return QString("http://127.0.0.1:%1/mcp").arg(m_http.port != 0 ? m_http.port : settings().port);
}

void AppState::apply(const std::vector<std::string> &newDsns)
{
    applyToService(newDsns);
    applyExtensions();
    if (m_triedPort && m_triedPort != m_configuration.effective().port)
        listenForHttp();
    emit settingsChanged();
}

void AppState::applyToService(const std::vector<std::string> &newDsns)
{
    Settings served = m_configuration.effective();
    served.clients.insert(served.clients.end(), m_temporaryClients.begin(),
                          m_temporaryClients.end());
    m_expiryAlarm.watch(served);
    m_service->apply(served, newDsns);
}

void AppState::keepLastSeen()
{
    // Until the file has been read, every client would seem to be gone.
    if (m_triedPort && m_configuration.fileProblem().empty())
        m_lastSeen.update(settings(), m_service->clients());
}

void AppState::startListening()
{
    if (m_triedPort)
        return;
    if (const Result<> listening = m_service->listenForBridges(); !listening)
        m_startProblem = listening.error().message;
    listenForHttp();
}

void AppState::listenForHttp()
{
    m_triedPort = m_configuration.effective().port;
    const Result<int> port = m_service->listenForHttp(*m_triedPort);
    m_http = {port.value_or(0), port ? "" : port.error().message};
    if (!port)
        qWarning("%s", m_http.problem.c_str());
    emit statusChanged();
}

void AppState::rescanExtensions()
{
    watchExtensionFiles();
    m_codeDigests.clear();
    m_configuration.recheck();
    applyExtensions();
}

void AppState::reloadExtension(const std::string &module)
{
    rescanExtensions();
    m_extensions->reload(module);
}

void AppState::disableExtension(const std::string &module, const Configuration::Done &done)
{
    const auto isIt = [module](const ExtensionSettings &extension) {
        return equalsIgnoringCase(extension.module, module);
    };
    m_configuration.edit([isIt](Settings &settings) { std::erase_if(settings.extensions, isIt); },
                         done);
}

std::string AppState::codeDigest(const std::string &module)
{
    const auto [digest, isNew] = m_codeDigests.try_emplace(module);
    if (isNew)
        digest->second = extensionCodeDigest(extensionFolders(m_home), module);
    return digest->second;
}

void AppState::applyExtensions()
{
    Settings served = m_configuration.effective();
    std::erase_if(served.extensions, [this](const ExtensionSettings &extension) {
        return extension.module == m_crashedExtension;
    });
    for (const ExtensionSettings &extension : served.extensions)
        std::ignore = codeDigest(extension.module);
    m_extensions->apply(std::move(served), m_codeDigests);
}

void AppState::disableCrashedExtension()
{
    if (m_crashedExtension.empty())
        return;
    m_startProblem = fmt::format(
        "Countersign stopped while it was loading the extension {}, so that has been switched off.",
        abbreviated(m_crashedExtension));
    disableExtension(m_crashedExtension, [this](const Result<> &disabled) {
        if (disabled) {
            m_crashedExtension.clear();
            QFile::remove(loadingMarkerOf(m_home));
        }
    });
}

void AppState::watchExtensionFiles()
{
    constexpr qsizetype maxWatched = 1000;
    QStringList paths{m_home.extensionsFolder()};
    for (QDirIterator all(paths.front(), QDir::AllEntries | QDir::NoDotAndDotDot,
                          QDirIterator::Subdirectories);
         all.hasNext() && paths.size() < maxWatched;)
        paths.append(all.next());
    m_extensionFiles.addPaths(paths);
}

void AppState::addDemo(const Configuration::Done &done)
{
    inBackground(
        this, [this] { return createDemoShop(m_home); },
        [this, done](const Result<> &created) {
            if (!created || findDemoConnection(settings(), m_home))
                return done(created);
            m_configuration.edit([this](Settings &edited) { addDemoConnection(edited, m_home); },
                                 done);
        });
}

void AppState::addTemporaryClient(ClientSettings client)
{
    m_temporaryClients.push_back(std::move(client));
    applyToService();
}

void AppState::removeTemporaryClient(const std::string &tokenSha256)
{
    std::erase_if(m_temporaryClients,
                  [&](const ClientSettings &client) { return client.tokenSha256 == tokenSha256; });
    applyToService();
}

Task AppState::fromAnyThread(void (AppState::*signal)())
{
    return [this, signal] { QMetaObject::invokeMethod(this, signal, Qt::QueuedConnection); };
}

} // namespace countersign::ui
