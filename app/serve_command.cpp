#include "app/command_line.h"
#include "app/commands.h"
#include "app/server_log.h"
#include "app/termination.h"
#include "extensions/host/extension_host.h"
#include "mcp/access/client_directory.h"
#include "mcp/access/expiry_alarm.h"
#include "mcp/approval/elicitation_approver.h"
#include "mcp/approval/unconfirmed_writes.h"
#include "mcp/audit/audit_log.h"
#include "mcp/base/crypto.h"
#include "mcp/server/demo.h"
#include "mcp/server/service.h"
#include "mcp/settings/settings_file.h"
#include "mcp/transport/http_site.h"

#include <QCoreApplication>
#include <QScopeGuard>
#include <countersign/providers.h>

namespace countersign {
namespace {

// Short of the ten seconds after which container runtimes kill.
constexpr std::chrono::seconds timeToFinish{5};
constexpr std::string_view unconfirmedWarning =
    "write_confirmation is false: execute_write_query commits INSERT, UPDATE and DELETE without "
    "asking anyone.";

Result<HttpSite> siteOf(const ServeOptions &options)
{
    if (options.usesStdio && (options.address || options.certificateFile || options.keyFile))
        return fail(Error::Code::Invalid, "--listen and the TLS options do not go with --stdio.");
    if (options.certificateFile.has_value() != options.keyFile.has_value())
        return fail(Error::Code::Invalid, "TLS needs both --tls-cert and --tls-key.");
    const std::string address = options.address.value_or("127.0.0.1").toStdString();
    if (!options.certificateFile)
        return HttpSite::at(address);
    return TlsIdentity::load(*options.certificateFile, *options.keyFile)
        .and_then([&address](const TlsIdentity &tls) { return HttpSite::at(address, tls); });
}

// For this run only: settings.json stays as it is. Returns the token if it had to make one up.
Result<std::string> addDemo(Settings &settings, const Home &home, const std::string &chosenToken)
{
    RETURN_IF_FAILED(createDemoShop(home));
    const std::string token = chosenToken.empty() ? newToken() : chosenToken;
    settings.clients.push_back({.name = "(demo)",
                                .tokenSha256 = sha256Hex(token),
                                .scopes = {std::string(scope::read), std::string(scope::write)},
                                .connections = {{addDemoConnection(settings, home)}}});
    return chosenToken.empty() ? token : std::string();
}

void printLog(const std::string &module, std::string_view line)
{
    logEvent(LogLevel::Info, "extension", line, module);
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
            logEvent(LogLevel::Warning, "extension", note, status.manifest.module);
    }
    return {};
}

Result<> listen(Service &service, const Home &home, const HttpSite &site, const Settings &settings,
                const std::string &demoToken)
{
    const Result<int> port = service.listenForHttp(site, site.port().value_or(settings.port));
    if (!port && (site.port() || port.error().code == Error::Code::Invalid))
        return fail(port.error());
    if (!port)
        return fail(port.error().code, "{} It is the key \"port\" in {}.", port.error().message,
                    home.settingsFile().toStdString());
    RETURN_IF_FAILED(service.listenForBridges());
    logEvent(LogLevel::Info, "listening", fmt::format("Serving MCP at {}/mcp", site.url(*port)));
    if (!demoToken.empty())
        fmt::print("For the demo shop, send the header  Authorization: Bearer {}\n", demoToken);
    if (settings.clients.empty() && !settings.oauth)
        logEvent(LogLevel::Warning, "settings",
                 fmt::format("No client can sign in: add one to {}.",
                             home.settingsFile().toStdString()));
    for (const ClientSettings &client : settings.clients) {
        if (currentTokenSha256(client).empty())
            logEvent(LogLevel::Warning, "settings",
                     fmt::format("The client {} cannot sign in: {} is not set.", client.name,
                                 client.tokenEnv));
    }
    std::fflush(stdout);
    return {};
}

Result<> warnOfUnconfirmedWrites(AuditLog &audit)
{
    logEvent(LogLevel::Warning, "settings", unconfirmedWarning);
    const CallContext start{.caller = std::make_shared<const Caller>(Caller{.name = "(server)"}),
                            .operation = "write_confirmation"};
    return audit.recordNow(AuditEntry::of(start).ended("off", unconfirmedWarning));
}

Result<> serve(const Home &home, const ServeOptions &options)
{
    const Result<HttpSite> site = siteOf(options);
    RETURN_IF_FAILED(site);
    Result<Settings> settings = loadSettings(home.settingsFile());
    RETURN_IF_FAILED(settings);
    ElicitationApprover person;
    UnconfirmedWrites unconfirmed(person);
    Approver &approver =
        settings->writeConfirmation ? static_cast<Approver &>(person) : unconfirmed;
    const auto service = Service::open(home, {.approver = approver,
                                              .takesDsnArguments = options.takesDsnArguments,
                                              .reportsHealth = true});
    RETURN_IF_FAILED(service);
    const std::string token = givenToken();
    const Result<std::string> demoToken =
        options.addsDemo ? addDemo(*settings, home, token) : std::string();
    RETURN_IF_FAILED(demoToken);
    ExpiryAlarm expiries([&] { (*service)->apply(*settings); });
    expiries.watch(*settings);
    (*service)->apply(*settings);
    if (!settings->writeConfirmation)
        RETURN_IF_FAILED(warnOfUnconfirmedWrites((*service)->audit()));

    // Before any extension runs, so that nothing that it prints is taken for a message.
    std::function<void()> startServing;
    if (options.usesStdio)
        startServing = (*service)->takeStandardStreams(token, exitEventLoopSoon);
    ExtensionHost extensions(**service, {.folders = extensionFolders(home),
                                         .transport = options.usesStdio ? "stdio" : "http",
                                         .onLog = printLog,
                                         .findsOnlyEnabled = true});
    const auto drainFirst = qScopeGuard([&service] { (*service)->drain(timeToFinish); });
    RETURN_IF_FAILED(startExtensions(extensions, *settings));

    exitEventLoopOnSignals();
    if (options.usesStdio)
        startServing();
    else
        RETURN_IF_FAILED(listen(**service, home, *site, *settings, *demoToken));
    QCoreApplication::exec();
    logEvent(LogLevel::Info, "stopping", "Taking no more calls.");
    return {};
}

} // namespace

int runServe(const Home &home, const ServeOptions &options)
{
    logQtMessages();
    const Result<> outcome = serve(home, options);
    if (outcome)
        logEvent(LogLevel::Info, "stopped", "Every call has ended.");
    else
        logEvent(LogLevel::Error, "failed", outcome.error().message);
    return outcome ? 0 : 1;
}

} // namespace countersign
