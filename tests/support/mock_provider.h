#pragma once

#include "tests/support/certificates.h"
#include "tests/support/testing.h"

#include <QTcpServer>

namespace countersign::testing {

// Signs with Node, so that keys and signatures are not encoded by what reads them.
class ProviderKey {
public:
    // `kind` is a curve such as "P-256", or the bits of an RSA key.
    ProviderKey(const std::string &id, const QString &kind);

    [[nodiscard]] std::string sign(const std::string &algorithm, const Json &claims,
                                   const Json &moreHeader = Json::object()) const;

    Json jwk;

private:
    std::string m_privateJwk;
};

[[nodiscard]] std::string toBase64Url(const std::string &bytes);

// An identity provider's documents, on loopback. It answers while this thread processes events.
class MockProvider {
public:
    struct Answer {
        std::string body;
        int status = 200; // 0: it never answers.
        std::string location;
    };

    // With `certificate`, over HTTPS.
    explicit MockProvider(const std::optional<CertificateAuthority::Issued> &certificate = {});

    void publish(const std::vector<Json> &jwks);
    [[nodiscard]] Answer &metadata() { return answers["/realm/.well-known/openid-configuration"]; }

    std::string origin;
    std::string issuer;
    std::map<std::string, Answer> answers; // By path.
    int keyFetches = 0;
    int requests = 0;

private:
    void serve(QTcpSocket *socket);

    std::unique_ptr<QTcpServer> m_server;
};

} // namespace countersign::testing
