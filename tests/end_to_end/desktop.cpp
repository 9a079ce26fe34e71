#include "tests/end_to_end/desktop.h"

#include "tests/support/testing.h"

#include <QRegularExpression>

namespace countersign::testing {

Desktop::Desktop()
    : m_server("Xvfb",
               {"-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp", "-noreset"},
               m_folder.filePath("x.log"), SIGTERM, RunAs::Ourselves)
{
    const auto display = [this] {
        QFile log(m_folder.filePath("x.log"));
        return log.open(QFile::ReadOnly)
                   ? QRegularExpression("(?m)^(\\d+)\n").match(log.readAll()).captured(1)
                   : QString();
    };
    m_server.waitUntil([&] { return !display().isEmpty(); });
    qputenv("DISPLAY", ":" + display().toUtf8());
    qputenv("XDG_CACHE_HOME", m_folder.path().toUtf8());
    const QString ready = m_folder.filePath("ready");
    m_windowManager.emplace(
        "openbox",
        QStringList{"--config-file", "/etc/xdg/openbox/rc.xml", "--startup", "touch " + ready},
        m_folder.filePath("wm.log"), SIGKILL, RunAs::Ourselves);
    m_windowManager->waitUntil([&] { return QFile::exists(ready); });
}

Desktop::~Desktop()
{
    qunsetenv("DISPLAY");
}

QString Desktop::xdotool(const QStringList &arguments)
{
    QProcess process;
    process.start("xdotool", arguments);
    if (!process.waitForFinished())
        qFatal("xdotool %s did not run", qPrintable(arguments.join(' ')));
    return process.readAllStandardOutput().trimmed();
}

QString Desktop::find(const QString &titlePattern)
{
    return xdotool({"search", "--onlyvisible", "--name", titlePattern}).section('\n', 0, 0);
}

QString Desktop::waitFor(const QString &titlePattern)
{
    QString window;
    std::ignore = QTest::qWaitFor([&] { return !(window = find(titlePattern)).isEmpty(); }, 30'000);
    return window;
}

bool Desktop::pressUntilClosed(const QString &titlePattern, const QStringList &keys)
{
    const QString window = waitFor(titlePattern);
    if (window.isEmpty())
        return false;
    xdotool({"windowactivate", "--sync", window});
    for (int attempt = 0; attempt < 10; ++attempt) {
        QTest::qWait(1200);
        xdotool(QStringList{"key"} + keys);
        if (QTest::qWaitFor([&] { return find(titlePattern).isEmpty(); }, 1500))
            return true;
    }
    return false;
}

} // namespace countersign::testing
