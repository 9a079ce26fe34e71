#include "tests/support/testing.h"
#include "ui/style/theme.h"

#include <QApplication>
#include <QTemporaryDir>

int main(int argc, char **argv)
{
    // Never the desktop, the keychain or the clients' files of whoever runs the tests. The programs
    // that the end-to-end tests start inherit this.
    const QTemporaryDir folder;
    for (const char *name : {"DISPLAY", "WAYLAND_DISPLAY", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
                             "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COUNTERSIGN_HOME"})
        qunsetenv(name);
    qputenv("HOME", folder.path().toUtf8());
    qputenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=" + folder.filePath("no-bus").toUtf8());
    qputenv("XDG_RUNTIME_DIR", folder.path().toUtf8());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    qunsetenv("QT_QPA_PLATFORM");
    countersign::ui::startTheme(folder.filePath("window.ini"));
    return countersign::testing::runNamedTest(argc, argv);
}
