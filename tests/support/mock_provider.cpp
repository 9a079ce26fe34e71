#include "tests/support/mock_provider.h"

#include <QProcess>
#include <QSslKey>
#include <QSslServer>

namespace countersign::testing {
namespace {

std::string runNode(const char *script, const QStringList &arguments)
{
    QProcess node;
    node.start("node", QStringList{"-e", script, "--"} + arguments);
    if (!node.waitForFinished(120'000) || node.exitCode() != 0)
        qFatal("node failed: %s", node.readAllStandardError().constData());
    return node.readAllStandardOutput().trimmed().toStdString();
}

std::unique_ptr<QTcpServer> tlsServer(const CertificateAuthority::Issued &certificate)
{
    QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
    tls.setLocalCertificate(QSslCertificate(readFile(certificate.certificateFile)));
    tls.setPrivateKey(QSslKey(readFile(certificate.keyFile), QSsl::Ec));
    tls.setPeerVerifyMode(QSslSocket::VerifyNone);
    auto server = std::make_unique<QSslServer>();
    server->setSslConfiguration(tls);
    return server;
}

} // namespace

ProviderKey::ProviderKey(const std::string &id, const QString &kind)
    : m_privateJwk(runNode(
          "const kind = process.argv[1];"
          "const options = +kind ? ['rsa', {modulusLength: +kind}] : ['ec', {namedCurve: kind}];"
          "const pair = require('crypto').generateKeyPairSync(...options);"
          "console.log(JSON.stringify(pair.privateKey.export({format: 'jwk'})));",
          {kind}))
{
    jwk = Json::parse(m_privateJwk);
    for (const char *secret : {"d", "p", "q", "dp", "dq", "qi"})
        jwk.erase(secret);
    jwk["kid"] = id;
}

std::string ProviderKey::sign(const std::string &algorithm, const Json &claims,
                              const Json &moreHeader) const
{
    Json header{{"alg", algorithm}, {"kid", jwk["kid"]}, {"typ", "at+jwt"}};
    header.merge_patch(moreHeader);
    const std::string signedPart = toBase64Url(header.dump()) + "." + toBase64Url(claims.dump());
    return signedPart + "."
           + runNode(
               "const [, jwk, alg, text] = process.argv;"
               "const bits = alg.slice(2);"
               "const key = {key: JSON.parse(jwk), format: 'jwk', dsaEncoding: 'ieee-p1363'};"
               "const padding = require('crypto').constants.RSA_PKCS1_PSS_PADDING;"
               "if (alg.startsWith('PS')) Object.assign(key, {padding, saltLength: bits / 8});"
               "const signature = require('crypto').sign('sha' + bits, Buffer.from(text), key);"
               "console.log(signature.toString('base64url'));",
               {qt(m_privateJwk), qt(algorithm), qt(signedPart)});
}

std::string toBase64Url(const std::string &bytes)
{
    return QByteArray::fromStdString(bytes)
        .toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals)
        .toStdString();
}

MockProvider::MockProvider(const std::optional<CertificateAuthority::Issued> &certificate)
    : m_server(certificate ? tlsServer(*certificate) : std::make_unique<QTcpServer>())
{
    if (!m_server->listen(QHostAddress::LocalHost))
        qFatal("The mock provider cannot listen.");
    origin =
        fmt::format("{}://127.0.0.1:{}", certificate ? "https" : "http", m_server->serverPort());
    issuer = origin + "/realm";
    metadata() = {Json{{"issuer", issuer}, {"jwks_uri", origin + "/keys"}}.dump()};
    QObject::connect(m_server.get(), &QTcpServer::pendingConnectionAvailable, [this] {
        QTcpSocket *socket = m_server->nextPendingConnection();
        QObject::connect(socket, &QTcpSocket::readyRead, [this, socket] { serve(socket); });
    });
}

void MockProvider::publish(const std::vector<Json> &jwks)
{
    answers["/keys"] = {Json{{"keys", jwks}}.dump()};
}

void MockProvider::serve(QTcpSocket *socket)
{
    if (!socket->peek(1 << 16).endsWith("\r\n\r\n"))
        return;
    const std::string path = socket->readAll().split(' ').at(1).toStdString();
    ++requests;
    keyFetches += path == "/keys" ? 1 : 0;
    const Answer answer = answers.contains(path) ? answers[path] : Answer{"", 404};
    if (answer.status == 0)
        return;
    socket->write(QByteArray::fromStdString(fmt::format(
        "HTTP/1.1 {} X\r\nConnection: close\r\nLocation: {}\r\nContent-Length: {}\r\n\r\n{}",
        answer.status, answer.location, answer.body.size(), answer.body)));
    socket->disconnectFromHost();
}

} // namespace countersign::testing
