#include "ui/state/local_client.h"

#include "mcp/access/client_directory.h"
#include "mcp/base/crypto.h"
#include "mcp/base/text.h"
#include "mcp/protocol/revisions.h"
#include "mcp/transport/bridge.h"
#include "ui/state/app_state.h"

#include <QTimer>
#include <nlohmann/json.hpp>

namespace countersign::ui {

LocalClient::LocalClient(AppState &state, ClientSettings rights, QObject *parent)
    : QObject(parent), m_state(state), m_token(newToken())
{
    rights.tokenSha256 = sha256Hex(m_token);
    m_state.addTemporaryClient(std::move(rights));
}

LocalClient::~LocalClient()
{
    m_socket.disconnect(this);
    m_state.removeTemporaryClient(sha256Hex(m_token));
}

void LocalClient::call(const std::string &tool, const std::string &argumentsJson)
{
    connect(&m_socket, &QLocalSocket::errorOccurred, this, [this] {
        finish(true, "The server cannot be reached: " + m_socket.errorString().toStdString());
    });
    connect(&m_socket, &QLocalSocket::readyRead, this, [this] {
        while (m_socket.canReadLine())
            received(parseJson(m_socket.readLine().toStdString()).value_or(Json()));
    });
    connect(&m_socket, &QLocalSocket::connected, this, [this, tool, argumentsJson] {
        m_socket.write(Greeting{m_token}.toLine().c_str());
        send(tool, argumentsJson);
    });
    m_socket.connectToServer(
        QString::fromStdString(LocalSocketAddress(m_state.home().socketFile()).name()));
}

void LocalClient::send(std::string_view tool, std::string_view argumentsJson)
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
    m_socket.write((request + "\n").c_str());
}

void LocalClient::received(const Json &response)
{
    const Json &result = member(response, "result");
    if (result.is_null())
        return finish(true, std::string(stringMember(member(response, "error"), "message")));
    std::vector<std::string> blocks;
    for (const Json &block : member(result, "content"))
        blocks.push_back(block.contains("text") ? std::string(stringMember(block, "text"))
                                                : fmt::format("({})", stringMember(block, "type")));

    const std::string text = joined(blocks, "\n");
    const Json reply = parseJson(text).value_or(Json());
    if (stringMember(reply, "status") != "pending" || !reply.contains("approval_id"))
        return finish(member(result, "isError") == true, text);
    // Not at once: approval_wait_seconds may be 0.
    QTimer::singleShot(250, this, [this, id = std::string(stringMember(reply, "approval_id"))] {
        send("get_write_status", JsonObjectText().string("approval_id", id).finish());
    });
}

void LocalClient::finish(bool isError, const std::string &text)
{
    m_socket.disconnect(this);
    deleteLater();
    emit finished(isError, text);
}

} // namespace countersign::ui
