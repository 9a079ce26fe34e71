#pragma once

#include "mcp/transport/tls.h"

#include <optional>

namespace countersign {

// Where HTTP is served, and so which requests can be meant for it. By default 127.0.0.1, in clear.
class HttpSite {
public:
    // `address` is an IP address or localhost, with or without a port. Beyond loopback it needs
    // TLS.
    [[nodiscard]] static Result<HttpSite> at(std::string_view address,
                                             std::optional<TlsIdentity> tls = {});

    [[nodiscard]] const std::string &ip() const { return m_ip; }
    [[nodiscard]] std::optional<int> port() const { return m_port; }
    [[nodiscard]] const std::optional<TlsIdentity> &tls() const { return m_tls; }
    [[nodiscard]] std::string url(int port) const; // Without a path.

    // A web page can reach the port too, also under a name of its own that it rebinds.
    [[nodiscard]] Result<> checkNotFromWeb(std::string_view host,
                                           const std::optional<std::string> &origin) const;

private:
    std::string m_ip = "127.0.0.1";
    std::optional<int> m_port;
    bool m_isLoopback = true;
    std::optional<TlsIdentity> m_tls;
};

} // namespace countersign
