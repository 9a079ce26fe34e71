#include "ui/shell/tray.h"

#include "ui/approval/waiting_approvals.h"
#include "ui/shell/main_window.h"
#include "ui/shell/notification.h"
#include "ui/style/icons.h"
#include "ui/widgets/visible_text.h"

#include <QApplication>
#include <QPainter>

namespace countersign::ui {
namespace {

QIcon trayIcon(bool hasWaiting)
{
    QPixmap pixmap = logo().pixmap(QSize(64, 64), 1);
    if (hasWaiting) {
        QPainter painter(&pixmap);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(Qt::white, 4));
        painter.setBrush(colors().dangerFill);
        painter.drawEllipse(QPoint(48, 16), 13, 13);
    }
    return pixmap;
}

} // namespace

Tray::Tray(WaitingApprovals &approvals, MainWindow &window)
{
    m_menu.addAction("Open Countersign", &window, &MainWindow::bringToFront);
    QAction *review =
        m_menu.addAction("Review waiting writes", &approvals, &WaitingApprovals::reviewRequested);
    m_menu.addSeparator();
    m_menu.addAction("Quit", [] { QApplication::exit(0); });

    const auto refresh = [this, &approvals, review] {
        const size_t count = approvals.entries().size();
        review->setEnabled(count > 0);
        m_icon.setIcon(trayIcon(count > 0));
        m_icon.setToolTip(count > 0 ? QString("Countersign: %1 waiting").arg(count)
                                    : "Countersign");
    };
    refresh();
    connect(&approvals, &WaitingApprovals::changed, this, refresh);
    connect(&approvals, &WaitingApprovals::arrived, this,
            [this, &approvals](const ApprovalRequest &request) {
                if (approvals.entries().size() > 1)
                    return; // One for a burst.
                const QString title = "A write is waiting for you";
                const QString text = revealed(fmt::format(
                    "{} wants to write to {}.", request.client, request.target.connection));
                notifyDesktop(title, text, this, [this, title, text] {
                    if (QSystemTrayIcon::isSystemTrayAvailable())
                        m_icon.showMessage(title, text, logo());
                });
            });
    connect(&m_icon, &QSystemTrayIcon::messageClicked, &approvals,
            &WaitingApprovals::reviewRequested);
    connect(&m_icon, &QSystemTrayIcon::activated, &window,
            [&window](QSystemTrayIcon::ActivationReason reason) {
                if (reason == QSystemTrayIcon::Trigger)
                    window.bringToFront();
            });
    m_icon.setContextMenu(&m_menu);
    m_icon.show();
}

} // namespace countersign::ui
