#pragma once

#include <QFrame>

class QButtonGroup;
class QLabel;
class QPushButton;
class QVBoxLayout;

namespace countersign::ui {

class AppState;
class IconView;

class Sidebar final : public QFrame {
    Q_OBJECT

public:
    explicit Sidebar(AppState &state);

    // The first is chosen. Ctrl and its number reach each.
    void addPage(const QString &title, const QString &iconName);
    void choose(int page);
    // With icons alone, for a narrow window.
    void setCompact(bool isCompact);

signals:
    void pageChosen(int page);
    // After pageChosen().
    void pageChosenByKey();

private:
    void showServer();
    void showWaiting();

    AppState &m_state;
    bool m_isCompact = false;
    QButtonGroup *m_pages;
    QVBoxLayout *m_buttons;
    QLabel *m_brand;
    QPushButton *m_waiting;
    QPushButton *m_appearance;
    IconView *m_serverMark;
    QLabel *m_server;
};

} // namespace countersign::ui
