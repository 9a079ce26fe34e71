#include "mcp/protocol/revisions.h"
#include "mcp/transport/http_endpoint.h"
#include "tests/support/form_client.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

class LimitsTest : public QObject {
    Q_OBJECT

    // The transport alone, with limits that a test can reach.
    struct BareServer {
        explicit BareServer(HttpLimits limits, size_t replyBytes = 2)
        {
            const auto answer = [replyBytes](const HttpRequest &request, const auto &exchange) {
                if (request.target == "/stream")
                    exchange->openEventStream();
                else
                    exchange->respond(std::string(replyBytes, ' '), 200);
            };
            listener = must(listenOnLoopback(loop, 0, httpServer(loop, answer, limits)));
        }
        ~BareServer() { loop.stop(); }

        EventLoop loop;
        std::unique_ptr<Listener> listener;
    };

    const Json m_ping{{"id", 1}, {"method", "ping"}};

    static int statusOf(HttpClient &http)
    {
        http.send("GET", "/", {});
        return http.receive().status;
    }

    static bool hasRoom(int port)
    {
        HttpClient next(port);
        next.send("GET", "/stream", {});
        return next.waitForText("200 OK");
    }

    // QTRY_VERIFY would try again after a success, whose own place may not be free yet.
    static bool eventually(const std::function<bool()> &holds)
    {
        return QTest::qWaitFor(holds, 30'000);
    }

private slots:
    void refusesDeepNesting()
    {
        const TestServer server;
        const FormClient client{server.port};
        const Headers session = client.openSession();
        Json message = m_ping;
        message["params"] = Json::object();
        for (size_t depth = 2; depth < maxJsonDepth; ++depth)
            message["params"] = Json{{"a", message["params"]}};
        QCOMPARE(client.post(session, message).status, 200);

        message["params"] = Json{{"a", message["params"]}};
        const HttpResponse refusal = client.post(session, message);

        QCOMPARE(refusal.status, 400);
        VERIFY_CONTAINS(refusal.body.toStdString(), "64 levels");
    }

    void limitsTheStatementsOfAWriteAndTheMessagesOfABatch()
    {
        const TestServer server;
        const Json statement{{"query", "DELETE FROM t"}};
        VERIFY_CONTAINS(
            server.call("execute_write_query", {{"statements", Json(1001, statement)}}).error(),
            "1000");

        const FormClient client{server.port};
        Headers headers = client.openSession(revision::withBatches);
        headers.insert("Authorization", "Bearer agent");
        HttpClient http(server.port);
        http.send("POST", "/mcp", headers, Json(257, m_ping).dump().c_str());
        VERIFY_CONTAINS(http.receive().body.toStdString(), "1 to 256 messages");
    }

    void limitsTheCallsInFlightOfEachClient()
    {
        TestServer server;
        server.addClient("other", {"mcp:read"});
        server.apply();
        std::vector<PendingCall> calls;
        for (size_t i = 0; i < maxCallsInFlightPerClient; ++i) {
            calls.push_back(server.start("subscriptions/listen"));
            QVERIFY(calls.back().http().waitForText("acknowledged"));
        }

        const HttpResponse refusal = server.start("tools/list").http().receive();

        QCOMPARE(refusal.status, 429);
        VERIFY_CONTAINS(refusal.body.toStdString(), "256 calls in flight");
        server.token = "other";
        QVERIFY(server.start("tools/list").response().contains("result"));
        server.token = "agent";
        calls.pop_back();
        QVERIFY(
            eventually([&] { return server.start("tools/list").response().contains("result"); }));
    }

    void endsAClientsStalestSessionPastTheLimit()
    {
        TestServer server;
        server.addClient("other", {"mcp:read"});
        server.apply();
        const FormClient client{server.port};
        const FormClient other{server.port, "other"};
        const Headers others = other.openSession();
        const Headers used = client.openSession();
        const Headers stalest = client.openSession();
        QCOMPARE(client.post(used, m_ping).status, 200);

        for (size_t i = 1; i < maxSessionsPerClient; ++i)
            std::ignore = client.openSession();

        QCOMPARE(client.post(stalest, m_ping).status, 404);
        QCOMPARE(client.post(used, m_ping).status, 200);
        QCOMPARE(other.post(others, m_ping).status, 200);
    }

    void limitsWatchedResources()
    {
        const TestServer server;
        const FormClient client{server.port};
        const Headers session = client.openSession();
        const auto watch = [&](const std::string &name) {
            const Json params{{"uri", "resource://database/" + name + "/schema"}};
            return client
                .post(session, {{"id", 1}, {"method", "resources/subscribe"}, {"params", params}})
                .body.toStdString();
        };
        VERIFY_CONTAINS(watch(std::string(maxWatchedUriBytes, 'x')), "2 KiB");
        for (size_t i = 0; i < maxWatchedResources; ++i)
            VERIFY_CONTAINS(watch(std::to_string(i)), "result");
        VERIFY_CONTAINS(watch("more"), "100 subscriptions");
    }

    void turnsAwayConnectionsPastTheLimit()
    {
        const BareServer server({.connections = 2});
        const int port = server.listener->port();
        HttpClient first(port);
        HttpClient second(port);
        QCOMPARE(statusOf(first), 200);
        QCOMPARE(statusOf(second), 200);

        QCOMPARE(HttpClient(port).receive().status, 503);

        first.disconnect();
        QVERIFY(eventually([port] { return hasRoom(port); }));
    }

    void dropsSilentSlowAndIdlePeersButNoStream()
    {
        const BareServer server({.tick = std::chrono::milliseconds(300)});
        const int port = server.listener->port();
        HttpClient stream(port);
        stream.send("GET", "/stream", {});
        HttpClient idle(port);
        QCOMPARE(statusOf(idle), 200);
        HttpClient silent(port);
        HttpClient slow(port);
        slow.sendRaw("POST / HTTP/1.1\r\nContent-Length: 100000\r\n\r\n");
        const auto dribbles = [&slow] {
            slow.sendRaw(" ");
            return slow.isConnected();
        };

        QTRY_VERIFY_WITH_TIMEOUT(!dribbles(), 30'000);
        QTRY_VERIFY_WITH_TIMEOUT(!silent.isConnected(), 30'000);
        QTRY_VERIFY_WITH_TIMEOUT(!idle.isConnected(), 30'000);
        QVERIFY(stream.isConnected());
        QVERIFY(stream.waitForText(":\n\n"));
    }

    void dropsAPeerThatLeavesItsRepliesUnread()
    {
        const BareServer server({.connections = 1}, 8 << 20);
        const int port = server.listener->port();
        HttpClient deaf(port);
        deaf.stopReading();
        deaf.sendRaw(QByteArray("GET / HTTP/1.1\r\n\r\n").repeated(12));

        QVERIFY(eventually([port] { return hasRoom(port); }));
    }
};

COUNTERSIGN_TEST(LimitsTest)

} // namespace countersign::testing

#include "limits_test.moc"
