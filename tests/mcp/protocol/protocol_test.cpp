#include "mcp/protocol/revisions.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

#include <future>
#include <thread>

namespace countersign::testing {

class ProtocolTest : public QObject {
    Q_OBJECT

    SqliteDatabase m_database;
    std::unique_ptr<TestServer> m_server;

    HttpResponse send(const QByteArray &method, const QByteArray &body, Headers headers = {}) const
    {
        headers.insert("Authorization", "Bearer " + m_server->token);
        HttpClient http(m_server->port);
        http.send(method, "/mcp", headers, body);
        return http.receive();
    }

    HttpResponse initialize(const QByteArray &version) const
    {
        return send("POST",
                    R"({"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":")"
                        + version + R"("}})");
    }

    Headers openSession(const QByteArray &version = "2025-11-25") const
    {
        return {{"Mcp-Session-Id", initialize(version).headers.value("mcp-session-id")}};
    }

    static Provider providerOf(const std::string &name, const decltype(Tool::call) &call = {})
    {
        return [=](Registry &registry) {
            return registry.add(
                Tool{.name = name, .inputSchemaJson = R"({"type":"object"})", .call = call});
        };
    }

private slots:
    void initTestCase() { m_database.run("CREATE TABLE t (id)"); }
    void init() { m_server = std::make_unique<TestServer>(m_database.dsn()); }

    void negotiatesEveryHandshakeRevision()
    {
        for (const std::string_view known : revision::legacy)
            QCOMPARE(initialize(qt(known).toUtf8()).json().at("result").at("protocolVersion"),
                     Json(known));
        QCOMPARE(initialize("1999-01-01").json().at("result").at("protocolVersion"),
                 Json("2025-11-25"));
    }

    void keepsASessionToItsCaller()
    {
        const QByteArray ping = R"({"jsonrpc":"2.0","id":"a","method":"ping"})";
        const Headers session = openSession();
        QCOMPARE(send("POST", ping, session).json(),
                 Json::parse(R"({"jsonrpc":"2.0","id":"a","result":{}})"));
        QCOMPARE(send("POST", R"({"jsonrpc":"2.0","method":"notifications/initialized"})", session)
                     .status,
                 202);
        QCOMPARE(send("POST", ping).status, 400);

        m_server->addClient("other", {"mcp:read"});
        m_server->apply();
        m_server->token = "other";
        QCOMPARE(send("POST", ping, session).status, 404);
        QCOMPARE(send("DELETE", {}, session).status, 404);

        m_server->token = "agent";
        QCOMPARE(send("DELETE", {}, session).status, 200);
        QCOMPARE(send("POST", ping, session).status, 404);
    }

    void refusesLegacyMessages_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<int>("status");
        QTest::addColumn<int>("code");
        QTest::newRow("no JSON") << "{" << 400 << -32700;
        QTest::newRow("no object") << "7" << 400 << -32600;
        QTest::newRow("a null id")
            << R"({"jsonrpc":"2.0","id":null,"method":"ping"})" << 400 << -32600;
        QTest::newRow("a batch") << R"([{"jsonrpc":"2.0","id":1,"method":"ping"}])" << 400
                                 << -32600;
        QTest::newRow("unknown method")
            << R"({"jsonrpc":"2.0","id":1,"method":"server/discover"})" << 200 << -32601;
        QTest::newRow("unknown tool")
            << R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"x"}})" << 200
            << -32602;
        QTest::newRow("unknown cursor")
            << R"({"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":"x"}})" << 200
            << -32602;
        QTest::newRow("unknown resource")
            << R"({"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"x:y"}})" << 200
            << -32002;
        QTest::newRow("no argument")
            << R"({"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"ask_question"}})"
            << 200 << -32602;
    }

    void refusesLegacyMessages()
    {
        QFETCH(QString, body);
        QFETCH(int, status);
        QFETCH(int, code);
        const HttpResponse response = send("POST", body.toUtf8(), openSession());
        QCOMPARE(response.status, status);
        QCOMPARE(response.json().at("error").at("code"), Json(code));
    }

    void takesBatchesInTheOneRevisionThatHasThem()
    {
        const Json responses =
            send("POST",
                 R"([{"jsonrpc":"2.0","id":1,"method":"ping"},{"jsonrpc":"2.0","method":"x"},
            {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"list_tables"}}])",
                 openSession("2025-03-26"))
                .json();
        QCOMPARE(responses.size(), size_t(2));
        QVERIFY(responses.at(1).at("result").contains("content"));
    }

    void checksModernRequests_data()
    {
        QTest::addColumn<QString>("method");
        QTest::addColumn<QString>("bodyVersion");
        QTest::addColumn<QString>("headerVersion");
        QTest::addColumn<QString>("nameHeader");
        QTest::addColumn<int>("status");
        QTest::addColumn<int>("code");
        const QString modern = qt(revision::modern);
        QTest::newRow("sound") << "tools/call" << modern << modern << "list_tables" << 200 << 0;
        QTest::newRow("an encoded name")
            << "tools/call" << modern << modern << "=?base64?bGlzdF90YWJsZXM=?=" << 200 << 0;
        QTest::newRow("another name")
            << "tools/call" << modern << modern << "execute_query" << 400 << -32020;
        QTest::newRow("no _meta") << "tools/list" << "" << modern << "" << 400 << -32602;
        QTest::newRow("no version header") << "tools/list" << modern << "" << "" << 400 << -32020;
        QTest::newRow("an unknown version")
            << "tools/list" << "2099-01-01" << "2099-01-01" << "" << 400 << -32022;
        QTest::newRow("a removed method") << "ping" << modern << modern << "" << 404 << -32601;
    }

    void checksModernRequests()
    {
        QFETCH(QString, method);
        QFETCH(QString, bodyVersion);
        QFETCH(QString, headerVersion);
        QFETCH(QString, nameHeader);
        QFETCH(int, status);
        QFETCH(int, code);
        Json request{{"jsonrpc", "2.0"},
                     {"id", 1},
                     {"method", method.toStdString()},
                     {"params", {{"name", "list_tables"}}}};
        if (!bodyVersion.isEmpty())
            request["params"]["_meta"] = {{meta::protocolVersion, bodyVersion.toStdString()},
                                          {meta::clientCapabilities, Json::object()}};

        const HttpResponse response = send("POST", request.dump().c_str(),
                                           {{"MCP-Protocol-Version", headerVersion.toUtf8()},
                                            {"Mcp-Method", method.toUtf8()},
                                            {"Mcp-Name", nameHeader.toUtf8()}});

        QCOMPARE(response.status, status);
        QCOMPARE(response.json().value("/error/code"_json_pointer, 0), code);
    }

    void marksModernResults()
    {
        const Json result = m_server->start("server/discover").response().at("result");
        QCOMPARE(result.at("supportedVersions").size(), size_t(5));
        QCOMPARE(result.at("resultType"), Json("complete"));
        QCOMPARE(result.at("cacheScope"), Json("private"));
        QCOMPARE(member(result.at("_meta"), meta::serverInfo).at("name"), Json("countersign"));
    }

    void announcesNewToolsInBothEras()
    {
        Headers headers = openSession();
        headers.insert("Authorization", "Bearer agent");
        HttpClient legacy(m_server->port);
        legacy.send("GET", "/mcp", headers);
        PendingCall modern = m_server->start("subscriptions/listen",
                                             {{"notifications", {{"toolsListChanged", true}}}});
        QVERIFY(legacy.waitForText("text/event-stream"));
        QVERIFY(modern.http().waitForText("acknowledged"));

        m_server->service->setProviders({providerOf("extra")});

        QVERIFY(legacy.waitForText("notifications/tools/list_changed"));
        VERIFY_CONTAINS(m_server->start("tools/list").response().dump(), "extra");
        m_server->service->drain();
        const std::vector<Json> events = modern.http().receive().events();
        QCOMPARE(events.size(), size_t(3));
        QCOMPARE(events[1].at("method"), Json("notifications/tools/list_changed"));
        QCOMPARE(member(events[2].at("result").at("_meta"), meta::subscriptionId), Json(1));
    }

    void tellsOfTheResourcesThatAClientWatches()
    {
        const std::string schema = "resource://database/schema";
        PendingCall listening = m_server->start(
            "subscriptions/listen",
            {{"notifications", {{"resourceSubscriptions", Json::array({schema, "no:such"})}}}});
        QCOMPARE(listening.http().nextEvent().at("params").at("notifications"),
                 Json({{"resourceSubscriptions", {schema}}}));

        m_server->apply();

        QCOMPARE(listening.http().nextEvent().at("params").at("uri"), Json(schema));
    }

    void drainingLetsRunningCallsFinishAndTakesNoMore()
    {
        std::promise<void> released;
        m_server->service->setProviders(
            {providerOf("slow", [go = released.get_future().share()](
                                    const CallContext &call, const Json &, const auto &reply) {
                call.reportProgress(0, {}, "started");
                go.wait_for(std::chrono::minutes(1));
                reply(ToolResult::text(call.cancellation.stop_requested() ? "cut" : "whole"));
            })});
        PendingCall slow =
            m_server->start("tools/call", {{"name", "slow"}, {"_meta", {{"progressToken", 1}}}});
        QVERIFY(slow.http().waitForText("started"));
        HttpClient open(m_server->port);
        const auto initializeAgain = [&open] {
            const Json request{{"jsonrpc", "2.0"}, {"id", 1}, {"method", "initialize"}};
            open.send("POST", "/mcp", {{"Authorization", "Bearer agent"}}, request.dump().c_str());
            return open.receive().body;
        };
        QVERIFY(initializeAgain().contains("result"));

        const std::jthread draining([this] { m_server->service->drain(std::chrono::minutes(1)); });

        QTRY_VERIFY(initializeAgain().contains("shutting down"));
        released.set_value();
        QCOMPARE(slow.reply().text, "whole");
    }

    void aFailedProviderAddsNothing()
    {
        const Provider clashing = [](Registry &registry) {
            return providerOf("half")(registry).and_then(
                [&] { return providerOf("execute_query")(registry); });
        };

        const auto outcomes = m_server->service->setProviders({clashing, providerOf("fine")});

        VERIFY_CONTAINS(problemOf(outcomes.at(0)), "already a tool named \"execute_query\"");
        const std::string list = m_server->start("tools/list").response().dump();
        VERIFY_CONTAINS(list, "fine");
        QVERIFY(list.find("\"half\"") == std::string::npos);
    }

    void sendsProgressAndLogsOnlyWhenAsked()
    {
        m_server->service->setProviders({providerOf(
            "chatty", [](const CallContext &call, const Json &, const Tool::Reply &reply) {
                call.reportProgress(1, 2, "half");
                call.reportProgress(1, 2, "not further");
                call.log("debug", "too fine");
                call.log("error", "loud");
                reply(ToolResult::text("done"));
            })});
        QVERIFY(
            m_server->start("tools/call", {{"name", "chatty"}}).http().receive().events().empty());

        const auto events =
            m_server
                ->start("tools/call",
                        {{"name", "chatty"},
                         {"_meta", {{"progressToken", "p"}, {meta::logLevel, "info"}}}})
                .http()
                .receive()
                .events();

        QCOMPARE(events.size(), size_t(3));
        QCOMPARE(
            events[0].at("params"),
            Json::parse(R"({"progressToken":"p","progress":1.0,"total":2.0,"message":"half"})"));
        QCOMPARE(events[1].at("params").at("data"), Json("loud"));
    }

    void survivesAHandlerThatThrows()
    {
        m_server->service->setProviders(
            {providerOf("broken", [](const CallContext &, const Json &, const Tool::Reply &) {
                throw std::runtime_error("oops");
            })});
        VERIFY_CONTAINS(m_server->call("broken").error(), "oops");
        QVERIFY(!m_server->query("SELECT 1").isError);
    }

    void aLegacyCancelOrDisconnectWithdrawsAWrite()
    {
        const QByteArray write =
            R"({"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"execute_write_query","arguments":{"query":"DELETE FROM t"}}})";
        const QByteArray cancel =
            R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}})";
        Headers headers = openSession();
        headers.insert("Authorization", "Bearer agent");
        HttpClient http(m_server->port);
        http.send("POST", "/mcp", headers, write);
        std::ignore = m_server->approver.next();

        QCOMPARE(send("POST", cancel, openSession()).status, 202);
        QTest::qWait(50);
        QCOMPARE(m_server->approver.openCount(), size_t(1));
        QCOMPARE(send("POST", cancel, headers).status, 202);
        QVERIFY(http.receive().events().empty());
        QTRY_COMPARE(m_server->approver.openCount(), size_t(0));

        http.send("POST", "/mcp", headers, write);
        std::ignore = m_server->approver.next();
        http.disconnect();
        QTRY_COMPARE(m_server->approver.openCount(), size_t(0));

        // A cancel that overtakes its request.
        QCOMPARE(send("POST", cancel, headers).status, 202);
        QVERIFY(send("POST", write, headers).events().empty());
        QCOMPARE(m_server->approver.shownCount(), size_t(2));
    }
};

COUNTERSIGN_TEST(ProtocolTest)

} // namespace countersign::testing

#include "protocol_test.moc"
