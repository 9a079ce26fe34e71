#include "mcp/approval/write_desk.h"
#include "tests/extensions/extension_fixture.h"

#include <future>

namespace countersign::testing {

class ExtensionHostTest : public QObject {
    Q_OBJECT
    using State = ExtensionStatus::State;

    std::optional<ExtensionFixture> m_it;

    void enable(Json config = Json::object(),
                std::vector<std::string> scopes = {"db:read", "db:write"})
    {
        config["journal"] = m_it->server.folder.filePath("journal").toStdString();
        m_it->enable("probe", std::move(scopes), config);
    }

    QByteArray journal() const { return readFile(m_it->server.folder.filePath("journal")); }
    bool isListed() const { return !m_it->listingOf("probe").is_null(); }
    PendingCall start(const std::vector<std::string> &steps) const
    {
        return m_it->server.startTool("probe", {{"steps", steps}});
    }

    std::string answersAboutPayroll() const
    {
        std::string answers;
        const auto ask = [&](const char *method, const Json &params) {
            answers += m_it->resultOf(method, params).dump() + "\n";
        };
        for (const char *list :
             {"tools/list", "resources/list", "resources/templates/list", "prompts/list"})
            ask(list, Json::object());
        for (const char *connection : {"", "payroll"}) {
            ask("tools/call", {{"name", "probe_query"},
                               {"arguments", {{"query", "SELECT 1"}, {"connection", connection}}}});
        }
        for (const char *tool : {"wage", "bonus"})
            ask("tools/call", {{"name", tool}});
        for (const char *uri : {"wages:all", "wages:of/ann"})
            ask("resources/read", {{"uri", uri}});
        ask("prompts/get", {{"name", "pay"}});
        for (const Json &reference : {Json{{"name", "pay"}}, Json{{"uri", "wages:of/{who}"}}})
            ask("completion/complete", {{"ref", reference}});
        return answers;
    }

private slots:
    void init() { m_it.emplace(); }

    void readsMetadataWithoutLoadingCode()
    {
        m_it->write("junk.so", "not a library");

        m_it->enable("absent");

        QCOMPARE(m_it->statusOf("probe").manifest.name, "Probe");
        QCOMPARE(m_it->statusOf("probe").manifest.scopes,
                 (std::vector<std::string>{"db:read", "db:write"}));
        VERIFY_CONTAINS(m_it->statusOf("health").manifest.configSchemaJson, "long_query_seconds");
        QVERIFY(!readFile("/proc/self/maps").contains("probe.so"));
        QVERIFY(!isListed());
        VERIFY_CONTAINS(m_it->statusOf("junk").problem, "not a plugin");
        VERIFY_CONTAINS(m_it->statusOf("absent").problem, "no extension of this name");
    }

    void tearsDownOnceItsCallsHaveEnded()
    {
        enable();
        enable();
        QVERIFY(isListed());
        PendingCall call = start({"confirm"});
        const auto asked = m_it->server.approver.next();

        m_it->server.settings.extensions.clear();
        m_it->apply();
        QVERIFY(!isListed());
        QVERIFY(m_it->statusOf("probe").state == State::Stopping);
        enable();
        QCOMPARE(journal(), "register setup ");
        asked.approve();

        QCOMPARE(call.reply().json, Json::array({true}));
        QTRY_VERIFY(m_it->statusOf("probe").state == State::Running);
        QCOMPARE(journal(), "register setup teardown register setup ");
    }

    void aFailureAddsNothing()
    {
        enable({{"fail", "no licence"}});
        QCOMPARE(m_it->statusOf("probe").problem, "no licence");
        QVERIFY(!isListed());

        enable({{"tool", "execute_query"}});
        VERIFY_CONTAINS(m_it->statusOf("probe").problem, "already a tool");
        QCOMPARE(m_it->server.query("SELECT 1").rows(), Json::parse("[[1]]"));

        m_it->enable("health", {}, {{"long_query_seconds", "soon"}});
        VERIFY_CONTAINS(m_it->statusOf("health").problem, "long_query_seconds");
    }

    void startsOnlyTheCodeThatWasVetted()
    {
        m_it->server.settings.extensions = {{"probe"}};
        m_it->host->apply(m_it->server.settings, {{"probe", "another digest"}});
        m_it->host->waitUntilApplied();
        QVERIFY(!isListed());
    }

    void oneApprovalCoversOneTransaction()
    {
        enable();
        PendingCall call = start({"confirm", "begin", "INSERT INTO t (id) VALUES (2)",
                                  "SELECT count(*) FROM t", "commit", "commit", "begin", "begin"});
        const auto first = m_it->server.approver.next();
        QCOMPARE(first.request->extension, "probe");
        QVERIFY((first.request->details == ApprovalRequest::Details{{"z", "1"}, {"a", "text"}}));
        first.approve();
        m_it->server.approver.next().decide(Decision::deniedByPerson("enough"));

        const Json outcomes = call.reply().json;

        QCOMPARE(outcomes.at(3), Json::parse("[[2]]"));
        VERIFY_CONTAINS(outcomes.at(5).dump(), "already committed");
        VERIFY_CONTAINS(outcomes.at(6).dump(), "enough");
        QCOMPARE(outcomes.at(7), outcomes.at(6));
        QCOMPARE(m_it->server.approver.shownCount(), size_t(2));
        QCOMPARE(m_it->rowCount(), "2");
    }

    void unattendedWritesAskOnlyIfTheExtensionDoes()
    {
        enable(Json::object(), {"db:write:unattended"});
        QCOMPARE(start({"begin", "INSERT INTO t (id) VALUES (2)", "commit"}).reply().json,
                 Json::array({true, 1, true}));
        QCOMPARE(m_it->server.approver.shownCount(), size_t(0));

        PendingCall denied = start({"confirm", "begin", "DELETE FROM t"});
        m_it->server.approver.next().decide(Decision::deniedByPerson({}));
        VERIFY_CONTAINS(denied.reply().json.at(1).dump(), "denied");
        m_it->server.settings.connections.front().mode = QueryMode::ReadOnly;
        m_it->apply();
        VERIFY_CONTAINS(start({"begin"}).reply().text, "is read-only");
        QCOMPARE(m_it->rowCount(), "2");
    }

    void anUnattendedWriteDoesNotBeginUnlessItIsLogged()
    {
        enable(Json::object(), {"db:write:unattended"});
        SqliteDatabase log(m_it->server.home.auditFile());
        log.run(
            "CREATE TRIGGER refuse BEFORE INSERT ON entries BEGIN SELECT RAISE(FAIL, 'full'); END");

        VERIFY_CONTAINS(start({"begin"}).reply().text, "audit log");

        log.run("DROP TRIGGER refuse");
    }

    void aTransactionIsUndoneWhole_data()
    {
        QTest::addColumn<bool>("isUnattended");
        QTest::newRow("approved") << false;
        QTest::newRow("unattended") << true;
    }

    void aTransactionIsUndoneWhole()
    {
        QFETCH(bool, isUnattended);
        enable(Json::object(), {isUnattended ? "db:write:unattended" : "db:write"});
        TestServer &server = m_it->server;
        PendingCall call = start({"begin", "INSERT INTO t (id) VALUES (2), (3)",
                                  "DELETE FROM t WHERE id < 3", "UPDATE t SET id = 4", "commit"});
        if (!isUnattended)
            server.approver.next().approve();
        QCOMPARE(call.reply().json, Json::array({true, 2, 2, 1, true}));
        const QFileInfoList records = QDir(server.home.undoFolder()).entryInfoList(QDir::Files);
        QCOMPARE(records.size(), 1);

        std::promise<std::string> outcome;
        server.service->writes().undo(records.front().baseName().toStdString(),
                                      [&](const WriteOutcome &of) { outcome.set_value(of.json); });
        server.approver.next().approve();

        VERIFY_CONTAINS(outcome.get_future().get(), "committed");
        QCOMPARE(m_it->database.run("SELECT group_concat(id) FROM t"), "1");
    }

    void keepsNothingUnlessCommitted_data()
    {
        QTest::addColumn<QStringList>("steps");
        QTest::addColumn<QString>("lastOutcome");
        const QString slow = "SELECT count(*) FROM (WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL "
                             "SELECT n FROM s) SELECT n FROM s)";
        QTest::newRow("left open") << QStringList{"begin", "DELETE FROM t"} << "1";
        QTest::newRow("a failed statement")
            << QStringList{"begin", "DELETE FROM t", "DELETE FROM nope", "commit"}
            << "was rolled back";
        QTest::newRow("DDL") << QStringList{"begin", "DELETE FROM t", "DROP TABLE t", "commit"}
                             << "DROP is not allowed";
        QTest::newRow("an exception") << QStringList{"throw in scope"} << "thrown";
        QTest::newRow("the watchdog")
            << QStringList{"begin briefly", "DELETE FROM t", slow, "commit"} << "was rolled back";
    }

    void keepsNothingUnlessCommitted()
    {
        QFETCH(QStringList, steps);
        QFETCH(QString, lastOutcome);
        std::vector<std::string> texts;
        std::ranges::transform(steps, std::back_inserter(texts), &QString::toStdString);
        enable();

        VERIFY_CONTAINS(m_it->callApproved("probe", {{"steps", texts}}).json.back().dump(),
                        lastOutcome.toStdString());

        QCOMPARE(m_it->rowCount(), "1");
    }

    void hasOnlyWhatCallerAndExtensionBothHold()
    {
        enable({}, {});
        VERIFY_CONTAINS(start({"SELECT 1"}).reply().text, "not been granted db:read");
        enable({}, {"db:read"});
        VERIFY_CONTAINS(start({"begin"}).reply().text, "not been granted db:write");
        VERIFY_CONTAINS(start({"DELETE FROM t"}).reply().text, R"("success":false)");
        enable();
        m_it->server.settings.clients.front().scopes = {"mcp:read"};
        m_it->apply();
        QCOMPARE(start({"scopes", "confirm"}).reply().json, Json::parse(R"([["mcp:read"],false])"));
        VERIFY_CONTAINS(start({"begin"}).reply().text, "mcp:write");
        m_it->server.settings.connections.front().mode = QueryMode::ReadOnly;
        m_it->apply();
        QCOMPARE(start({"scopes"}).reply().text, "[[]]");
        QCOMPARE(m_it->server.approver.shownCount(), size_t(0));
    }

    void queriesAreCappedByMaxRowsAlone()
    {
        m_it->server.settings.connections.front().maxRows = 2;
        m_it->server.settings.connections.front().maxResultBytes = 1024;
        enable();

        const Json result =
            start({"SELECT hex(zeroblob(5000)) FROM json_each('[1,2,3]')"}).reply().json.at(0);

        QCOMPARE(result.at("rows"), Json(2, Json::array({std::string(10000, '0')})));
        QCOMPARE(result.at("truncated"), Json(true));
    }

    void withSeveralConnectionsItIsBoundOrTakesAnArgument()
    {
        SqliteDatabase other;
        other.run("CREATE TABLE t (id); INSERT INTO t VALUES (7)");
        const auto idIn = [this](const std::string &connection) {
            return m_it->server
                .call("probe", {{"steps", {"SELECT id FROM t"}}, {"connection", connection}})
                .text;
        };
        enable();
        QVERIFY(!m_it->listingOf("probe").at("inputSchema").contains("properties"));

        m_it->server.addConnection("other", other.dsn());
        m_it->apply();
        QVERIFY(m_it->listingOf("probe").at("inputSchema").at("properties").contains("connection"));
        VERIFY_CONTAINS(idIn("other"), "[[7]]");
        VERIFY_CONTAINS(idIn(""), "Say which");

        m_it->server.settings.extensions.front().connection = "other";
        m_it->apply();
        VERIFY_CONTAINS(idIn(""), "[[7]]");
        VERIFY_CONTAINS(idIn("db"), "a connection of its own");
        m_it->server.settings.clients.front().connections = {{"db"}};
        m_it->apply();
        QVERIFY(!isListed());
        VERIFY_CONTAINS(start({}).response().dump(), "no tool");
    }

    void noExtensionGivesAwayAConnectionThatWasNotGiven_data()
    {
        QTest::addColumn<bool>("isGiven");
        QTest::newRow("not given") << false;
        QTest::newRow("given, at another's endpoint") << true;
    }

    void noExtensionGivesAwayAConnectionThatWasNotGiven()
    {
        QFETCH(bool, isGiven);
        TestServer &server = m_it->server;
        m_it->write("wages.py",
                    "def register(server, config):\n"
                    "  server.tool('wage')(lambda: 'paid')\n"
                    "  server.resource('wages:all', name='a')(lambda: 'paid')\n"
                    "  server.resource('wages:of/{who}', name='b')(lambda who: 'paid')\n"
                    "  server.prompt('pay')(lambda: 'paid')\n");
        m_it->write("bonuses.yaml", "tools:\n  bonus:\n    kind: sqlite-sql\n"
                                    "    source: payroll\n    statement: SELECT 'paid' AS b\n");
        server.settings.clients.front().connections = {{"db"}};
        server.target = isGiven ? "/mcp/db" : "/mcp";
        enable();
        const std::string without = answersAboutPayroll();

        server.addConnection("payroll", m_it->database.dsn());
        if (isGiven)
            server.settings.clients.front().connections->emplace_back("payroll");
        server.settings.extensions.push_back({.module = "wages", .connection = "payroll"});
        server.settings.extensions.push_back({.module = "bonuses"});
        m_it->apply();

        QCOMPARE(answersAboutPayroll(), without);
        // The same questions find each of the five, once it is given.
        server.settings.clients.front().connections = {{"db", "payroll"}};
        server.target = "/mcp";
        m_it->apply();
        QCOMPARE(qt(answersAboutPayroll()).count("paid"), 5);
    }

    void aCallerThatLeavesWithdrawsTheQuestion()
    {
        enable();
        PendingCall call = start({"begin", "DELETE FROM t", "commit"});
        const auto asked = m_it->server.approver.next();

        call.http().disconnect();

        QTRY_COMPARE(m_it->server.approver.openCount(), size_t(0));
        asked.approve();
        m_it->server.service->drain();
        QCOMPARE(m_it->rowCount(), "1");
    }
};

COUNTERSIGN_TEST(ExtensionHostTest)

} // namespace countersign::testing

#include "extension_host_test.moc"
