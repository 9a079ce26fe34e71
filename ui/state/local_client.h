#pragma once

#include "mcp/base/json.h"
#include "mcp/settings/settings.h"

#include <QLocalSocket>

namespace countersign::ui {

class AppState;

// Plays an agent: signs in with a token of its own, which lasts as long as it does, and calls one
// tool over MCP. Destroying it cancels the call.
class LocalClient final : public QObject {
    Q_OBJECT

public:
    LocalClient(AppState &state, ClientSettings rights, QObject *parent);
    ~LocalClient() override;

    // Follows a pending write to its end.
    void call(const std::string &tool, const std::string &argumentsJson);

signals:
    // With the reply's text. It then deletes itself.
    void finished(bool isError, const std::string &text);

private:
    void send(std::string_view tool, std::string_view argumentsJson);
    void received(const Json &response);
    void finish(bool isError, const std::string &text);

    AppState &m_state;
    const std::string m_token;
    QLocalSocket m_socket;
};

} // namespace countersign::ui
