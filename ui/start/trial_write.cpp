#include "ui/start/trial_write.h"

#include "mcp/access/client_directory.h"
#include "mcp/base/crypto.h"
#include "mcp/protocol/revisions.h"
#include "mcp/server/demo.h"
#include "mcp/transport/bridge.h"
#include "ui/state/app_state.h"
#include "ui/widgets/visible_text.h"

#include <QLocalSocket>
#include <QTimer>
#include <nlohmann/json.hpp>

namespace countersign::ui {
namespace {

std::string writeArguments()
{
    return JsonObjectText()
        .string(
            "query",
            "UPDATE products\nSET price_cents = price_cents + ?\nWHERE category = ? AND stock < ?")
        .raw("params", R"([50,"tea",40])")
        .string("reason", "Raise the price of the teas that are running low by 50 cents.")
        .finish();
}

} // namespace

TrialWrite::TrialWrite(AppState &state, QObject *parent) : QObject(parent), m_state(state) {}

void TrialWrite::start()
{
    m_state.addDemo([self = QPointer(this)](const Result<> &added) {
        if (self && added)
            self->send();
        else if (self)
            emit self->finished(Tone::Danger, revealed(added.error().message));
    });
}

void TrialWrite::send()
{
    const ConnectionSettings *demo = findDemoConnection(m_state.settings(), m_state.home());
    const std::string token = newToken();
    m_state.setTemporaryClient(
        ClientSettings{.name = "Trial agent",
                       .tokenSha256 = sha256Hex(token),
                       .scopes = {std::string(scope::write)},
                       .connections = demo ? std::vector{demo->name} : std::vector<std::string>()});

    m_socket = new QLocalSocket(this);
    connect(m_socket, &QLocalSocket::errorOccurred, this, [this] {
        finish(Tone::Danger, "The server cannot be reached: " + m_socket->errorString());
    });
    connect(m_socket, &QLocalSocket::readyRead, this, [this] {
        while (m_socket && m_socket->canReadLine())
            received(parseJson(m_socket->readLine().toStdString()).value_or(Json()));
    });
    connect(m_socket, &QLocalSocket::connected, this, [this, token] {
        m_socket->write(Greeting{token}.toLine().c_str());
        callTool("execute_write_query", writeArguments());
    });
    m_socket->connectToServer(qt(LocalSocketAddress(m_state.home().socketFile()).name()));
}

void TrialWrite::callTool(std::string_view tool, std::string_view argumentsJson)
{
    const std::string requestMeta = JsonObjectText()
                                        .string(meta::protocolVersion, revision::modern)
                                        .raw(meta::clientCapabilities, "{}")
                                        .finish();
    const std::string params = JsonObjectText()
                                   .string("name", tool)
                                   .raw("arguments", argumentsJson)
                                   .raw("_meta", requestMeta)
                                   .finish();
    const std::string request = JsonObjectText()
                                    .string("jsonrpc", "2.0")
                                    .string("id", randomHex(4))
                                    .string("method", "tools/call")
                                    .raw("params", params)
                                    .finish();
    m_socket->write((request + "\n").c_str());
}

void TrialWrite::received(const Json &response)
{
    const Json &content = member(member(response, "result"), "content");
    if (content.empty())
        return finish(Tone::Danger, revealed(stringMember(member(response, "error"), "message")));

    const Json reply = parseJson(stringMember(content.front(), "text")).value_or(Json());
    const std::string_view status = stringMember(reply, "status");
    if (status == "pending") {
        // approval_wait_seconds may be 0.
        QTimer::singleShot(250, m_socket,
                           [this, id = std::string(stringMember(reply, "approval_id"))] {
                               if (m_socket)
                                   callTool("get_write_status",
                                            JsonObjectText().string("approval_id", id).finish());
                           });
    } else if (status == "committed") {
        finish(Tone::Success, QString("You approved, and %1 rows of the demo changed.")
                                  .arg(qt(toJsonText(member(reply, "row_count")))));
    } else {
        finish(status == "failed" ? Tone::Danger : Tone::Accent,
               "The agent was told: " + revealed(stringMember(reply, "error")));
    }
}

void TrialWrite::finish(Tone tone, const QString &outcome)
{
    m_socket->disconnect(this);
    std::exchange(m_socket, nullptr)->deleteLater();
    m_state.setTemporaryClient(std::nullopt);
    emit finished(tone, outcome);
}

} // namespace countersign::ui
