#include "ui/shell/main_window.h"

#include "ui/activity/activity_page.h"
#include "ui/clients/clients_page.h"
#include "ui/connections/connections_page.h"
#include "ui/extensions/extensions_page.h"
#include "ui/shell/notices.h"
#include "ui/shell/sidebar.h"
#include "ui/start/start_page.h"
#include "ui/state/app_state.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/keyboard.h"

#include <QApplication>
#include <QMessageBox>
#include <QShortcut>
#include <QStackedLayout>
#include <QSystemTrayIcon>
#include <QTimer>

namespace countersign::ui {

MainWindow::MainWindow(AppState &state) : m_sidebar(new Sidebar(state))
{
    setWindowTitle("Countersign");
    setWindowIcon(logo());
    // Fits 1920 by 1080 at twice the size, beside a panel.
    setMinimumSize(880, 450);
    resize(fittingTheScreen(this, {1240, 780}));

    auto *pages = new QStackedLayout;
    setLayout(row({m_sidebar, {column({makeNotices(state), {pages, 1}}, 0), 1}}, 0));
    const auto addPage = [&](const QString &title, const QString &iconName, QWidget *page) {
        page->setAccessibleName(title);
        pages->addWidget(page);
        m_sidebar->addPage(title, iconName);
    };
    auto *connections = new ConnectionsPage(state);
    const auto addConnection = [this, connections] {
        m_sidebar->choose(1);
        connections->addConnection();
    };
    addPage("Start", "start", new StartPage(state, addConnection));
    addPage("Connections", "database", connections);
    addPage("Extensions", "extension", new ExtensionsPage(state));
    addPage("Clients", "key", new ClientsPage(state));
    addPage("Activity", "pulse", makeActivityPage(state));

    connect(m_sidebar, &Sidebar::pageChosen, pages, &QStackedLayout::setCurrentIndex);
    connect(m_sidebar, &Sidebar::pageChosenByKey, pages,
            [pages] { focusWorkplace(pages->currentWidget()); });
    connect(&state, &AppState::showRequested, this, &MainWindow::bringToFront);
    new QShortcut(Qt::CTRL | Qt::Key_N, this, addConnection);
    new QShortcut(Qt::CTRL | Qt::Key_Q, this, [] { QApplication::exit(0); });
    // No control starts with a focus ring.
    setFocus();
}

void MainWindow::bringToFront()
{
    setWindowState(windowState() & ~Qt::WindowMinimized);
    show();
    raise();
    activateWindow();
}

void MainWindow::showUnlessInTray()
{
    // At login, the tray may come up after us.
    QTimer::singleShot(std::chrono::seconds(5), this, [this] {
        if (!QSystemTrayIcon::isSystemTrayAvailable())
            show();
    });
}

void MainWindow::closeEvent(QCloseEvent *)
{
    // Without a tray icon, nothing would show that the server is still running.
    if (!QSystemTrayIcon::isSystemTrayAvailable())
        QApplication::exit(0);
}

void MainWindow::resizeEvent(QResizeEvent *)
{
    m_sidebar->setCompact(width() < 1080);
}

bool MainWindow::focusNextPrevChild(bool next)
{
    // Here, because pages add and remove widgets as the settings change.
    orderTabsByLayout(this);
    return QWidget::focusNextPrevChild(next);
}

void showStartFailure(const std::string &message)
{
    QMessageBox box(QMessageBox::Critical, "Countersign cannot start", revealed(message));
    box.setTextFormat(Qt::PlainText);
    box.exec();
}

} // namespace countersign::ui
