#include "tests/extensions/extension_fixture.h"

namespace countersign::testing {

class PythonTest : public QObject {
    Q_OBJECT

    std::optional<ExtensionFixture> m_it;

    std::string log(const std::string &module = "sampler") const
    {
        return m_it->statusOf(module).activity->logText();
    }
    bool hasLogged(const char *text) const { return log().find(text) != std::string::npos; }

    void enableCorners()
    {
        m_it->write("corners.py", readFile(testFile("data/extensions/corners.py")));
        m_it->enable("corners");
    }

private slots:
    void init()
    {
        m_it.emplace();
        m_it->write("sampler.py", readFile(testFile("data/extensions/sampler.py")));
        m_it->enable("sampler", {"db:read", "db:write"}, {{"own", 1}});
        QCOMPARE(m_it->statusOf("sampler").problem, "");
    }

    void isDescribedWithoutBeingRun()
    {
        const QByteArray marker = m_it->server.folder.filePath("ran").toUtf8();
        m_it->write("quiet.py", "\xEF\xBB\xBF'Says hello.'\r\nopen('" + marker
                                    + "', 'w')\r\n__version__ = '2'\r\n"
                                      "def register(server, config):\r\n  "
                                      "@server.tool('hello')\r\n  def f(): pass\r\n");
        m_it->write("broken.py", "x = 1\ndef (:\n");
        m_it->apply();

        const ExtensionManifest quiet = m_it->statusOf("quiet").manifest;
        QCOMPARE(quiet.description + quiet.version + quiet.tools.at(0).name, "Says hello.2hello");
        QCOMPARE(quiet.scopes, std::vector<std::string>{"db:read"});
        QCOMPARE(m_it->statusOf("sampler").manifest.scopes.size(), size_t(2));
        QVERIFY(!QFile::exists(marker));
        VERIFY_CONTAINS(m_it->statusOf("broken").problem, "line 2");
    }

    void schemasAndValuesFollowTheHints()
    {
        const Json listing = m_it->listingOf("typed");
        const Json &properties = listing.at("inputSchema").at("properties");
        QCOMPARE(listing.at("description"), Json("Echo the values."));
        QCOMPARE(listing.at("inputSchema").at("required"), Json({"price", "day", "lines"}));
        QCOMPARE(properties.at("price").at("description"), Json("What it costs, exactly."));
        QCOMPARE(properties.at("size"),
                 Json::parse(R"({"type":"string","enum":["s","l"],"default":"s"})"));
        QCOMPARE(properties.at("note").at("description"), Json("A remark"));
        Json arguments = Json::parse(
            R"({"price":0.1,"day":"2026-03-01","lines":[{"sku":"A"}],"size":"l","note":null})");

        QCOMPARE(m_it->server.call("typed", arguments).json,
                 Json({"Decimal('0.3')", "datetime.date(2026, 3, 1)", "[Line(sku='A', count=1)]",
                       "<Size.LARGE: 'l'>", "'a'", "None"}));
        arguments["price"] = "dear";
        VERIFY_CONTAINS(m_it->server.call("typed", arguments).error(), "price cannot be");
    }

    void trailingSpacesInADocstringChangeNothing()
    {
        const Json listing = m_it->listingOf("typed");
        m_it->write("sampler.py",
                    readFile(testFile("data/extensions/sampler.py")).replace("\n", " \t\r\n"));
        m_it->apply();
        QCOMPARE(m_it->listingOf("typed"), listing);
    }

    void getsItsConfigAndNoSecret()
    {
        const ToolReply facts = m_it->server.call("facts");

        QCOMPARE(facts.json.at("config"),
                 Json({{"own", 1}, {"dbms", "sqlite"}, {"max_rows", 1000}, {"transport", "http"}}));
        QCOMPARE(facts.json.at("outside"), Json::array({false, nullptr}));
        QCOMPARE(facts.json.at("context"),
                 Json({{"dbms", "sqlite"}, {"database_name", "test"}, {"source_dsn", ""}}));
        QVERIFY(facts.text.find("TEST_DSN") == std::string::npos);
        QTRY_VERIFY(hasLogged("printed") && hasLogged("INFO sampler: logged"));
        m_it->enable("sampler", {"connection:source-dsn"});
        QCOMPARE(m_it->server.call("facts").json.at("context").at("source_dsn"),
                 Json(m_it->database.dsn()));
        VERIFY_CONTAINS(log(), "torn down");
    }

    void eachOfManyConcurrentCallsHasItsOwnCaller()
    {
        for (int i = 0; i < 20; ++i)
            m_it->server.addClient(fmt::format("c{}", i), {fmt::format("team:{}", i)});
        m_it->apply();
        std::vector<PendingCall> calls;
        for (int i = 0; i < 20; ++i) {
            m_it->server.token = "c" + QByteArray::number(i);
            calls.push_back(m_it->server.startTool("who", Json::object()));
        }
        for (int i = 0; i < 20; ++i)
            QCOMPARE(calls[i].reply().text, fmt::format(R"([["team:{}"],{},null])", i, i == 1));
    }

    void offersResourcesPromptsProgressAndStructure()
    {
        const std::string address = "x://a/";
        QCOMPARE(m_it->resultOf("resources/read", {{"uri", address + "41"}})
                     .at("contents")
                     .at(0)
                     .at("text"),
                 Json(R"({"next":42})"));
        VERIFY_CONTAINS(m_it->resultOf("resources/read", {{"uri", "resource://picture"}}).dump(),
                        "AP8=");
        VERIFY_CONTAINS(
            m_it->resultOf("prompts/get",
                           {{"name", "greet"}, {"arguments", {{"name", "you"}, {"times", "2"}}}})
                .dump(),
            "Hello you! Hello you!");
        VERIFY_CONTAINS(
            m_it->resultOf("completion/complete", {{"ref", {{"uri", address + "{id}"}}},
                                                   {"argument", {{"name", "id"}, {"value", "1"}}}})
                .dump(),
            R"(["1","12"])");

        const auto events =
            m_it->server
                .start("tools/call", {{"name", "counted"}, {"_meta", {{"progressToken", 1}}}})
                .http()
                .receive()
                .events();

        QCOMPARE(events.at(0).at("params").at("message"), Json("half"));
        QCOMPARE(events.at(1).at("result").at("structuredContent"), Json({{"n", "1.10"}}));
        VERIFY_CONTAINS(log(), "WARNING careful");
    }

    void readsGiveTheSeedsResultWithExactNumbers()
    {
        const auto read = [this](const std::string &sql) {
            return m_it->server.call("read", {{"sql", sql}}).text;
        };
        QCOMPARE(read("SELECT price, 9007199254740993 AS big FROM t"),
                 "{'columns': ['price', 'big'], 'row_count': 1, 'rows': [[Decimal('19.9'), "
                 "9007199254740993]], 'success': True}");
        VERIFY_CONTAINS(read("DELETE FROM t"), "'success': False");
        QCOMPARE(m_it->server.call("flood").text, "3000000");
        QCOMPARE(m_it->server.call("read_plainly").text, R"([["1.10"]])");
    }

    void transactionsCommitOnlyOnACleanExit()
    {
        const std::string insert = "INSERT INTO t (id) VALUES (2)";
        QCOMPARE(m_it->callApproved("scoped", {{"statements", {insert}}, {"fail", true}}).error(),
                 "changed my mind");
        VERIFY_CONTAINS(
            m_it->callApproved("scoped", {{"statements", Json::array({insert, insert})}}).error(),
            "UNIQUE");
        VERIFY_CONTAINS(m_it->callApproved("by_hand").text, "was rolled back");
        QCOMPARE(m_it->rowCount(), "1");

        PendingCall call = m_it->server.startTool("scoped", {{"statements", {insert}}});
        const auto asked = m_it->server.approver.next();
        QVERIFY((asked.request->details == ApprovalRequest::Details{{"price", "1.10"}}));
        asked.approve();

        QCOMPARE(
            call.reply().json,
            Json::parse(
                R"([{"success":true,"columns":[],"rows":[],"row_count":1},{"success":true,"columns":["n"],"rows":[[2]],"row_count":1}])"));
        QCOMPARE(m_it->rowCount(), "2");
    }

    void neverMisleadsAboutWhatWasWritten()
    {
        enableCorners();
        VERIFY_CONTAINS(m_it->callApproved("swallow").error(), "was rolled back");
        QCOMPARE(m_it->rowCount(), "1");

        const std::string error = m_it->callApproved("regret").error();

        VERIFY_CONTAINS(error, "cannot be rolled back");
        VERIFY_CONTAINS(error, "1 transaction(s) had committed");
        QCOMPARE(m_it->rowCount(), "2");
    }

    void aTaskThatOutlivesItsCallIsRefused()
    {
        enableCorners();
        QCOMPARE(m_it->server.call("leave").text, "left");
        VERIFY_CONTAINS(m_it->server.call("collect").text, "has ended");
    }

    void convertsNestedHintsAndKeepsItsOwnConnectionArgument()
    {
        enableCorners();
        QCOMPARE(m_it->server
                     .call("convert", {{"either", "2026-01-02"},
                                       {"pair", Json::array({"1.10", "2026-01-03"})},
                                       {"by_id", {{"7", 2}}},
                                       {"connection", "wifi"}})
                     .text,
                 "(datetime.date(2026, 1, 2), (Decimal('1.10'), datetime.date(2026, 1, 3)), {7: "
                 "2}, 'wifi', [[1]])");
    }

    void aCallThatOutlastsItsGrantMustAsk()
    {
        m_it->write(
            "late.py",
            "import asyncio, os\nfrom countersign.extension_api import get_database\n"
            "async def late(go: str):\n  print('waiting')\n  while not os.path.exists(go): await "
            "asyncio.sleep(0.01)\n"
            "  async with get_database().transaction() as t: await t.write('DELETE FROM t')\n"
            "def register(server, config): server.tool(late)\n");
        m_it->enable("late", {"db:write:unattended"});
        QFile go(m_it->server.folder.filePath("go"));
        PendingCall call = m_it->server.startTool("late", {{"go", go.fileName().toStdString()}});
        QTRY_VERIFY(log("late").find("waiting") != std::string::npos);

        m_it->enable("sampler");
        QVERIFY(go.open(QFile::WriteOnly));

        m_it->server.approver.next().decide(Decision::deniedByPerson("enough"));
        QVERIFY(call.reply().isError);
        QCOMPARE(m_it->rowCount(), "1");
    }

    void aReloadDoesNotWaitForCallsInFlight()
    {
        PendingCall call = m_it->server.startTool("scoped", {{"statements", {"DELETE FROM t"}}});
        const auto asked = m_it->server.approver.next();
        m_it->write("sampler.py",
                    "def register(server, config):\n  server.tool(name='who')(lambda: 'new')\n");

        m_it->apply();

        QCOMPARE(m_it->server.call("who").text, "new");
        asked.approve();
        QVERIFY(!call.reply().isError);
    }

    void aCrashOrHangFailsTheCallAndRestartsTheChild_data()
    {
        QTest::addColumn<QString>("how");
        QTest::addColumn<QString>("cause");
        QTest::newRow("crash") << "crash" << "process ended";
        QTest::newRow("a blocked loop") << "block" << "did nothing for 2 s";
        QTest::newRow("an endless wait") << "wait" << "did nothing for 2 s";
    }

    void aCrashOrHangFailsTheCallAndRestartsTheChild()
    {
        QFETCH(QString, how);
        QFETCH(QString, cause);
        m_it->server.settings.connections.front().queryTimeoutSeconds = 2;
        m_it->apply();
        const std::string first = m_it->server.call("process_id").text;

        VERIFY_CONTAINS(m_it->callApproved("misbehave", {{"how", how.toStdString()}}).error(),
                        cause.toStdString());

        QCOMPARE(m_it->rowCount(), "1");
        QCOMPARE(m_it->server.call("facts").json.at("config").at("own"), Json(1));
        QVERIFY(m_it->server.call("process_id").text != first);
        QVERIFY(!QFile::exists("/proc/" + qt(first)));
    }

    void aCancelReachesTheHandlerAndKeepsTheChild()
    {
        const std::string first = m_it->server.call("process_id").text;
        PendingCall call = m_it->server.startTool("misbehave", {{"how", "wait"}});
        m_it->server.approver.next().approve();
        QTRY_VERIFY(QFile::exists(m_it->database.path() + "-journal"));
        QVERIFY(!m_it->server.call("who").isError);

        call.http().disconnect();

        QTRY_VERIFY(hasLogged("interrupted"));
        QCOMPARE(m_it->rowCount(), "1");
        QCOMPARE(m_it->server.call("process_id").text, first);
    }

    void aRestartNeverRunsChangedCode()
    {
        QVERIFY(m_it->callApproved("misbehave", {{"how", "crash"}}).isError);
        m_it->write("sampler.py",
                    "def register(server, config):\n  server.tool(name='who')(lambda: 'new')\n");
        VERIFY_CONTAINS(m_it->server.call("who").error(), "has changed");

        m_it->apply();

        QCOMPARE(m_it->server.call("who").text, "new");
    }

    void packagesLoadAndTearDownInReverseOrder()
    {
        const QByteArray journal = m_it->server.folder.filePath("journal").toUtf8();
        for (const QByteArray name : {"zeta", "json"}) {
            m_it->write(name + "/__init__.py", "from .part import *\ndef register(server, config): "
                                               "note('+')\nasync def teardown(): note('-')\n");
            m_it->write(name + "/part.py", "def note(sign):\n  with open('" + journal
                                               + "', 'a') as f: f.write(sign + '" + name + "')\n");
        }
        m_it->write("bare.py", "x = 1\n");
        m_it->server.settings.extensions = {{"zeta"}, {"json"}, {"bare"}};
        m_it->apply();
        VERIFY_CONTAINS(m_it->statusOf("bare").problem, "register(server, config)");

        m_it->host.reset();

        QCOMPARE(readFile(journal), "+zeta+json-json-zeta");
    }
};

COUNTERSIGN_TEST(PythonTest)

} // namespace countersign::testing

#include "python_test.moc"
