#pragma once

#include <QWidget>

#include <string>

namespace countersign::ui {

class AppState;
class Sidebar;

class MainWindow final : public QWidget {
public:
    explicit MainWindow(AppState &state);

    void bringToFront();
    void showUnlessInTray();

private:
    void closeEvent(QCloseEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    bool focusNextPrevChild(bool next) override;

    Sidebar *m_sidebar;
};

// For a failure that leaves no window to show it in. Blocks until it is dismissed.
void showStartFailure(const std::string &message);

} // namespace countersign::ui
