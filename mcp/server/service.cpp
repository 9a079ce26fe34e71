#include "mcp/server/service.h"

#include "mcp/access/client_directory.h"
#include "mcp/approval/write_desk.h"
#include "mcp/audit/audit_log.h"
#include "mcp/base/text.h"
#include "mcp/tools/builtin_tools.h"
#include "mcp/transport/bridge.h"
#include "mcp/transport/http_endpoint.h"
#include "mcp/transport/line_connection.h"
#include "mcp/undo/undo_store.h"

#include <csignal>

namespace countersign {
namespace {

constexpr auto drainPatience = std::chrono::seconds(5);

Result<std::string> withoutKeychain(const std::string &, const Limits &)
{
    return fail(Error::Code::Unavailable,
                "This connection's DSN is in the keychain, which only the desktop app opens. "
                "For the standalone server, give it a dsn_env in settings.json.");
}

LineOptions::Identify byToken(const ClientDirectory &clients, std::string token)
{
    return [&clients, token = std::move(token)]() -> RpcResult<std::shared_ptr<const Caller>> {
        if (auto caller = clients.authenticate(token))
            return caller;
        return tl::unexpected(RpcError{RpcError::Unauthorized, std::string(unknownTokenMessage)});
    };
}

} // namespace

struct Service::Parts {
    Parts(Home home, std::shared_ptr<QLockFile> claim, std::unique_ptr<AuditLog> log,
          const Options &options)
        : home(std::move(home)),
          claim(std::move(claim)),
          audit(std::move(log)),
          onShowRequested(options.onShowRequested),
          reportsHealth(options.reportsHealth),
          clients(options.onStateChanged),
          connections(options.keychain ? options.keychain : withoutKeychain,
                      options.onStateChanged),
          database(connections, clients, *audit, options.takesDsnArguments),
          approvals(options.approver, loop, *audit),
          allowances(loop, *audit, options.onStateChanged)
    {
        loop.post([this] { sweepUndoRecords(); });
    }

    void sweepUndoRecords()
    {
        undo.removeExpired();
        nextSweep = loop.after(std::chrono::hours(1), [this] { sweepUndoRecords(); });
    }

    void auditIfNobodyDid(const CallContext &call, std::string_view problem) const
    {
        if (!*call.isAudited)
            audit->record(AuditEntry::of(call).ended(problem.empty() ? "ok" : "failed", problem));
    }

    void handleHttp(const HttpSite &site, const HttpRequest &request,
                    const std::shared_ptr<HttpExchange> &exchange)
    {
        // Probes come under any Host, such as a container's address, and learn nothing else here.
        if (!reportsHealth || request.target != "/health" || request.method != "GET")
            return http.handle(site, request, exchange);
        const std::string_view status = dispatcher.isClosed()    ? "stopping"
                                        : !audit->checkBacklog() ? "audit log failing"
                                                                 : "ok";
        exchange->respond(JsonObjectText().string("status", status).finish(),
                          status == "ok" ? 200 : 503);
    }

    void cancelWorkOf(const std::function<bool(const std::shared_ptr<const Caller> &)> &matches)
    {
        writes.cancelWritesOf(matches);
        for (const auto &call : dispatcher.callsWhere(
                 [&](const Call &other) { return matches(other.context().caller); }))
            call->interrupt();
    }

    const Home home;
    const std::shared_ptr<QLockFile> claim;
    const std::unique_ptr<AuditLog> audit;
    const Task onShowRequested;
    const bool reportsHealth;
    // Before all that holds its timers and sockets.
    EventLoop loop;
    ClientDirectory clients;
    ConnectionDirectory connections;
    DatabaseAccess database;
    ApprovalQueue approvals;
    Allowances allowances;
    UndoStore undo{home.undoFolder()};
    EventLoop::Timer nextSweep;
    WriteDesk writes{database, approvals, allowances, undo, *audit, loop};
    Registry builtIns;
    Dispatcher dispatcher{loop, [this](const CallContext &call, std::string_view problem) {
                              auditIfNobodyDid(call, problem);
                          }};
    HttpEndpoint http{dispatcher, clients, [this](const Caller &caller, std::string_view name) {
                          return connections.find(caller, name, name).has_value();
                      }};
    std::unique_ptr<Listener> httpListener;
    std::unique_ptr<Listener> bridgeListener;
    bool wasDrained = false;
};

Result<std::unique_ptr<Service>> Service::open(const Home &home, const Options &options)
{
    // A client or a database that hangs up must not end the process.
    std::signal(SIGPIPE, SIG_IGN);
    auto claim = home.claim();
    RETURN_IF_FAILED(claim);
    auto audit = AuditLog::open(home.auditFile());
    RETURN_IF_FAILED(audit);
    auto parts = std::make_unique<Parts>(home, std::move(*claim), std::move(*audit), options);
    RETURN_IF_FAILED(addBuiltIns(parts->builtIns, parts->database, parts->writes));
    parts->dispatcher.setRegistry(parts->builtIns);
    return std::unique_ptr<Service>(new Service(std::move(parts)));
}

Service::Service(std::unique_ptr<Parts> parts) : m_parts(std::move(parts)) {}

Service::~Service()
{
    drain();
    if (!m_parts->dispatcher.waitUntilIdle({})) {
        // Such as one long SQLite function. Its thread cannot be joined, and still uses all of
        // this.
        qWarning("A call did not stop when it was cancelled. Exiting without it.");
        std::ignore = m_parts->audit->flush();
        std::_Exit(EXIT_FAILURE);
    }
    m_parts->loop.stop();
}

void Service::apply(const Settings &settings, const std::vector<std::string> &newDsns)
{
    Parts &parts = *m_parts;
    parts.writes.setPatience(std::chrono::seconds(settings.approvalWaitSeconds),
                             std::chrono::seconds(settings.approvalTimeoutSeconds));
    parts.audit->apply(settings, newDsns);
    parts.clients.apply(settings);
    parts.allowances.revokeWhere([&](const Allowances::Allowance &allowance) {
        const std::string &name = allowance.target.connection;
        const auto caller = parts.clients.refresh(allowance.caller);
        const ConnectionSettings *now = settings.connection(name);
        if (!caller || !caller->hasScope(scope::write) || !now || contains(newDsns, name))
            return true;
        const auto before = parts.connections.find(*caller, {}, name);
        return !before || (*before)->settings() != *now;
    });
    // Closing sessions and cancelling statements can wait for a server.
    parts.loop.post([&parts,
                     previous = parts.connections.apply(settings.connections, newDsns)]() mutable {
        parts.cancelWorkOf([&parts](const auto &caller) { return !parts.clients.refresh(caller); });
        previous.reset();
    });
    parts.dispatcher.announceListChanges();
}

std::vector<Result<>> Service::setProviders(const std::vector<Provider> &providers)
{
    Registry registry = m_parts->builtIns;
    std::vector<Result<>> outcomes;
    for (const Provider &provide : providers) {
        Registry extended = registry;
        if (outcomes.emplace_back(provide(extended)))
            registry = std::move(extended);
    }
    m_parts->dispatcher.setRegistry(std::move(registry));
    return outcomes;
}

Result<int> Service::listenForHttp(int port)
{
    return listenForHttp(HttpSite(), port);
}

Result<int> Service::listenForHttp(const HttpSite &site, int port)
{
    Parts &parts = *m_parts;
    parts.httpListener.reset();
    auto listener = listenOnTcp(
        parts.loop, site.ip(), port,
        [tls = site.tls(),
         serve = httpServer(parts.loop, std::bind_front(&Parts::handleHttp, &parts, site))](
            const std::shared_ptr<ByteStream> &stream) {
            serve(tls ? tls->secure(stream) : stream);
        });
    RETURN_IF_FAILED(listener);
    parts.httpListener = std::move(*listener);
    return parts.httpListener->port();
}

Result<> Service::listenForBridges()
{
    Parts &parts = *m_parts;
    const auto serve = [&parts](const std::shared_ptr<ByteStream> &stream) {
        const auto greet = [&parts, stream](std::string_view line) {
            Greeting greeting = Greeting::parse(line);
            if (greeting.asksToShowWindow && parts.onShowRequested) {
                parts.onShowRequested();
                stream->write("\n");
            }
            return byToken(parts.clients, std::move(greeting.token));
        };
        serveLines(parts.loop, parts.dispatcher, stream, {.greet = greet});
    };
    auto listener = listenOnLocalSocket(parts.loop, parts.home.socketFile(), serve);
    RETURN_IF_FAILED(listener);
    parts.bridgeListener = std::move(*listener);
    return {};
}

Task Service::takeStandardStreams(const std::string &token, Task onEnd)
{
    Parts &parts = *m_parts;
    auto owner = std::make_shared<const Caller>(
        Caller{.name = "(stdio)", .scopes = {std::string(scope::read), std::string(scope::write)}});
    const LineOptions::Identify asOwner = [owner] { return owner; };
    const LineOptions options{.identify = token.empty() ? asOwner : byToken(parts.clients, token),
                              .onEnd = std::move(onEnd)};
    return [&parts, options, streams = countersign::takeStandardStreams(parts.loop)] {
        serveLines(parts.loop, parts.dispatcher, streams, options);
    };
}

void Service::drain(std::chrono::milliseconds grace)
{
    m_parts->httpListener.reset();
    m_parts->bridgeListener.reset();
    m_parts->dispatcher.close();
    m_parts->approvals.close();
    m_parts->dispatcher.waitUntilIdle(grace);
    m_parts->cancelWorkOf([](const auto &) { return true; });
    m_parts->dispatcher.waitUntilIdle(std::exchange(m_parts->wasDrained, true) ? drainPatience / 5
                                                                               : drainPatience);
}

EventLoop &Service::loop()
{
    return m_parts->loop;
}

DatabaseAccess &Service::database()
{
    return m_parts->database;
}

ApprovalQueue &Service::approvals()
{
    return m_parts->approvals;
}

Allowances &Service::allowances()
{
    return m_parts->allowances;
}

AuditLog &Service::audit()
{
    return *m_parts->audit;
}

UndoStore &Service::undoRecords()
{
    return m_parts->undo;
}

WriteDesk &Service::writes()
{
    return m_parts->writes;
}

const ClientDirectory &Service::clients() const
{
    return m_parts->clients;
}

const ConnectionDirectory &Service::connections() const
{
    return m_parts->connections;
}

} // namespace countersign
