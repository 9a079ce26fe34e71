#include "app/command_line.h"
#include "app/commands.h"
#include "app/termination.h"
#include "extensions/host/extension_host.h"
#include "mcp/access/client_directory.h"
#include "mcp/approval/elicitation_approver.h"
#include "mcp/base/crypto.h"
#include "mcp/server/demo.h"
#include "mcp/server/service.h"
#include "mcp/settings/settings_file.h"

#include <QCoreApplication>
#include <QScopeGuard>
#include <countersign/providers.h>

namespace countersign {
namespace {

// For this run only: settings.json stays as it is. Returns the token if it had to make one up.
Result<std::string> addDemo(Settings &settings, const Home &home, const std::string &givenToken)
{
    RETURN_IF_FAILED(createDemoShop(home));
    const std::string token = givenToken.empty() ? newToken() : givenToken;
    settings.clients.push_back({.name = "(demo)",
                                .tokenSha256 = sha256Hex(token),
                                .scopes = {std::string(scope::read), std::string(scope::write)},
                                .connections = {{addDemoConnection(settings, home)}}});
    return givenToken.empty() ? token : std::string();
}

void printLog(const std::string &module, std::string_view line)
{
    fmt::print(stderr, "{}: {}\n", module, line);
}

Result<> startExtensions(ExtensionHost &host, const Settings &settings)
{
    if (settings.extensions.empty() && sdk::registeredProviders().empty())
        return {};
    host.apply(settings);
    host.waitUntilApplied();
    for (const ExtensionStatus &status : host.statuses()) {
        if (status.state == ExtensionStatus::State::Failed)
            return fail(Error::Code::Invalid, "The extension {} failed. {}", status.manifest.module,
                        status.problem);
        if (status.state != ExtensionStatus::State::Running)
            continue;
        for (const std::string &note : status.manifest.notes)
            fmt::print(stderr, "The extension {}: {}\n", status.manifest.module, note);
    }
    return {};
}

Result<> listen(Service &service, const Home &home, const Settings &settings,
                const std::string &demoToken)
{
    const Result<int> port = service.listenForHttp(settings.port);
    if (!port)
        return fail(port.error().code, "{} It is the key \"port\" in {}.", port.error().message,
                    home.settingsFile().toStdString());
    RETURN_IF_FAILED(service.listenForBridges());
    fmt::print(stderr, "Serving MCP at http://127.0.0.1:{}/mcp\n", *port);
    if (!demoToken.empty())
        fmt::print("For the demo shop, send the header  Authorization: Bearer {}\n", demoToken);
    if (settings.clients.empty())
        fmt::print(stderr, "No client can sign in: add one to {}.\n",
                   home.settingsFile().toStdString());
    for (const ClientSettings &client : settings.clients) {
        if (currentTokenSha256(client).empty())
            fmt::print(stderr, "The client {} cannot sign in: {} is not set.\n", client.name,
                       client.tokenEnv);
    }
    std::fflush(stdout);
    return {};
}

Result<> serve(const Home &home, const ServeOptions &options)
{
    Result<Settings> settings = loadSettings(home.settingsFile());
    RETURN_IF_FAILED(settings);
    ElicitationApprover approver;
    const auto service =
        Service::open(home, {.approver = approver, .takesDsnArguments = options.takesDsnArguments});
    RETURN_IF_FAILED(service);
    const std::string token = qgetenv("COUNTERSIGN_TOKEN").trimmed().toStdString();
    const Result<std::string> demoToken =
        options.addsDemo ? addDemo(*settings, home, token) : std::string();
    RETURN_IF_FAILED(demoToken);
    (*service)->apply(*settings);

    // Before any extension runs, so that nothing that it prints is taken for a message.
    std::function<void()> startServing;
    if (options.usesStdio)
        startServing = (*service)->takeStandardStreams(
            token, [] { QMetaObject::invokeMethod(qApp, "quit", Qt::QueuedConnection); });
    ExtensionHost extensions(**service, {.folders = extensionFolders(home),
                                         .transport = options.usesStdio ? "stdio" : "http",
                                         .onLog = printLog,
                                         .findsOnlyEnabled = true});
    const auto drainFirst = qScopeGuard([&service] { (*service)->drain(); });
    RETURN_IF_FAILED(startExtensions(extensions, *settings));

    exitEventLoopOnSignals();
    if (options.usesStdio)
        startServing();
    else
        RETURN_IF_FAILED(listen(**service, home, *settings, *demoToken));
    QCoreApplication::exec();
    return {};
}

} // namespace

int runServe(const Home &home, const ServeOptions &options)
{
    const Result<> outcome = serve(home, options);
    return outcome ? 0 : reportFailure(outcome.error());
}

} // namespace countersign
