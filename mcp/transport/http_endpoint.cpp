#include "mcp/transport/http_endpoint.h"

#include "mcp/access/client_directory.h"
#include "mcp/base/text.h"

#include <nlohmann/json.hpp>

namespace countersign {
namespace {

constexpr std::string_view sessionHeader = "Mcp-Session-Id";

tl::unexpected<RpcError> refuse(int status, std::string message)
{
    return tl::unexpected(
        RpcError{status == 401 ? RpcError::Unauthorized : RpcError::InvalidRequest,
                 std::move(message), status});
}

tl::unexpected<RpcError> reject(const Rejection &rejection, HttpExchange &exchange)
{
    if (!rejection.challenge.empty())
        exchange.addHeader("WWW-Authenticate", rejection.challenge);
    return refuse(rejection.status, rejection.message);
}

// Nothing if the path is not ours; empty for /mcp.
std::optional<std::string> endpointName(std::string_view target)
{
    std::string_view path = target.substr(0, target.find('?'));
    if (path.ends_with('/'))
        path.remove_suffix(1);
    if (path == "/mcp")
        return "";
    return path.starts_with("/mcp/") ? std::optional(percentDecoded(path.substr(5))) : std::nullopt;
}

} // namespace

HttpEndpoint::HttpEndpoint(Dispatcher &dispatcher, const ClientDirectory &clients,
                           EndpointExists endpointExists)
    : m_dispatcher(dispatcher), m_clients(clients), m_endpointExists(std::move(endpointExists))
{
}

void HttpEndpoint::handle(const HttpSite &site, const HttpRequest &request,
                          const std::shared_ptr<HttpExchange> &exchange)
{
    if (const auto metadata =
            request.method == "GET" ? m_clients.resourceMetadataAt(request.target) : std::nullopt)
        return exchange->respond(*metadata, 200);
    const RpcResult<> outcome =
        identify(site, request, *exchange).and_then([&](Peer &&peer) -> RpcResult<> {
            if (request.method == "POST")
                return post(request, std::move(peer), exchange);
            if (request.method == "GET" && request.header(sessionHeader))
                return openStream(request, peer, exchange);
            if (request.method == "DELETE" && request.header(sessionHeader))
                return deleteSession(request, peer, *exchange);
            exchange->addHeader("Allow", "POST");
            return refuse(405, "Send MCP messages with POST.");
        });
    if (!outcome)
        exchange->respond(request.method == "HEAD" ? "" : errorMessage({}, outcome.error()),
                          outcome.error().httpStatus);
}

RpcResult<Peer> HttpEndpoint::identify(const HttpSite &site, const HttpRequest &request,
                                       HttpExchange &exchange) const
{
    if (const Result<> meant =
            site.checkNotFromWeb(request.header("Host").value_or(""), request.header("Origin"));
        !meant)
        return refuse(403, meant.error().message);
    std::optional<std::string> endpoint = endpointName(request.target);
    if (!endpoint)
        return refuse(404, "The MCP endpoint is /mcp.");

    constexpr std::string_view scheme = "Bearer ";
    const std::string authorization = request.header("Authorization").value_or("");
    Admission caller = m_clients.admit(startsWithIgnoringCase(authorization, scheme)
                                           ? std::string_view(authorization).substr(scheme.size())
                                           : std::string_view());
    if (!caller)
        return reject(caller.error(), exchange);
    if (!endpoint->empty() && !m_endpointExists(**caller, *endpoint))
        return refuse(404, "This client has no connection of that name.");
    return Peer{std::move(*caller), std::move(*endpoint), "http"};
}

RpcResult<> HttpEndpoint::post(const HttpRequest &request, Peer peer,
                               const std::shared_ptr<HttpExchange> &exchange)
{
    if (!startsWithIgnoringCase(request.header("Content-Type").value_or(""), "application/json"))
        return refuse(415, "The Content-Type must be application/json.");
    RpcResult<Json> message = parseMessage(request.body);
    if (!message)
        return tl::unexpected(message.error());
    if (RpcResult<> hasScopes = challengeForScopes(*message, peer, *exchange); !hasScopes)
        return hasScopes;

    const MirroredHeaders headers{request.header("MCP-Protocol-Version"),
                                  request.header("Mcp-Method"), request.header("Mcp-Name")};
    if (isModern(*message, &headers)) {
        peer.session = std::make_shared<ClientSession>();
    } else if (stringMember(*message, "method") == "initialize") {
        peer.session = std::make_shared<ClientSession>();
        const HttpSessions::Added added = m_sessions.add(peer);
        exchange->addHeader(sessionHeader, added.id);
        if (added.evicted)
            end(added.evicted);
    } else if (auto session = sessionOf(request, peer)) {
        peer.session = std::move(*session);
    } else {
        return tl::unexpected(session.error());
    }

    Dispatcher::Accepted accepted =
        m_dispatcher.receive(std::move(*message), peer, &headers, exchange);
    // In every revision: streams cannot be resumed here, so nobody could collect the response.
    exchange->onDisconnect([calls = std::move(accepted.calls)] {
        for (const auto &weak : calls) {
            if (const auto call = weak.lock())
                call->abandon();
        }
    });
    if (accepted.work)
        accepted.work();
    return {};
}

// The gate checks every call anyway. A 403 lets a client that signed in with OAuth ask for more.
RpcResult<> HttpEndpoint::challengeForScopes(const Json &message, const Peer &peer,
                                             HttpExchange &exchange) const
{
    const Caller &caller = *peer.caller;
    if (caller.realm.empty())
        return {};
    std::vector<std::string> lacking = m_dispatcher.scopesFor(message, peer);
    if (lacking.empty() && !caller.hasScope(scope::write))
        lacking.emplace_back(scope::read);
    std::erase_if(lacking, [&caller](const std::string &name) { return caller.hasScope(name); });
    const std::optional<Rejection> tooNarrow =
        lacking.empty() ? std::nullopt : m_clients.demandScope(caller, joined(lacking, " "));
    if (!tooNarrow)
        return {};
    m_dispatcher.noteRefusal(message, peer, tooNarrow->message);
    return reject(*tooNarrow, exchange);
}

RpcResult<> HttpEndpoint::openStream(const HttpRequest &request, const Peer &peer,
                                     const std::shared_ptr<HttpExchange> &exchange)
{
    return sessionOf(request, peer).map([&exchange](const auto &session) {
        if (const auto replaced = session->setStream(exchange))
            replaced->abandon();
        exchange->openEventStream();
    });
}

RpcResult<> HttpEndpoint::deleteSession(const HttpRequest &request, const Peer &peer,
                                        HttpExchange &exchange)
{
    return sessionOf(request, peer).map([&](const auto &session) {
        m_sessions.remove(*request.header(sessionHeader));
        end(session);
        exchange.respond({}, 200);
    });
}

RpcResult<std::shared_ptr<ClientSession>> HttpEndpoint::sessionOf(const HttpRequest &request,
                                                                  const Peer &peer)
{
    const std::optional<std::string> id = request.header(sessionHeader);
    if (!id)
        return refuse(400, "Send initialize first, then the Mcp-Session-Id header of its response "
                           "with every request.");
    if (auto session = m_sessions.find(*id, peer))
        return session;
    return refuse(404, "This session has ended. Send initialize again.");
}

void HttpEndpoint::end(const std::shared_ptr<ClientSession> &session)
{
    for (const auto &call :
         m_dispatcher.callsWhere([&](const Call &other) { return other.session() == session; }))
        call->interrupt();
    m_dispatcher.endSession(session);
    if (const auto stream = session->setStream(nullptr))
        stream->abandon();
}

} // namespace countersign
