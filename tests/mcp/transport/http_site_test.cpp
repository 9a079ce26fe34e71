#include "mcp/transport/http_site.h"
#include "tests/support/certificates.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

// Sites beyond loopback are only described here; nothing listens on one.
class HttpSiteTest : public QObject {
    Q_OBJECT

    CertificateAuthority m_authority;

    TlsIdentity identityOf(const QString &host) const
    {
        const CertificateAuthority::Issued files = m_authority.issue(host);
        return must(TlsIdentity::load(files.certificateFile, files.keyFile));
    }

private slots:
    void readsAddresses()
    {
        const auto urlOf = [](const char *address) {
            const HttpSite site = must(HttpSite::at(address));
            return site.url(site.port().value_or(1));
        };
        QCOMPARE(urlOf("127.0.0.1"), "http://127.0.0.1:1");
        QCOMPARE(urlOf(" LocalHost:80 "), "http://127.0.0.1:80");
        QCOMPARE(urlOf("::1"), "http://[::1]:1");
        QCOMPARE(urlOf("[::1]:80"), "http://[::1]:80");
        for (const char *wrong : {"", ":80", "80", "db.test", "127.0.0.1:65536", "127.0.0.1:x"})
            VERIFY_CONTAINS(problemOf(HttpSite::at(wrong)), "is no address");
    }

    void needsTlsBeyondLoopback()
    {
        for (const char *address : {"0.0.0.0", "[::]:7417", "192.0.2.1", "::ffff:192.0.2.1"}) {
            VERIFY_CONTAINS(problemOf(HttpSite::at(address)), "needs TLS");
            QVERIFY(HttpSite::at(address, identityOf("db.test")));
        }
    }

    void takesOnlyTheNamesOfItsCertificate()
    {
        const HttpSite site = must(HttpSite::at("0.0.0.0", identityOf("mcp.db.test")));
        QVERIFY(site.checkNotFromWeb("MCP.db.test:7417", {}));
        QVERIFY(site.checkNotFromWeb("mcp.db.test:7417", "https://mcp.db.test:7417"));
        QVERIFY(site.checkNotFromWeb("localhost", {}));
        for (const char *host : {"", "0.0.0.0", ".db.test", "db.test", "mcp.db.test.other.test"})
            VERIFY_CONTAINS(problemOf(site.checkNotFromWeb(host, {})), "Host");
        for (const char *origin : {"null", "http://mcp.db.test", "https://mcp.db.test:1",
                                   "https://other.test", "http://localhost"})
            VERIFY_CONTAINS(problemOf(site.checkNotFromWeb("mcp.db.test", origin)), "Origin");
        QVERIFY(
            must(HttpSite::at("::", identityOf("192.0.2.1"))).checkNotFromWeb("192.0.2.1:1", {}));
    }

    void namesTheFileThatIsWrong()
    {
        const auto [certificate, key] = m_authority.issue("one.test");
        VERIFY_CONTAINS(problemOf(TlsIdentity::load(certificate + "x", key)), "cannot be read");
        VERIFY_CONTAINS(problemOf(TlsIdentity::load(key, key)), "is not a usable one");
        VERIFY_CONTAINS(
            problemOf(TlsIdentity::load(certificate, m_authority.issue("two.test").keyFile)),
            "must be that of the certificate");
    }

    void servesTlsAndNothingInClear()
    {
        const TestServer server;
        const int port = must(server.service->listenForHttp(
            must(HttpSite::at("127.0.0.1", identityOf("127.0.0.1"))), 0));
        const Headers token{{"Authorization", "Bearer agent"}};
        const Json request{
            {"jsonrpc", "2.0"}, {"id", std::string(3 << 20, 'x')}, {"method", "initialize"}};
        HttpClient clear(port);
        clear.send("GET", "/mcp", token);
        QCOMPARE(clear.receive().status, 0);

        HttpClient secure(port, m_authority.caFile());
        for (int i = 0; i < 2; ++i) {
            secure.send("POST", "/mcp", token, QByteArray::fromStdString(request.dump()));
            QVERIFY(secure.receive().json().at("id") == request.at("id"));
        }
        secure.send("GET", "/mcp", {{"Connection", "close"}});
        QCOMPARE(secure.receive().status, 401);
        QTRY_VERIFY(!secure.isConnected());
    }
};

COUNTERSIGN_TEST(HttpSiteTest)

} // namespace countersign::testing

#include "http_site_test.moc"
