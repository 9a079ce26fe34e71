#include "mcp/transport/http_site.h"

#include "mcp/base/text.h"

#include <boost/asio/ip/address.hpp>

namespace countersign {
namespace {

struct Authority {
    std::string_view host; // Without brackets.
    std::optional<long long> port;
};

Authority authorityOf(std::string_view text)
{
    Authority authority{text};
    const size_t colon = text.rfind(':');
    if (colon != std::string_view::npos && (colon == text.find(':') || text[colon - 1] == ']'))
        authority.port = toInteger(text.substr(colon + 1));
    if (authority.port)
        authority.host = text.substr(0, colon);
    if (authority.host.starts_with('[') && authority.host.ends_with(']'))
        authority.host = authority.host.substr(1, authority.host.size() - 2);
    return authority;
}

bool isThisComputer(std::string_view host)
{
    return host == "127.0.0.1" || host == "::1" || equalsIgnoringCase(host, "localhost");
}

} // namespace

Result<HttpSite> HttpSite::at(std::string_view address, std::optional<TlsIdentity> tls)
{
    const auto [host, port] = authorityOf(trimmed(address));
    boost::system::error_code error;
    const auto ip = boost::asio::ip::make_address(
        equalsIgnoringCase(host, "localhost") ? "127.0.0.1" : std::string(host), error);
    if (error || (port && (*port < 0 || *port > 65535)))
        return fail(Error::Code::Invalid,
                    "\"{}\" is no address to listen on. Give an IP address, with a port if you "
                    "like: 127.0.0.1, 0.0.0.0:7417 or [::1]:7417.",
                    abbreviated(address));
    if (!ip.is_loopback() && !tls)
        return fail(Error::Code::Refused,
                    "Listening on {} needs TLS, since tokens and rows would cross the network. "
                    "Give --tls-cert and --tls-key.",
                    host);
    HttpSite site;
    site.m_ip = ip.to_string();
    site.m_port = port;
    site.m_isLoopback = ip.is_loopback();
    site.m_tls = std::move(tls);
    return site;
}

std::string HttpSite::url(int port) const
{
    return fmt::format("{}://{}:{}", m_tls ? "https" : "http",
                       contains(m_ip, ':') ? "[" + m_ip + "]" : m_ip, port);
}

Result<> HttpSite::checkNotFromWeb(std::string_view host,
                                   const std::optional<std::string> &origin) const
{
    const std::string_view name = authorityOf(host).host;
    if (!isThisComputer(name) && !(m_isLoopback && name == m_ip)
        && !(m_tls && m_tls->names(std::string(name))))
        return fail(Error::Code::Refused,
                    "The Host header must be {}127.0.0.1, localhost or [::1].",
                    m_tls ? "a name in the server's certificate, " : "");
    if (!origin || (m_tls && equalsIgnoringCase(*origin, fmt::format("https://{}", host))))
        return {};
    // A page from the client's own computer is trusted only if that is the server's too.
    if (m_isLoopback && (origin->starts_with("http://") || origin->starts_with("https://"))
        && isThisComputer(
            authorityOf(std::string_view(*origin).substr(origin->find("//") + 2)).host))
        return {};
    return fail(Error::Code::Refused, "Requests from this Origin are not allowed.");
}

} // namespace countersign
