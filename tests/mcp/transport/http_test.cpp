#include "mcp/protocol/json_rpc.h"
#include "tests/support/test_server.h"

#include <QTcpServer>

namespace countersign::testing {

class HttpTest : public QObject {
    Q_OBJECT

    std::unique_ptr<TestServer> m_server;
    const QByteArray m_initialize =
        R"({"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}})";
    const QByteArray m_head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer "
                              "agent\r\nContent-Type: application/json\r\n";

private slots:
    void initTestCase() { m_server = std::make_unique<TestServer>("sqlite:///unused.db"); }

    void guards_data()
    {
        QTest::addColumn<QByteArray>("target");
        QTest::addColumn<QByteArray>("header");
        QTest::addColumn<QByteArray>("value");
        QTest::addColumn<int>("status");
        const auto add = [](const char *target, const char *header, const char *value, int status) {
            QTest::addRow("%s %s: %s", target, header, value)
                << QByteArray(target) << QByteArray(header) << QByteArray(value) << status;
        };
        add("/mcp", "Authorization", "", 401);
        add("/mcp", "Authorization", "Bearer wrong", 401);
        add("/mcp", "Authorization", "Basic agent", 401);
        add("/mcp?access_token=agent", "Authorization", "", 401);
        add("/mcp/nowhere", "Authorization", "", 401);
        add("/mcp", "Authorization", "bearer  agent", 200);
        add("/mcp", "Origin", "https://example.com", 403);
        add("/mcp", "Origin", "http://localhost.example.com", 403);
        add("/mcp", "Origin", "http://localhost:80@example.com", 403);
        add("/mcp", "Origin", "null", 403);
        add("/mcp", "Origin", "http://localhost:6274", 200);
        add("/mcp", "Host", "example.com", 403);
        add("/mcp", "Host", "127.0.0.1.example.com:7417", 403);
        add("/mcp", "Host", "", 403);
        add("/mcp", "Host", "[::1]:7417", 200);
        add("/mcp", "Host", "LocalHost", 200);
        add("/mcp", "Content-Type", "text/plain", 415);
        add("/mcp/", "Content-Type", "Application/JSON; charset=utf-8", 200);
        add("/mcp/db", "Accept", "*/*", 200);
        add("/mcp/nowhere", "Accept", "*/*", 404);
        add("/mcpx", "Accept", "*/*", 404);
    }

    void guards()
    {
        QFETCH(QByteArray, target);
        QFETCH(QByteArray, header);
        QFETCH(QByteArray, value);
        QFETCH(int, status);
        Headers headers{{"Authorization", "Bearer agent"}};
        headers[header] = value;
        HttpClient http(m_server->port);
        http.send("POST", target, headers, m_initialize);

        const HttpResponse response = http.receive();

        QCOMPARE(response.status, status);
        QCOMPARE(response.json().contains("result"), status == 200);
        QCOMPARE(response.headers.contains("www-authenticate"), status == 401);
    }

    void refusesWhatIsTooLargeOrNoHttp_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<int>("status");
        const QByteArray chunked = m_head + "Transfer-Encoding: chunked\r\n\r\n";
        QTest::newRow("a body, by its length alone") << m_head + "Content-Length: 4194305\r\n\r\n"
                                                     << 413;
        QTest::newRow("a body, sent whole")
            << m_head + "Content-Length: 9000000\r\n\r\n" + QByteArray(9'000'000, ' ') << 413;
        QTest::newRow("chunks")
            << chunked + ("100000\r\n" + QByteArray(1 << 20, ' ') + "\r\n").repeated(5) << 413;
        QTest::newRow("a chunk's header") << chunked + "1;" + QByteArray(100'000, 'x') << 431;
        QTest::newRow("headers") << m_head + "X: " + QByteArray(20'000, 'x') + "\r\n\r\n" << 431;
        QTest::newRow("noise") << QByteArray("\x16\x03\x01 hello\r\n\r\n") << 400;
    }

    void refusesWhatIsTooLargeOrNoHttp()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(int, status);
        HttpClient http(m_server->port);
        http.sendRaw(bytes);
        QCOMPARE(http.receive().status, status);
    }

    void takesAMessageAtTheLimitAfterContinue()
    {
        HttpClient http(m_server->port);
        http.sendRaw(m_head + "Expect: 100-continue\r\nContent-Length: "
                     + QByteArray::number(maxMessageBytes) + "\r\n\r\n");
        QCOMPARE(http.receive().status, 100);
        http.sendRaw(m_initialize.leftJustified(maxMessageBytes, ' '));
        QCOMPARE(http.receive().status, 200);
    }

    void answersPipelinedRequestsInOrder()
    {
        HttpClient http(m_server->port);
        QByteArray requests;
        for (int id = 10; id < 30; ++id) {
            const QByteArray body =
                QByteArray(m_initialize).replace("\"id\":1", "\"id\":" + QByteArray::number(id));
            requests +=
                m_head + "Content-Length: " + QByteArray::number(body.size()) + "\r\n\r\n" + body;
        }
        http.sendRaw(requests);
        for (int id = 10; id < 30; ++id)
            QCOMPARE(http.receive().json().at("id"), Json(id));
    }

    void namesABusyPort()
    {
        QTcpServer other;
        QVERIFY(other.listen(QHostAddress::LocalHost));
        TestServer server;
        VERIFY_CONTAINS(problemOf(server.service->listenForHttp(other.serverPort())),
                        fmt::format("Port {} is in use", other.serverPort()));
        QVERIFY(server.service->listenForHttp(0));
    }

    void servesAHomeOnlyOnce()
    {
        ScriptedApprover approver;
        VERIFY_CONTAINS(problemOf(Service::open(m_server->home, {approver})), "already serving");
    }
};

COUNTERSIGN_TEST(HttpTest)

} // namespace countersign::testing

#include "http_test.moc"
