#pragma once

#include <QFrame>

class QButtonGroup;
class QVBoxLayout;

namespace countersign::ui {

class AppState;

class Sidebar final : public QFrame {
    Q_OBJECT

public:
    explicit Sidebar(AppState &state);

    // The first is chosen. Ctrl and its number reach each.
    void addPage(const QString &title, const QString &iconName);
    void choose(int page);

signals:
    void pageChosen(int page);

private:
    QButtonGroup *m_pages;
    QVBoxLayout *m_buttons;
};

} // namespace countersign::ui
