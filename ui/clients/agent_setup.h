#pragma once

#include "ui/clients/client_apps.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;
class QTabBar;

namespace countersign::ui {

class AppState;
class Banner;
class CodeView;

// The ways to connect an agent: a button for each program that we know, and for any other a token,
// which is shown once.
class AgentSetup final : public QWidget {
public:
    explicit AgentSetup(AppState &state);

private:
    [[nodiscard]] QLayout *makeTiles();
    [[nodiscard]] QWidget *makeSnippetPanel();
    void createToken();
    void refresh();

    AppState &m_state;
    const std::vector<ClientApp> m_apps = clientApps();
    std::string m_token; // Only here; the settings have its hash.
    QLineEdit *m_name;
    QCheckBox *m_mayWrite;
    Banner *m_outcome;
    Banner *m_problem;
    QTabBar *m_clientTabs = nullptr;
    QLabel *m_instruction = nullptr;
    CodeView *m_snippet = nullptr;
    QWidget *m_snippetPanel;
};

} // namespace countersign::ui
