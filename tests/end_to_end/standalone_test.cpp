#include "mcp/base/crypto.h"
#include "mcp/settings/settings_file.h"
#include "tests/end_to_end/agent.h"
#include "tests/support/certificates.h"
#include "tests/support/form_client.h"
#include "tests/support/server_process.h"
#include "tests/support/sqlite_database.h"

#include <QTcpServer>

namespace countersign::testing {

class StandaloneTest : public QObject {
    Q_OBJECT

    struct Run {
        int exitCode;
        std::string output;
        std::string errors;
    };

    std::optional<QTemporaryDir> m_home;

    Run run(const QStringList &arguments, const QByteArray &input = {},
            const QString &name = "countersign-mcp") const
    {
        QProcess process;
        process.start(program(name), arguments + QStringList{"--home", m_home->path()});
        process.write(input);
        process.closeWriteChannel();
        process.waitForFinished();
        return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
                process.readAllStandardOutput().toStdString(),
                process.readAllStandardError().toStdString()};
    }

    void writeSettings(const QString &members) const
    {
        writeFile(m_home->filePath("settings.json"),
                  ("{\"version\": 1, " + members + "}").toUtf8());
    }

private slots:
    void init() { m_home.emplace(); }

    void aClientWithoutFormsReadsAndCannotWrite_data()
    {
        QTest::addColumn<QString>("era");
        QTest::newRow("legacy") << "legacy";
        QTest::newRow("modern") << "modern";
    }

    void aClientWithoutFormsReadsAndCannotWrite()
    {
        QFETCH(QString, era);
        Agent agent(
            era,
            {program("countersign-mcp"), "serve", "--stdio", "--demo", "--home", m_home->path()},
            "");

        QCOMPARE(
            agent
                .reply(agent.startTool("execute_query", {{"query", "SELECT count(*) FROM orders"}}))
                .rows(),
            Json::parse("[[1200]]"));
        const ToolReply write = agent.reply(
            agent.startTool("execute_write_query", {{"query", "DELETE FROM order_items"}}));

        QCOMPARE(write.status(), "denied");
        QCOMPARE(SqliteDatabase(m_home->filePath("demo-shop.db"))
                     .run("SELECT count(*) FROM order_items"),
                 "3000");
        QVERIFY(!QFile::exists(m_home->filePath("settings.json")));
    }

    void servesHttpWithAnExtension()
    {
        const int port = freePort();
        qputenv("TEST_TOKEN", "secret");
        writeSettings(
            QString(
                R"("port": %1, "clients": [{"name": "ci", "token_env": "TEST_TOKEN"}], "extensions": [{"module": "restock"}])")
                .arg(port));
        ServerProcess server(program("countersign-mcp"),
                             {"serve", "--demo", "--home", m_home->path()}, m_home->filePath("log"),
                             SIGTERM, RunAs::Ourselves);
        server.waitUntilListening(port);
        Agent agent("legacy", {QString("http://127.0.0.1:%1/mcp/demo").arg(port)}, "secret");

        VERIFY_CONTAINS(
            agent.reply(agent.startTool("restock_product", {{"sku", "TEA-001"}, {"quantity", 1}}))
                .error(),
            "not been granted db:write");

        QTRY_VERIFY(run({"audit", "export"}).output.find(R"("client":"ci")") != std::string::npos);
    }

    void aClientsExpiryEndsItsRunningCalls()
    {
        const int port = freePort();
        const Json endless{{"query", "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n FROM s) "
                                     "SELECT count(*) FROM s"}};
        const SqliteDatabase database;
        // A slow start can use up the token's life before the call is sent.
        HttpResponse response{.status = 401};
        for (std::chrono::seconds life{2}; response.status == 401 && life.count() < 20; life *= 2) {
            must(saveSettings(
                m_home->filePath("settings.json"),
                {.port = port,
                 .connections = {{.name = "db", .dsn = database.dsn(), .queryTimeoutSeconds = 40}},
                 .clients = {{.name = "ci",
                              .tokenSha256 = sha256Hex("secret"),
                              .expiry = currentInstant() + life}}}));
            ServerProcess server(program("countersign-mcp"), {"serve", "--home", m_home->path()},
                                 m_home->filePath("log"), SIGTERM, RunAs::Ourselves);
            server.waitUntilListening(port);

            response = PendingCall(port, "/mcp", "secret", "tools/call",
                                   {{"name", "execute_query"}, {"arguments", endless}})
                           .http()
                           .receive();
        }

        VERIFY_CONTAINS(ToolReply::of(response.json()).error(), "cancelled");
    }

    void anExtensionAsksThroughAFormAndRunsOnce_data()
    {
        aClientWithoutFormsReadsAndCannotWrite_data();
    }

    void anExtensionAsksThroughAFormAndRunsOnce()
    {
        QFETCH(QString, era);
        writeSettings(
            R"("extensions": [{"module": "restock", "scopes": ["db:read", "db:write"]}])");
        {
            Agent agent(era,
                        {program("countersign-mcp"), "serve", "--stdio", "--demo", "--home",
                         m_home->path()},
                        "", Agent::Forms::Shows);
            const Json delivery{{"sku", "TEA-001"}, {"quantity", 30}};

            const std::string unticked = agent.startTool("restock_product", delivery);
            VERIFY_CONTAINS(agent.fillForm(acceptedForm({{"approve", false}})), "Delivered: 30");
            VERIFY_CONTAINS(agent.reply(unticked).error(), "denied");
            const std::string approved = agent.startTool("restock_product", delivery);
            agent.fillForm(acceptedForm({{"approve", true}}));
            QCOMPARE(member(agent.reply(approved).json, "stock"), Json(42));
        }
        // The handler starts with this query.
        QTRY_COMPARE(qt(run({"audit", "export"}).output).count("SELECT name, stock"), 2);
    }

    void takesADsnArgumentOnlyWhenAllowedAndOnlyToRead()
    {
        SqliteDatabase database;
        database.run("CREATE TABLE t (id); INSERT INTO t VALUES (7)");
        writeSettings(R"("extensions": [{"module": "health"}])");
        const QStringList serve{program("countersign-mcp"), "serve", "--stdio", "--home",
                                m_home->path()};
        const auto call = [&database](Agent &agent, const std::string &tool, Json arguments) {
            arguments.emplace("index_dsn", database.dsn());
            return agent.reply(agent.startTool(tool, arguments));
        };
        const Json read{{"query", "SELECT id FROM t"}};
        {
            Agent refused("legacy", serve, "");
            VERIFY_CONTAINS(call(refused, "execute_query", read).error(), "takes no DSN");
        }

        Agent agent("legacy", serve + QStringList{"--allow-dsn-argument"}, "");

        QCOMPARE(call(agent, "execute_query", read).rows(), Json::parse("[[7]]"));
        QCOMPARE(call(agent, "health_table_sizes", Json::object()).rows().size(), size_t(1));
        QVERIFY(call(agent, "execute_write_query", {{"query", "DELETE FROM t"}}).isError);
        VERIFY_CONTAINS(call(agent, "list_tables", {{"index_dsn", "odbc:Driver=/x.so"}}).error(),
                        "cannot use ODBC");
    }

    void writesWithoutConfirmationOnlyWithAWarning()
    {
        writeSettings(R"("write_confirmation": false)");
        VERIFY_CONTAINS(run({"serve", "--stdio"}).errors, "write_confirmation is false");
        VERIFY_CONTAINS(run({"audit", "export"}).output, "write_confirmation is false");
        Agent agent(
            "legacy",
            {program("countersign-mcp"), "serve", "--stdio", "--demo", "--home", m_home->path()},
            "");

        const Json write{{"query", "UPDATE products SET stock = 1 WHERE sku = 'TEA-001'"}};
        QCOMPARE(agent.reply(agent.startTool("execute_write_query", write)).status(), "committed");
    }

    void servesTlsReportsItsHealthAndLogsJson()
    {
        const CertificateAuthority authority;
        const auto [certificate, key] = authority.issue("127.0.0.1");
        const int port = freePort();
        const QString address = QString("127.0.0.1:%1").arg(port);
        qputenv("NODE_EXTRA_CA_CERTS", authority.caFile().toUtf8());
        qputenv("COUNTERSIGN_TOKEN", "secret");
        const auto restore = qScopeGuard([] {
            qunsetenv("NODE_EXTRA_CA_CERTS");
            qunsetenv("COUNTERSIGN_TOKEN");
        });
        {
            ServerProcess server(program("countersign-mcp"),
                                 {"serve", "--demo", "--home", m_home->path(), "--listen", address,
                                  "--tls-cert", certificate, "--tls-key", key},
                                 m_home->filePath("log"), SIGTERM, RunAs::Ourselves);
            server.waitUntilListening(port);
            HttpClient probe(port, authority.caFile());
            probe.send("GET", "/health", {{"Host", "container.test"}});
            QCOMPARE(probe.receive().json(), Json({{"status", "ok"}}));
            Agent agent("modern", {"https://" + address + "/mcp"}, "secret");
            QCOMPARE(agent.reply(agent.startTool("execute_query", {{"query", "SELECT 7"}})).rows(),
                     Json::parse("[[7]]"));
        }

        QStringList events;
        for (const QByteArray &line : readFile(m_home->filePath("log")).trimmed().split('\n'))
            events << qt(stringMember(Json::parse(line.toStdString(), nullptr, false), "event"));
        QCOMPARE(events, QStringList({"listening", "stopping", "stopped"}));
    }

    void refusesToListenBeyondLoopbackWithoutTls()
    {
        // Were the refusal missing, these settings would still keep it from listening.
        writeSettings(R"("prot": 1)");
        const Run refused = run({"serve", "--listen", "0.0.0.0"});
        QCOMPARE(refused.exitCode, 1);
        VERIFY_CONTAINS(refused.errors, "needs TLS");
        VERIFY_CONTAINS(run({"serve", "--tls-key", "key.pem"}).errors, "needs both");
    }

    void answersPipedInputAndExits()
    {
        const Run piped = run({"serve", "--stdio"}, R"({"jsonrpc":"2.0","id":1,"method":"ping"})");
        QCOMPARE(piped.exitCode, 0);
        QCOMPARE(piped.output, "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n");
    }

    void saysWhyItCannotStart()
    {
        QTcpServer other;
        QVERIFY(other.listen(QHostAddress::LocalHost));
        const std::pair<QString, const char *> cases[] = {
            {QString(R"("port": %1)").arg(other.serverPort()), "is in use"},
            {R"("prot": 1)", "prot is not a setting"},
            {R"("port": 0, "extensions": [{"module": "nope"}])", "extension nope failed"}};
        for (const auto &[settings, cause] : cases) {
            writeSettings(settings);
            const Run failed = run({"serve"});
            QCOMPARE(failed.exitCode, 1);
            VERIFY_CONTAINS(failed.errors, cause);
        }
        VERIFY_CONTAINS(run({}, {}, "countersign").errors, "no display");
        VERIFY_CONTAINS(run({"srve"}).errors, "no command \"srve\"");
    }

    void theBridgeTellsItsClientWhatIsMissing()
    {
        const QByteArray initialize = R"({"jsonrpc":"2.0","id":1,"method":"initialize"})"
                                      "\n";
        qunsetenv("COUNTERSIGN_TOKEN");
        VERIFY_CONTAINS(Json::parse(run({}, initialize).output).at("error").dump(),
                        "COUNTERSIGN_TOKEN is not set");
        qputenv("COUNTERSIGN_TOKEN", "secret");
        VERIFY_CONTAINS(Json::parse(run({}, initialize).output).at("error").dump(), "no display");
        qunsetenv("COUNTERSIGN_TOKEN");
    }

    void linksNoGuiLibrary()
    {
        const QByteArray libraries =
            runCommand("ldd", {program("countersign-mcp")}, RunAs::Ourselves);
        QVERIFY(libraries.contains("libQt6Core"));
        QVERIFY(!libraries.contains("libQt6Gui"));
    }
};

COUNTERSIGN_TEST(StandaloneTest)

} // namespace countersign::testing

#include "standalone_test.moc"
