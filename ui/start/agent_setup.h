#pragma once

#include "ui/start/client_snippets.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QTabBar;
class QVBoxLayout;

namespace countersign::ui {

class AppState;
class Banner;

// Creates a token, shows it once in a snippet for each client, and lists the clients that have one.
class AgentSetup final : public QWidget {
public:
    explicit AgentSetup(AppState &state);

private:
    [[nodiscard]] QWidget *makeSnippetPanel();
    [[nodiscard]] QList<ClientSnippet> snippets() const;
    void createToken();
    void showSnippet();
    void showClients();
    void revoke(const std::string &name);

    AppState &m_state;
    QString m_token; // Only here; the settings have its hash.
    QStringList m_clientsShown;
    QLineEdit *m_name;
    QCheckBox *m_mayWrite;
    Banner *m_problem;
    QVBoxLayout *m_clients;
    QTabBar *m_clientTabs = nullptr;
    QLabel *m_instruction = nullptr;
    QPlainTextEdit *m_snippet = nullptr;
    QWidget *m_snippetPanel;
};

} // namespace countersign::ui
