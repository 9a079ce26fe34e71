#include "mcp/protocol/revisions.h"
#include "mcp/settings/settings_file.h"
#include "tests/end_to_end/agent.h"
#include "tests/support/server_process.h"
#include "tests/support/sqlite_database.h"

namespace countersign::testing {

// The real bridge, with nothing in its environment but the token.
class BridgeProcess {
public:
    explicit BridgeProcess(const Home &home)
    {
        m_process.setEnvironment({"COUNTERSIGN_TOKEN=agent"});
        m_process.start(program("countersign-mcp"), {"--home", home.path()});
    }
    ~BridgeProcess() { std::ignore = finish(); }

    void sendRaw(const std::string &bytes)
    {
        m_process.write(bytes.data(), qint64(bytes.size()));
        while (m_process.bytesToWrite() > 0 && m_process.waitForBytesWritten()) {
        }
    }

    void send(const Json &id, const std::string &method, const Json &params = Json::object())
    {
        sendRaw(Json{{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", params}}.dump()
                + "\n");
    }

    Json receive()
    {
        while (!m_process.canReadLine() && m_process.waitForReadyRead()) {
        }
        const std::string line = m_process.readLine().toStdString();
        Json message = Json::parse(line, nullptr, false);
        if (member(message, "jsonrpc") != "2.0")
            QTest::qFail(("This is not JSON-RPC: " + line).c_str(), __FILE__, __LINE__);
        return message;
    }

    Json request(const Json &id, const std::string &method, const Json &params = Json::object())
    {
        send(id, method, params);
        for (;;) {
            if (Json message = receive(); !message.contains("method"))
                return message;
        }
    }

    int finish()
    {
        m_process.closeWriteChannel();
        m_process.waitForFinished();
        return m_process.exitStatus() == QProcess::NormalExit ? m_process.exitCode() : -1;
    }

private:
    QProcess m_process;
};

class BridgeTest : public QObject {
    Q_OBJECT

    SqliteDatabase m_database;
    std::unique_ptr<TestServer> m_server;

    void restart()
    {
        TestServer &server = *m_server;
        server.service.reset();
        server.service = must(Service::open(server.home, {server.approver}));
        server.apply();
        must(server.service->listenForBridges());
    }

    static Json tool(const char *name, const std::string &query)
    {
        return {{"name", name}, {"arguments", {{"query", query}}}};
    }

private slots:
    void initTestCase() { m_database.run("CREATE TABLE t (n); INSERT INTO t VALUES (0)"); }

    void init()
    {
        m_server = std::make_unique<TestServer>(m_database.dsn());
        must(m_server->service->listenForBridges());
    }

    void keepsALegacySessionThroughARestart()
    {
        BridgeProcess bridge(m_server->home);
        const auto watch = [&bridge](const char *method, const std::string &path) {
            return bridge.request(1, method, {{"uri", "resource://database/" + path}});
        };
        QVERIFY(bridge.request("a\",\\", "initialize").contains("result"));
        QVERIFY(watch("resources/subscribe", "db/schema").contains("result"));
        QVERIFY(watch("resources/subscribe", "schema").contains("result"));
        QVERIFY(watch("resources/unsubscribe", "db/schema").contains("result"));

        restart();

        for (const char *list : {"tools", "resources", "prompts"})
            QCOMPARE(bridge.receive().at("method"),
                     Json(fmt::format("notifications/{}/list_changed", list)));
        QCOMPARE(bridge.receive().at("params").at("uri"), Json("resource://database/schema"));
        QCOMPARE(ToolReply::of(bridge.request(2, "tools/call", tool("execute_query", "SELECT 7")))
                     .rows(),
                 Json::parse("[[7]]"));
        QCOMPARE(bridge.finish(), 0);
    }

    void goesOnOnceARestartedServerKnowsItsTokenAgain()
    {
        BridgeProcess bridge(m_server->home);
        QVERIFY(bridge.request(0, "initialize").contains("result"));
        const auto clients = std::exchange(m_server->settings.clients, {});
        restart();
        QTRY_VERIFY(
            qt(bridge.request(1, "tools/list").dump()).contains("does not know this token"));

        m_server->settings.clients = clients;
        m_server->apply();

        QVERIFY(bridge.request(2, "tools/list").contains("result"));
    }

    void keepsASubscriptionThroughARestart()
    {
        BridgeProcess bridge(m_server->home);
        bridge.send(5, "subscriptions/listen",
                    {{"notifications", {{"toolsListChanged", true}}},
                     {"_meta",
                      {{meta::protocolVersion, revision::modern},
                       {meta::clientCapabilities, Json::object()}}}});
        VERIFY_CONTAINS(bridge.receive().dump(), "acknowledged");

        restart();

        const Json changed = bridge.receive();
        QCOMPARE(member(changed, "method"), Json("notifications/tools/list_changed"));
        QCOMPARE(member(changed.at("params").at("_meta"), meta::subscriptionId), Json(5));
        m_server->apply();
        QCOMPARE(bridge.receive(), changed);
    }

    void failsACallThatACrashCutOffAndNeverSendsItAgain()
    {
        m_server->service.reset();
        m_server->settings.port = freePort();
        must(saveSettings(m_server->home.settingsFile(), m_server->settings));
        std::optional<ServerProcess> crashing(std::in_place, program("countersign-mcp"),
                                              QStringList{"serve", "--home", m_server->home.path()},
                                              m_server->folder.filePath("log"), SIGKILL,
                                              RunAs::Ourselves);
        crashing->waitUntil(
            [this] { return readFile(m_server->folder.filePath("log")).contains("listening"); });
        BridgeProcess bridge(m_server->home);
        QVERIFY(bridge.request(0, "initialize").contains("result"));
        bridge.send(1, "tools/call",
                    tool("execute_query", "WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 "
                                          "FROM s) SELECT count(*) FROM s"));
        QVERIFY(bridge.request(2, "ping").contains("result"));

        crashing.reset();

        const Json cutOff = bridge.receive();
        QCOMPARE(cutOff.at("id"), Json(1));
        VERIFY_CONTAINS(cutOff.at("error").dump(), "may or may not");
        QVERIFY(bridge.request(3, "ping").contains("result"));
        VERIFY_CONTAINS(bridge.request(4, "tools/call", tool("execute_query", "SELECT 4")).dump(),
                        "did not run");
        restart();
        QCOMPARE(bridge.request(5, "tools/call", tool("execute_query", "SELECT 5")).at("id"),
                 Json(5));
        const QString log = qt(Json(m_server->stopAndReadAuditLog()).dump());
        QVERIFY(log.contains("SELECT 5") && !log.contains("SELECT 4")
                && !log.contains("RECURSIVE"));
    }

    void keepsManyClientsApart()
    {
        std::vector<std::unique_ptr<BridgeProcess>> bridges(12);
        for (auto &bridge : bridges)
            bridge = std::make_unique<BridgeProcess>(m_server->home);
        for (const auto &bridge : bridges)
            QVERIFY(bridge->request(0, "initialize").contains("result"));
        BridgeProcess writer(m_server->home);
        QVERIFY(writer.request(0, "initialize").contains("result"));
        writer.send(1, "tools/call", tool("execute_write_query", "UPDATE t SET n = 1"));
        const auto asked = m_server->approver.next();

        const Json cancel{{"jsonrpc", "2.0"},
                          {"method", "notifications/cancelled"},
                          {"params", {{"requestId", 1}}}};
        for (size_t i = 0; i < bridges.size(); ++i) {
            bridges[i]->sendRaw(cancel.dump() + "\n");
            bridges[i]->send(1, "tools/call", tool("execute_query", fmt::format("SELECT {}", i)));
        }

        for (size_t i = 0; i < bridges.size(); ++i)
            QCOMPARE(ToolReply::of(bridges[i]->receive()).rows().at(0).at(0), Json(i));
        asked.approve();
        QCOMPARE(ToolReply::of(writer.receive()).status(), "committed");
    }

    void answersWhatIsNoMessageWithAnError()
    {
        BridgeProcess bridge(m_server->home);
        bridge.sendRaw("\r\nnonsense\n" + std::string(5 << 20, 'x') + "\n");
        QCOMPARE(bridge.receive().at("error").at("code"), Json(-32700));
        VERIFY_CONTAINS(bridge.receive().dump(), "4 MiB");
        QVERIFY(bridge.request(0, "initialize").contains("result"));
    }
};

COUNTERSIGN_TEST(BridgeTest)

} // namespace countersign::testing

#include "bridge_test.moc"
