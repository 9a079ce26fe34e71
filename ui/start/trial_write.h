#pragma once

#include "mcp/base/json.h"
#include "ui/style/theme.h"

#include <QObject>

class QLocalSocket;

namespace countersign::ui {

class AppState;

// Plays an agent: signs in with a token of its own, and sends one real write to the demo over MCP.
class TrialWrite final : public QObject {
    Q_OBJECT

public:
    TrialWrite(AppState &state, QObject *parent);

    void start();

signals:
    void finished(countersign::ui::Tone tone, const QString &outcome);

private:
    void send();
    void callTool(std::string_view tool, std::string_view argumentsJson);
    void received(const Json &response);
    void finish(Tone tone, const QString &outcome);

    AppState &m_state;
    QLocalSocket *m_socket = nullptr;
};

} // namespace countersign::ui
