#include "mcp/base/crypto.h"
#include "mcp/settings/settings_file.h"
#include "tests/end_to_end/agent.h"
#include "tests/end_to_end/desktop.h"
#include "tests/support/sqlite_database.h"

#include <QLockFile>

namespace countersign::testing {

// The shipped programs, the official clients, a real window, real key presses, and the database
// file.
class DesktopAppTest : public QObject {
    Q_OBJECT

    const QString m_dialog = "^Approve write";
    std::optional<Desktop> m_desktop;
    std::optional<QTemporaryDir> m_home;
    std::optional<ServerProcess> m_app;
    int m_port = 0;

    void startApp(int approvalTimeout = 600, std::vector<ConnectionSettings> connections = {})
    {
        launch({}, approvalTimeout, std::move(connections));
        QVERIFY(!Desktop::waitFor("^Countersign$").isEmpty());
    }

    void launch(const QStringList &options, int approvalTimeout = 600,
                std::vector<ConnectionSettings> connections = {})
    {
        m_port = freePort();
        must(saveSettings(m_home->filePath("settings.json"),
                          {.port = m_port,
                           .approvalTimeoutSeconds = approvalTimeout,
                           .connections = std::move(connections),
                           .clients = {{.name = "agent",
                                        .tokenSha256 = sha256Hex("secret"),
                                        .scopes = {"mcp:read", "mcp:write", "mcp:admin"}}}}));
        m_app.emplace(program("countersign"),
                      options + QStringList{"--home", m_home->path(), "--demo"},
                      m_home->filePath("app.log"), SIGTERM, RunAs::Ourselves);
        m_app->waitUntilListening(m_port);
    }

    QStringList target(const QString &transport) const
    {
        return transport == "http"
                   ? QStringList{QString("http://127.0.0.1:%1/mcp").arg(m_port)}
                   : QStringList{program("countersign-mcp"), "--home", m_home->path()};
    }

    // TEA-001 starts with 12.
    std::string stock() const
    {
        return SqliteDatabase(m_home->filePath("demo-shop.db"))
            .run("SELECT stock FROM products WHERE sku = 'TEA-001'");
    }

    static std::string addStock(Agent &agent, int amount)
    {
        return agent.startTool("execute_write_query",
                               {{"query", "UPDATE products SET stock = stock + ? WHERE sku = ?"},
                                {"params", {amount, "TEA-001"}}});
    }

    static void addClients()
    {
        QTest::addColumn<QString>("era");
        QTest::addColumn<QString>("transport");
        for (const char *era : {"legacy", "modern"}) {
            for (const char *transport : {"http", "bridge"})
                QTest::addRow("%s %s", era, transport) << era << transport;
        }
    }

private slots:
    void initTestCase() { m_desktop.emplace(); }
    void init() { m_home.emplace(); }
    void cleanup() { m_app.reset(); }
    void cleanupTestCase() { m_desktop.reset(); }

    void commitsOnlyWhatIsApproved_data() { addClients(); }

    void commitsOnlyWhatIsApproved()
    {
        QFETCH(QString, era);
        QFETCH(QString, transport);
        startApp();
        Agent agent(era, target(transport), "secret");
        QCOMPARE(agent.waitFor("connect"),
                 Json({{"id", "connect"}, {"result", era == "modern" ? "2026-07-28" : "legacy"}}));
        QCOMPARE(agent.waitFor(agent.start("listTools")).at("result").at("tools").size(),
                 size_t(7));
        VERIFY_CONTAINS(
            agent.waitFor(agent.start("readResource", {{"uri", "resource://database/schema"}}))
                .at("result")
                .dump(),
            "order_items");
        VERIFY_CONTAINS(
            agent
                .waitFor(agent.start(
                    "getPrompt", {{"name", "ask_question"}, {"arguments", {{"question", "Why?"}}}}))
                .at("result")
                .dump(),
            "Why?");

        const std::string approved = addStock(agent, 1);
        QVERIFY(!Desktop::waitFor(m_dialog).isEmpty());
        QCOMPARE(agent
                     .reply(agent.startTool("execute_query",
                                            {{"query", "SELECT stock FROM products WHERE id = 1"}}))
                     .rows(),
                 Json::parse("[[12]]"));
        QVERIFY(Desktop::pressUntilClosed(m_dialog, {"alt+a"}));
        QCOMPARE(agent.reply(approved).status(), "committed");
        QCOMPARE(stock(), "13");

        // A late preview can make the dialog wake in the middle of the note.
        std::string denial;
        for (int attempt = 0; attempt < 3 && !denial.ends_with("nope"); ++attempt) {
            const std::string denied = addStock(agent, 10);
            QVERIFY(Desktop::pressUntilClosed(m_dialog, {"alt+n", "n", "o", "p", "e", "Return"}));
            const ToolReply reply = agent.reply(denied);
            QCOMPARE(reply.status(), "denied");
            denial = reply.error();
        }
        VERIFY_CONTAINS(denial, "nope");

        const std::string cancelled = addStock(agent, 100);
        QVERIFY(!Desktop::waitFor(m_dialog).isEmpty());
        agent.cancel(cancelled);
        QTRY_COMPARE(Desktop::find(m_dialog), "");

        addStock(agent, 1000);
        QVERIFY(!Desktop::waitFor(m_dialog).isEmpty());
        agent.kill();
        QTRY_COMPARE(Desktop::find(m_dialog), "");

        m_app.reset();
        QCOMPARE(stock(), "13");
        VERIFY_CONTAINS(runCommand(program("countersign-mcp"),
                                   {"audit", "verify", "--home", m_home->path()}, RunAs::Ourselves)
                            .toStdString(),
                        "sound");
    }

    void dropsATableOnceItsNameIsTyped()
    {
        SqliteDatabase database;
        database.run("CREATE TABLE old (n)");
        startApp(600, {{.name = "own", .dsn = database.dsn(), .mode = QueryMode::Admin}});
        Agent agent("modern", target("http"), "secret");

        const std::string drop = agent.startTool(
            "execute_write_query", {{"connection", "own"}, {"query", "DROP TABLE old"}});
        QVERIFY(Desktop::pressUntilClosed(m_dialog, {"ctrl+a", "o", "l", "d", "alt+a"}));

        QCOMPARE(agent.reply(drop).status(), "committed");
        QCOMPARE(database.run("SELECT count(*) FROM sqlite_schema"), "0");
    }

    void deniesWhenTimeRunsOut()
    {
        startApp(2);
        for (const char *transport : {"http", "bridge"}) {
            Agent agent("legacy", target(transport), "secret");
            QCOMPARE(agent.reply(addStock(agent, 1)).status(), "expired");
            QTRY_COMPARE(Desktop::find(m_dialog), "");
        }
        QCOMPARE(stock(), "12");
    }

    void typingMeantForAnotherWindowDecidesNothing()
    {
        startApp();
        const QString mainWindow = Desktop::find("^Countersign$");
        Desktop::xdotool({"windowactivate", "--sync", mainWindow});
        Agent agent("legacy", target("http"), "secret");
        const std::string write = addStock(agent, 1);
        const QString dialog = Desktop::waitFor(m_dialog);

        QTest::qWait(1200);
        QCOMPARE(Desktop::xdotool({"getactivewindow"}), mainWindow);
        Desktop::xdotool({"key", "alt+a", "Escape"});
        Desktop::xdotool(
            {"windowactivate", "--sync", dialog, "key", "alt+a", "Return", "Escape", "space"});
        QTest::qWait(300);
        QCOMPARE(Desktop::find(m_dialog), dialog);

        QVERIFY(Desktop::pressUntilClosed(m_dialog, {"Escape"}));
        QCOMPARE(agent.reply(write).status(), "denied");
        QCOMPARE(stock(), "12");
    }

    void closingAndQuittingDeny()
    {
        startApp();
        Agent agent("legacy", target("http"), "secret");
        const std::string closed = addStock(agent, 1);
        QVERIFY(Desktop::pressUntilClosed(m_dialog, {"alt+F4"}));
        QCOMPARE(agent.reply(closed).status(), "denied");

        const std::string waiting = addStock(agent, 1);
        QVERIFY(!Desktop::waitFor(m_dialog).isEmpty());
        QVERIFY(Desktop::pressUntilClosed("^Countersign$", {"ctrl+q"}));

        QCOMPARE(agent.reply(waiting).status(), "denied");
        QCOMPARE(stock(), "12");
    }

    void aSwitchEnablesAnExtensionForConnectedClients()
    {
        startApp();
        Agent legacy("legacy", target("http"), "secret");
        Agent modern("modern", target("bridge"), "secret");
        for (Agent *agent : {&legacy, &modern})
            QVERIFY(agent->waitFor(agent->start("listTools")).contains("result"));

        // The switch is the page's last control.
        Desktop::xdotool({"windowactivate", "--sync", Desktop::find("^Countersign$"), "key",
                          "--delay", "200", "ctrl+3", "shift+Tab", "space"});
        QVERIFY(Desktop::pressUntilClosed("^Enable Restock", {"alt+e"}));

        for (Agent *agent : {&legacy, &modern})
            VERIFY_CONTAINS(agent->waitFor("toolsChanged").dump(), "restock_product");
        const Json delivery{{"sku", "TEA-001"}, {"quantity", 30}};
        const std::string denied = legacy.startTool("restock_product", delivery);
        QVERIFY(Desktop::pressUntilClosed(m_dialog, {"Escape"}));
        VERIFY_CONTAINS(legacy.reply(denied).error(), "denied");
        QCOMPARE(stock(), "12");
        const std::string approved = modern.startTool("restock_product", delivery);
        QVERIFY(Desktop::pressUntilClosed(m_dialog, {"alt+a"}));
        QCOMPARE(modern.reply(approved).json.at("stock"), Json(42));
        QCOMPARE(stock(), "42");
    }

    void aPluginThatCrashedTheAppIsOffAtTheNextStart()
    {
        const Home home = must(Home::open(m_home->path()));
        QVERIFY(QFile::copy(QCoreApplication::applicationDirPath() + "/plugins/probe.so",
                            home.extensionsFolder() + "/probe.so"));
        const int port = freePort();
        must(saveSettings(
            home.settingsFile(),
            {.port = port, .extensions = {{"health"}, {"probe", R"({"crash":true})"}}}));
        QCOMPARE(QProcess::execute(program("countersign"), {"--home", home.path()}), 70);

        m_app.emplace(program("countersign"), QStringList{"--home", home.path()},
                      m_home->filePath("app.log"), SIGTERM, RunAs::Ourselves);

        m_app->waitUntilListening(port);
        QVERIFY(must(loadSettings(home.settingsFile())).extensions
                == std::vector<ExtensionSettings>{{"health"}});
    }

    void hiddenInTheTrayItStillAsks()
    {
        const ServerProcess tray("trayer", {}, m_home->filePath("tray.log"), SIGKILL,
                                 RunAs::Ourselves);
        QVERIFY(!Desktop::waitFor("^panel$").isEmpty());
        launch({"--hidden"});
        Agent agent("legacy", target("http"), "secret");

        const std::string write = addStock(agent, 1);

        QVERIFY(Desktop::pressUntilClosed(m_dialog, {"alt+a"}));
        QCOMPARE(agent.reply(write).status(), "committed");
        QVERIFY(!QTest::qWaitFor([] { return !Desktop::find("^Countersign$").isEmpty(); }, 6000));
    }

    void hiddenWithoutATrayItOpensItsWindow()
    {
        launch({"--hidden"});

        QVERIFY(!Desktop::waitFor("^Countersign$").isEmpty());
    }

    void aSecondLaunchLeavesItToTheFirst()
    {
        startApp();
        const QString mainWindow = Desktop::find("^Countersign$");
        Desktop::xdotool({"windowminimize", "--sync", mainWindow});

        QCOMPARE(QProcess::execute(program("countersign"), {"--home", m_home->path()}), 0);

        QTRY_COMPARE(Desktop::find("^Countersign$"), mainWindow);
        QCOMPARE(QProcess::execute(program("countersign-mcp"), {"serve", "--home", m_home->path()}),
                 1);
    }

    void theBridgeStartsAndOutlivesTheAppEvenWithoutItsEnvironment_data()
    {
        QTest::addColumn<QString>("era");
        QTest::newRow("legacy") << "legacy";
        QTest::newRow("modern") << "modern";
    }

    void theBridgeStartsAndOutlivesTheAppEvenWithoutItsEnvironment()
    {
        QFETCH(QString, era);
        startApp();
        m_app.reset();
        const auto quitApp = [this] {
            QLockFile claim(m_home->filePath("server.lock"));
            claim.setStaleLockTime(0);
            if (qint64 process = 0; claim.getLockInfo(&process, nullptr, nullptr))
                ::kill(pid_t(process), SIGTERM);
            QVERIFY(claim.tryLock(10'000));
        };
        const auto quitAtLast = qScopeGuard(quitApp);

        // The client passes on neither DISPLAY nor the bus's address.
        Agent agent(era, target("bridge"), "secret");

        for (int start = 0; start < 2; ++start) {
            if (start > 0)
                quitApp();
            QCOMPARE(agent
                         .reply(agent.startTool("execute_query",
                                                {{"query", "SELECT count(*) FROM products"}}))
                         .rows(),
                     Json::parse("[[80]]"));
            QVERIFY(!Desktop::waitFor("^Countersign$").isEmpty());
        }
        VERIFY_CONTAINS(Agent("legacy", target("bridge"), "wrong").waitFor("connect").dump(),
                        "does not know this token");
    }
};

COUNTERSIGN_TEST(DesktopAppTest)

} // namespace countersign::testing

#include "desktop_app_test.moc"
