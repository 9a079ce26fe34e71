#pragma once

#include "extensions/host/extension_host.h"

#include <QFrame>

class QLabel;
class QPushButton;

namespace countersign::ui {

class AppState;
class Banner;
class ElidedLabel;
class Pill;
class Switch;

class ExtensionCard final : public QFrame {
public:
    explicit ExtensionCard(AppState &state);

    void set(const ExtensionStatus &status);
    void showCallCounts();

private:
    [[nodiscard]] const ExtensionSettings *settings() const;
    void toggle();
    void openSettings();
    void showNotices();

    AppState &m_state;
    ExtensionStatus m_status;
    std::optional<ExtensionSettings> m_lastSettings; // So that switching it off and on loses none.
    ElidedLabel *m_name;
    ElidedLabel *m_origin;
    Pill *m_pill;
    Switch *m_switch;
    QLabel *m_description;
    QLabel *m_scopes;
    QLabel *m_offers;
    Banner *m_problem;
    Banner *m_actionProblem;
    Banner *m_notes;
    Banner *m_wantsMore;
    Banner *m_sources;
    QLabel *m_counts;
    QPushButton *m_run;
    QWidget *m_actions;
};

} // namespace countersign::ui
