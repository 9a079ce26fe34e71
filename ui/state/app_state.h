#pragma once

#include "extensions/host/extension_host.h"
#include "mcp/access/expiry_alarm.h"
#include "mcp/server/service.h"
#include "mcp/settings/configuration.h"
#include "ui/approval/waiting_approvals.h"
#include "ui/state/last_seen.h"

#include <QFileSystemWatcher>
#include <QPointer>
#include <QTimer>

namespace countersign::ui {

// The running desktop app, without its widgets: it keeps the server and the extensions in step with
// the configuration, and tells the pages on the GUI thread.
class AppState final : public QObject {
    Q_OBJECT

public:
    struct HttpState {
        int port = 0; // 0 while it is not listening.
        std::string problem;
    };

    explicit AppState(Home home);
    // Denies what waits, and stops the server.
    ~AppState() override;

    [[nodiscard]] Result<> start(bool addsDemo);

    [[nodiscard]] const Home &home() const { return m_home; }
    [[nodiscard]] Configuration &configuration() { return m_configuration; }
    [[nodiscard]] const Settings &settings() const { return m_configuration.written(); }
    [[nodiscard]] WaitingApprovals &approvals() { return m_approvals; }
    [[nodiscard]] Service &service() const { return *m_service; }
    [[nodiscard]] std::vector<ExtensionStatus> extensions() const
    {
        return m_extensions->statuses();
    }
    [[nodiscard]] const HttpState &http() const { return m_http; }
    [[nodiscard]] QString url() const;
    // To the minute; nothing if it has never called.
    [[nodiscard]] std::optional<Instant> lastSeen(const ClientSettings &client) const
    {
        return m_lastSeen.of(client);
    }
    // What went wrong while starting, and did not stop the app.
    [[nodiscard]] const std::string &startProblem() const { return m_startProblem; }

    void listenForHttp();
    void rescanExtensions();
    void reloadExtension(const std::string &module);
    void disableExtension(const std::string &module, const Configuration::Done &done);
    // As of the last scan, so that the code that is confirmed is the code that is started.
    [[nodiscard]] std::string codeDigest(const std::string &module);
    // Creates the demo shop and its connection, unless they are there.
    void addDemo(const Configuration::Done &done);
    // Clients that are in no file.
    void addTemporaryClient(ClientSettings client);
    void removeTemporaryClient(const std::string &tokenSha256);

    // Runs `work` on a server thread, then `done` with its result here, unless `owner` is gone.
    template <typename Work, typename Done>
    void inBackground(QObject *owner, const Work &work, const Done &done)
    {
        m_service->loop().post([this, owner = QPointer(owner), work, done] {
            QMetaObject::invokeMethod(this, [owner, done, result = work()] {
                if (owner)
                    done(result);
            });
        });
    }

signals:
    void settingsChanged();
    // Of HTTP, a connection or a client.
    void statusChanged();
    void extensionsChanged();
    void showRequested();

private:
    void apply(const std::vector<std::string> &newDsns);
    void applyToService(const std::vector<std::string> &newDsns = {});
    void applyExtensions();
    void keepLastSeen();
    void disableCrashedExtension();
    void watchExtensionFiles();
    void startListening();
    [[nodiscard]] Task fromAnyThread(void (AppState::*signal)());

    const Home m_home;
    ExtensionHost::Digests m_codeDigests;
    Configuration m_configuration;
    WaitingApprovals m_approvals;
    std::unique_ptr<Service> m_service;
    std::unique_ptr<ExtensionHost> m_extensions;
    std::vector<ClientSettings> m_temporaryClients;
    ExpiryAlarm m_expiryAlarm{[this] { apply({}); }};
    LastSeen m_lastSeen{m_home.path() + "/last-seen.ini"};
    std::string m_crashedExtension; // Until it is out of the settings.
    QFileSystemWatcher m_extensionFiles;
    QTimer m_rescan;
    std::optional<int> m_triedPort; // Nothing until listening has started.
    HttpState m_http;
    std::string m_startProblem;
};

} // namespace countersign::ui
