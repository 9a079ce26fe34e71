#pragma once

#include "mcp/preview/preview.h"
#include "mcp/server/service.h"
#include "tests/support/http_client.h"

#include <QTemporaryDir>

#include <deque>

namespace countersign::testing {

// Stands where the dialog does, and lets the test decide.
class ScriptedApprover final : public Approver {
public:
    struct Asked {
        std::shared_ptr<const ApprovalRequest> request;
        Decide decide;
        std::shared_ptr<const Preview> preview;

        void approve() const { decide(Decision::approvedByPerson()); }
    };

    void show(std::shared_ptr<const ApprovalRequest> request, Decide decide) override;
    void fillIn(const std::string &id, std::shared_ptr<const Preview> preview) override;
    void dismiss(const std::string &id) override;

    // Waits for the oldest request that the test has not taken yet, and for its preview.
    [[nodiscard]] Asked next();
    [[nodiscard]] bool hasUntaken();
    [[nodiscard]] size_t openCount();
    [[nodiscard]] size_t shownCount() const { return m_shown; }

private:
    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<Asked> m_untaken;
    std::atomic<size_t> m_shown = 0;
    std::vector<std::string> m_open;
};

struct ToolReply {
    bool isError = true;
    std::string text;
    Json json; // `text`, parsed.

    // From a message with a "result".
    [[nodiscard]] static ToolReply of(const Json &message);
    [[nodiscard]] std::string error() const { return std::string(stringMember(json, "error")); }
    [[nodiscard]] std::string status() const { return std::string(stringMember(json, "status")); }
    [[nodiscard]] const Json &rows() const { return member(json, "rows"); }
};

// A modern request that has been sent, on a connection of its own.
class PendingCall {
public:
    PendingCall(int port, const QByteArray &target, const QByteArray &token,
                const std::string &method, Json params);

    [[nodiscard]] HttpClient &http() { return *m_http; }
    [[nodiscard]] Json response() { return m_http->receive().json(); }
    [[nodiscard]] ToolReply reply() { return ToolReply::of(response()); }

private:
    std::unique_ptr<HttpClient> m_http;
};

// The real server in a fresh home, called over HTTP. It starts with a read-write connection "db" if
// given a DSN, and a client "agent" that may read and write.
class TestServer {
public:
    explicit TestServer(const std::string &dsn = {}, KeychainLookup keychain = {});

    // Through an environment variable, so that the DSN may hold a password.
    ConnectionSettings &addConnection(const std::string &name, const std::string &dsn);
    // Its token is its name.
    ClientSettings &addClient(const std::string &name, std::vector<std::string> scopes);
    void apply() { service->apply(settings); }

    [[nodiscard]] PendingCall start(const std::string &method, Json params = Json::object()) const;
    [[nodiscard]] PendingCall startTool(const std::string &tool, Json arguments) const;
    [[nodiscard]] ToolReply call(const std::string &tool, Json arguments = Json::object()) const;
    [[nodiscard]] ToolReply query(const std::string &sql, const Json &params = {}) const;
    // Sends a write and approves it.
    [[nodiscard]] ToolReply write(Json arguments);

    // Stops the server, so that the log is complete.
    [[nodiscard]] std::vector<Json> stopAndReadAuditLog();

    QTemporaryDir folder;
    Home home;
    ScriptedApprover approver;
    Settings settings;
    std::unique_ptr<Service> service;
    int port;
    QByteArray token = "agent"; // These two apply to the calls that follow.
    QByteArray target = "/mcp";
};

} // namespace countersign::testing
