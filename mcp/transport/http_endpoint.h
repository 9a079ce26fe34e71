#pragma once

#include "mcp/protocol/dispatcher.h"
#include "mcp/transport/http_connection.h"
#include "mcp/transport/http_sessions.h"
#include "mcp/transport/http_site.h"

namespace countersign {

class ClientDirectory;

// MCP's Streamable HTTP transport, at /mcp and /mcp/NAME.
class HttpEndpoint {
public:
    using EndpointExists = std::function<bool(const Caller &, std::string_view name)>;

    HttpEndpoint(Dispatcher &dispatcher, const ClientDirectory &clients,
                 EndpointExists endpointExists);

    void handle(const HttpSite &site, const HttpRequest &request,
                const std::shared_ptr<HttpExchange> &exchange);

private:
    [[nodiscard]] RpcResult<Peer> identify(const HttpSite &site, const HttpRequest &request,
                                           HttpExchange &exchange) const;
    [[nodiscard]] RpcResult<> post(const HttpRequest &request, Peer peer,
                                   const std::shared_ptr<HttpExchange> &exchange);
    [[nodiscard]] RpcResult<> challengeForScopes(const Json &message, const Peer &peer,
                                                 HttpExchange &exchange) const;
    [[nodiscard]] RpcResult<> openStream(const HttpRequest &request, const Peer &peer,
                                         const std::shared_ptr<HttpExchange> &exchange);
    [[nodiscard]] RpcResult<> deleteSession(const HttpRequest &request, const Peer &peer,
                                            HttpExchange &exchange);
    [[nodiscard]] RpcResult<std::shared_ptr<ClientSession>> sessionOf(const HttpRequest &request,
                                                                      const Peer &peer);
    void end(const std::shared_ptr<ClientSession> &session);

    Dispatcher &m_dispatcher;
    const ClientDirectory &m_clients;
    const EndpointExists m_endpointExists;
    HttpSessions m_sessions;
};

} // namespace countersign
