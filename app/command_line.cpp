#include "app/command_line.h"

#include "app/desktop_launch.h"

#include <QCommandLineParser>

namespace countersign {

Result<Home> processCommandLine(QCommandLineParser &parser)
{
    QCoreApplication::setApplicationVersion(COUNTERSIGN_VERSION);
    parser.addOption(
        {"home",
         "The folder for settings, the audit log and extensions. Default: $COUNTERSIGN_HOME, "
         "else ~/.local/share/countersign.",
         "DIR"});
    parser.addHelpOption();
    parser.addVersionOption();
    parser.process(*QCoreApplication::instance());
    restoreUserFolder();
    return Home::open(parser.value("home"));
}

int reportFailure(const Error &error)
{
    fmt::print(stderr, "{}: {}\n", QCoreApplication::applicationName().toStdString(),
               error.message);
    return 1;
}

} // namespace countersign
