#include "tests/ui/window_fixture.h"

#include <QPlainTextEdit>
#include <QRegularExpression>

namespace countersign::testing {

void WindowFixture::open(const QByteArray &settings, bool addsDemo)
{
    writeFile(settingsFile(), settings);
    m_state = std::make_unique<ui::AppState>(must(Home::open(m_folder->path())));
    must(m_state->start(addsDemo));
    m_window = std::make_unique<ui::MainWindow>(*m_state);
    m_window->resize(1240, 780);
    m_window->show();
    m_window->activateWindow();
    QTRY_VERIFY(m_state->http().port != 0 || !m_state->http().problem.empty());
}

QByteArray WindowFixture::createToken() const
{
    press(window(), "Create token");
    const QString snippet = named<QPlainTextEdit>(window(), "Configuration to copy")->toPlainText();
    return QRegularExpression("cs_[0-9a-f]{48}").match(snippet).captured().toUtf8();
}

ToolReply WindowFixture::call(const QByteArray &token, const std::string &tool,
                              const Json &arguments) const
{
    return PendingCall(m_state->http().port, "/mcp", token, "tools/call",
                       {{"name", tool}, {"arguments", arguments}})
        .reply();
}

void WindowFixture::init()
{
    m_folder = std::make_unique<QTemporaryDir>();
}

void WindowFixture::cleanup()
{
    m_window.reset();
    m_state.reset();
}

} // namespace countersign::testing
