#include "app/command_line.h"
#include "app/desktop_launch.h"
#include "app/termination.h"
#include "mcp/transport/bridge.h"
#include "ui/approval/approval_dialog.h"
#include "ui/shell/main_window.h"
#include "ui/shell/tray.h"
#include "ui/state/app_state.h"
#include "ui/style/theme.h"

#include <QApplication>
#include <QCommandLineParser>

using namespace countersign;

namespace {

// So that --help works, and the lack of a display is a message and not Qt's abort.
int runWithoutDisplay(int argc, char **argv, QCommandLineParser &parser)
{
    const QCoreApplication application(argc, argv);
    std::ignore = processCommandLine(parser);
    return reportFailure(
        {Error::Code::Unavailable,
         "There is no display. To serve without a window, run `countersign-mcp serve`."});
}

int reportNotStarted(const Home &home, const Error &error)
{
    const int code = reportFailure(error);
    // Two bridges may have launched us together, and the other may not be listening yet.
    const Descriptor running =
        waitForServer(home, std::chrono::seconds(error.code == Error::Code::Refused ? 6 : 0));
    if (running && askToShowWindow(running))
        return 0;
    ui::showStartFailure(error.message);
    return code;
}

} // namespace

int main(int argc, char **argv)
{
    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Lets AI agents read SQL databases, and write once you have approved.");
    parser.addOption({"demo", "Add a connection to a demo shop."});
    parser.addOption({"hidden", "Start in the tray, without the window."});
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")
        && qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        return runWithoutDisplay(argc, argv, parser);

    const QApplication application(argc, argv);
    QApplication::setQuitOnLastWindowClosed(false);
    const Result<Home> home = processCommandLine(parser);
    if (!home)
        return reportFailure(home.error());
    ui::startTheme(home->path() + "/window.ini");

    ui::AppState state(*home);
    if (const Result<> started = state.start(parser.isSet("demo")); !started)
        return reportNotStarted(*home, started.error());
    rememberDesktopEnvironment(*home);
    exitEventLoopOnSignals();

    ui::MainWindow window(state);
    const ui::ApprovalDialog dialog(state.approvals());
    const ui::Tray tray(state.approvals(), window);
    if (parser.isSet("hidden"))
        window.showUnlessInTray();
    else
        window.show();
    return QApplication::exec();
}
