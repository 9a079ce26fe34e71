#pragma once

#include "mcp/transport/byte_stream.h"

struct ssl_ctx_st;

namespace countersign {

// A server's certificate and key. Safe from any thread.
class TlsIdentity {
public:
    // Both in PEM. The first may hold a chain, and the second must have no passphrase.
    [[nodiscard]] static Result<TlsIdentity> load(const QString &certificateFile,
                                                  const QString &keyFile);

    // Whether the certificate is for this host name or IP address.
    [[nodiscard]] bool names(const std::string &host) const;
    // The server's side of TLS 1.2 or later, over `stream`.
    [[nodiscard]] std::shared_ptr<ByteStream> secure(std::shared_ptr<ByteStream> stream) const;

private:
    std::shared_ptr<ssl_ctx_st> m_context;
};

} // namespace countersign
