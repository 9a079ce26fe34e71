#include "app/command_line.h"

#include <QCommandLineParser>

#include <pwd.h>
#include <unistd.h>

namespace countersign {
namespace {

// Some clients start us without HOME, from which the default home and "~/" are found.
void restoreUserFolder()
{
    if (!qEnvironmentVariableIsEmpty("HOME"))
        return;
    if (const passwd *user = ::getpwuid(::getuid()))
        qputenv("HOME", user->pw_dir);
}

} // namespace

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

std::string givenToken()
{
    return qgetenv("COUNTERSIGN_TOKEN").trimmed().toStdString();
}

int reportFailure(const Error &error)
{
    fmt::print(stderr, "{}: {}\n", QCoreApplication::applicationName().toStdString(),
               error.message);
    return 1;
}

} // namespace countersign
