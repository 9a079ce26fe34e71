#include "mcp/base/crypto.h"
#include "mcp/settings/settings_file.h"
#include "tests/end_to_end/agent.h"
#include "tests/support/form_client.h"
#include "tests/support/server_process.h"
#include "tests/support/sqlite_database.h"

namespace countersign::testing {

// Writes through the standalone server, approved in the official clients.
class ApprovalByFormTest : public QObject {
    Q_OBJECT

    std::optional<QTemporaryDir> m_home;
    std::optional<SqliteDatabase> m_database;
    std::optional<ServerProcess> m_server;
    int m_port = 0;
    const Json m_yes = acceptedForm({{"approve", true}});
    const Json m_write{{"query", "UPDATE t SET n = n + 1"}};

    QStringList serve(const QString &transport, int waitSeconds = 50)
    {
        const Home home = must(Home::open(m_home->path()));
        writeFile(home.extensionsFolder() + "/counter.yaml",
                  "kind: tool\nname: count\ntype: sqlite-sql\nsource: db\ndescription: Counts.\n"
                  "statement: UPDATE t SET n = n + 10\n");
        m_port = freePort();
        must(saveSettings(
            home.settingsFile(),
            {.port = m_port,
             .approvalWaitSeconds = waitSeconds,
             .connections =
                 {{.name = "db", .dsn = m_database->dsn(), .mode = QueryMode::ReadWrite}},
             .clients = {{.name = "agent",
                          .tokenSha256 = sha256Hex("agent"),
                          .scopes = {"mcp:read", "mcp:write"}}},
             .extensions = {{.module = "counter", .scopes = {"db:read", "db:write"}}}}));
        QStringList command{program("countersign-mcp"), "--home", home.path()};
        if (transport == "stdio")
            return command << "serve" << "--stdio";
        const QString log = m_home->filePath("log");
        m_server.emplace(command.front(), command.mid(1) << "serve", log, SIGTERM,
                         RunAs::Ourselves);
        m_server->waitUntil([&log] { return readFile(log).contains("listening"); });
        return transport == "bridge" ? command
                                     : QStringList{QString("http://127.0.0.1:%1/mcp").arg(m_port)};
    }

    std::string count() { return m_database->run("SELECT n FROM t"); }

    static void addClients(const QStringList &transports)
    {
        QTest::addColumn<QString>("era");
        QTest::addColumn<QString>("transport");
        for (const QString era : {"legacy", "modern"}) {
            for (const QString &transport : transports)
                QTest::newRow(qPrintable(era + " " + transport)) << era << transport;
        }
    }

private slots:
    void init()
    {
        m_home.emplace();
        m_database.emplace().run("CREATE TABLE t (id INTEGER PRIMARY KEY, n); "
                                 "INSERT INTO t VALUES (1, 0)");
    }

    void cleanup() { m_server.reset(); }

    void writesOnlyOnAYes_data() { addClients({"http", "stdio", "bridge"}); }

    void writesOnlyOnAYes()
    {
        QFETCH(QString, era);
        QFETCH(QString, transport);
        Agent agent(era, serve(transport), "agent", Agent::Forms::Shows);

        const std::string declined = agent.startTool("execute_write_query", m_write);
        VERIFY_CONTAINS(agent.fillForm({{"action", "decline"}}), "UPDATE t SET n = n + 1");
        QCOMPARE(agent.reply(declined).status(), "denied");
        QCOMPARE(count(), "0");

        const std::string approved = agent.startTool("execute_write_query", m_write);
        agent.fillForm(m_yes);
        QCOMPARE(agent.reply(approved).status(), "committed");
        QCOMPARE(count(), "1");

        const std::string yaml = agent.startTool("count", Json::object());
        VERIFY_CONTAINS(agent.fillForm(m_yes), "n + 10");
        QCOMPARE(agent.reply(yaml).status(), "committed");
        QCOMPARE(count(), "11");
    }

    void aLateYesStillCountsOnce_data() { addClients({"http", "stdio"}); }

    void aLateYesStillCountsOnce()
    {
        QFETCH(QString, era);
        QFETCH(QString, transport);
        Agent agent(era, serve(transport, 1), "agent", Agent::Forms::Shows);
        const std::string write = agent.startTool("execute_write_query", m_write);
        QVERIFY(agent.waitFor("form").contains("result"));
        QTest::qWait(2000);

        agent.start("answer", m_yes);

        const Json status{{"approval_id", agent.reply(write).json.at("approval_id")}};
        QTRY_COMPARE(agent.reply(agent.startTool("get_write_status", status)).status(),
                     "committed");
        QCOMPARE(count(), "1");
    }

    void aLostFormIsShownAgainAndTheWriteRunsOnce()
    {
        serve("http");
        const FormClient client{m_port};
        const Json write{{"name", "execute_write_query"}, {"arguments", m_write}};
        const Json lost = client.call(write);
        const Json again = client.call(write);
        QCOMPARE(formIn(again), formIn(lost));

        const ToolReply first = ToolReply::of(client.repeat(write, again, m_yes));
        const ToolReply second = ToolReply::of(client.repeat(write, lost, m_yes));

        QCOMPARE(first.status(), "committed");
        QCOMPARE(second.text, first.text);
        QCOMPARE(count(), "1");
    }

    void stoppingDeniesWhatWaits()
    {
        Agent agent("legacy", serve("http"), "agent", Agent::Forms::Shows);
        const std::string write = agent.startTool("execute_write_query", m_write);
        QVERIFY(agent.waitFor("form").contains("result"));

        m_server.reset();

        QCOMPARE(agent.reply(write).status(), "denied");
        QVERIFY(readFile(m_home->filePath("log")).contains("\"stopped\""));
        QCOMPARE(count(), "0");
    }
};

COUNTERSIGN_TEST(ApprovalByFormTest)

} // namespace countersign::testing

#include "approval_by_form_test.moc"
