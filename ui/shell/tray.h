#pragma once

#include <QMenu>
#include <QSystemTrayIcon>

namespace countersign::ui {

class MainWindow;
class WaitingApprovals;

// The tray icon and notifications, where the desktop has them.
class Tray final : public QObject {
public:
    Tray(WaitingApprovals &approvals, MainWindow &window);

private:
    QMenu m_menu;
    QSystemTrayIcon m_icon;
};

} // namespace countersign::ui
