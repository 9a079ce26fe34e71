#include "app/command_line.h"
#include "app/commands.h"
#include "extensions/host/discovery.h"
#include "mcp/doctor/doctor.h"

#include <QCommandLineParser>

#include <iostream>

using namespace countersign;

int main(int argc, char **argv)
{
    const QCoreApplication application(argc, argv);
    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Countersign's MCP server, without a window.\n\n"
        "Commands:\n"
        "  (none)        Bridge standard input and output to the desktop app, starting it if\n"
        "                needed. The token is in COUNTERSIGN_TOKEN.\n"
        "  serve         Run the standalone server. It never opens the keychain.\n"
        "  doctor        Check the settings, the keychain, the port and every connection.\n"
        "  audit verify  Check the audit log's hash chain.\n"
        "  audit export  Print the audit log as JSON Lines.");
    parser.addPositionalArgument("command", "One of the above.", "[command]");
    parser.addOption({"stdio", "serve: use standard input and output, not HTTP."});
    parser.addOption({"demo", "serve: add the demo shop."});
    parser.addOption(
        {"allow-dsn-argument", "serve: let clients name a database to read, as index_dsn."});
    parser.addOption({"listen",
                      "serve: the IP address to listen on, with a port if not that of the "
                      "settings. Default: 127.0.0.1. Beyond loopback it needs TLS.",
                      "ADDRESS"});
    parser.addOption({"tls-cert", "serve: the certificate and its chain, in PEM.", "FILE"});
    parser.addOption({"tls-key", "serve: the certificate's private key, in PEM.", "FILE"});
    const Result<Home> home = processCommandLine(parser);
    if (!home)
        return reportFailure(home.error());

    const QString command = parser.positionalArguments().join(' ');
    const auto given = [&parser](const char *name) {
        return parser.isSet(name) ? std::optional(parser.value(name)) : std::nullopt;
    };
    const ServeOptions serve{
        parser.isSet("stdio"), parser.isSet("demo"), parser.isSet("allow-dsn-argument"),
        given("listen"),       given("tls-cert"),    given("tls-key")};
    if (command == "serve")
        return runServe(*home, serve);
    if (serve.usesStdio || serve.addsDemo || serve.takesDsnArguments || serve.address
        || serve.certificateFile || serve.keyFile)
        return reportFailure({Error::Code::Invalid, "That option goes with the command serve."});
    if (command.isEmpty())
        return runBridge(*home);
    if (command == "doctor")
        return runDoctor(*home, std::bind_front(extensionCodeDigest, extensionFolders(*home)),
                         std::cout);
    if (command == "audit verify")
        return runAuditVerify(*home);
    if (command == "audit export")
        return runAuditExport(*home);
    return reportFailure(
        {Error::Code::Invalid,
         fmt::format("There is no command \"{}\". See --help.", command.toStdString())});
}
