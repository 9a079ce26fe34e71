#pragma once

#include <QMenu>
#include <QSystemTrayIcon>

namespace countersign::ui {

class MainWindow;
class WaitingApprovals;

// The tray icon and its notifications. Does nothing on a desktop without a tray.
class Tray final : public QObject {
public:
    Tray(WaitingApprovals &approvals, MainWindow &window);

private:
    QMenu m_menu;
    QSystemTrayIcon m_icon;
};

} // namespace countersign::ui
