#pragma once

#include "tests/support/test_server.h"
#include "tests/ui/widget_queries.h"
#include "ui/shell/main_window.h"
#include "ui/state/app_state.h"

namespace countersign::testing {

// The whole desktop app in a fresh home for each test, without a keychain.
class WindowFixture : public QObject {
    Q_OBJECT

protected:
    void open(const QByteArray &settings = R"({"version": 1, "port": 0})", bool addsDemo = false);
    [[nodiscard]] QWidget *window() const { return m_window.get(); }
    [[nodiscard]] QString settingsFile() const { return m_folder->filePath("settings.json"); }
    // On the Start page.
    QByteArray createToken() const;
    [[nodiscard]] ToolReply call(const QByteArray &token, const std::string &tool,
                                 const Json &arguments = Json::object()) const;

    std::unique_ptr<QTemporaryDir> m_folder;
    std::unique_ptr<ui::AppState> m_state;
    std::unique_ptr<ui::MainWindow> m_window;

private slots:
    void init();
    void cleanup();
};

} // namespace countersign::testing
