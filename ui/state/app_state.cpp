#include "ui/state/app_state.h"

#include "mcp/server/demo.h"

#include <QTimer>

namespace countersign::ui {
namespace {

constexpr std::chrono::seconds patienceForExtensions{2};

} // namespace

AppState::AppState(Home home)
    : m_home(std::move(home)),
      m_configuration(m_home, std::bind_front(extensionCodeDigest, extensionFolders(m_home)))
{
}

AppState::~AppState()
{
    if (m_service)
        m_service->drain();
}

Result<> AppState::start(bool addsDemo)
{
    auto service = Service::open(m_home, {m_approvals, m_configuration.keychainLookup(),
                                          fromAnyThread(&AppState::statusChanged),
                                          fromAnyThread(&AppState::showRequested)});
    RETURN_IF_FAILED(service);
    m_service = std::move(*service);
    m_extensions = std::make_unique<ExtensionHost>(*m_service, extensionFolders(m_home),
                                                   fromAnyThread(&AppState::extensionsChanged));

    // Some clients list the tools only once, so the first should find them all.
    const auto listenOnceExtensionsAreUp = [this] {
        connect(this, &AppState::extensionsChanged, this, &AppState::startListening);
        QTimer::singleShot(patienceForExtensions, this, &AppState::startListening);
        applyExtensions();
    };
    const auto finishStarting = [this, addsDemo, listenOnceExtensionsAreUp] {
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
    Settings served = m_configuration.effective();
    if (m_temporaryClient)
        served.clients.push_back(*m_temporaryClient);
    m_service->apply(served, newDsns);
    applyExtensions();
    if (m_triedPort && m_triedPort != served.port)
        listenForHttp();
    emit settingsChanged();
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
    m_configuration.recheck();
    applyExtensions();
}

void AppState::applyExtensions()
{
    m_extensions->apply(m_configuration.effective().extensions);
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

void AppState::setTemporaryClient(std::optional<ClientSettings> client)
{
    m_temporaryClient = std::move(client);
    apply({});
}

Task AppState::fromAnyThread(void (AppState::*signal)())
{
    return [this, signal] { QMetaObject::invokeMethod(this, signal, Qt::QueuedConnection); };
}

} // namespace countersign::ui
