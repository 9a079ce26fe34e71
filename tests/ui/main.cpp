#include "tests/support/testing.h"
#include "ui/style/theme.h"

#include <QApplication>
#include <QTemporaryDir>

int main(int argc, char **argv)
{
    // Never the desktop, or the keychain, of whoever runs the tests.
    const QTemporaryDir folder;
    qunsetenv("DISPLAY");
    qunsetenv("WAYLAND_DISPLAY");
    qputenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=" + folder.filePath("no-bus").toUtf8());
    qputenv("XDG_RUNTIME_DIR", folder.path().toUtf8());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    qunsetenv("QT_QPA_PLATFORM");
    countersign::ui::startTheme(folder.filePath("window.ini"));
    return countersign::testing::runNamedTest(argc, argv);
}
