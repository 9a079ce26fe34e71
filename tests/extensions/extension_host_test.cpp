#include "extensions/host/extension_host.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

using State = ExtensionStatus::State;

class ExtensionHostTest : public QObject {
    Q_OBJECT

    SqliteDatabase m_database;
    std::unique_ptr<TestServer> m_server;
    std::unique_ptr<ExtensionHost> m_host;

    void apply(std::vector<ExtensionSettings> enabled)
    {
        m_host->apply(std::move(enabled));
        m_host->waitUntilApplied();
    }

    void enable(Json config = Json::object(),
                std::vector<std::string> scopes = {"db:read", "db:write"})
    {
        config["journal"] = m_server->folder.filePath("journal").toStdString();
        apply({{"probe", config.dump(), std::move(scopes)}});
    }

    QByteArray journal() const { return readFile(m_server->folder.filePath("journal")); }
    bool isListed() const
    {
        return m_server->start("tools/list").response().dump().find("\"probe\"")
               != std::string::npos;
    }
    PendingCall start(const std::vector<std::string> &steps) const
    {
        return m_server->startTool("probe", {{"steps", steps}});
    }

    Json runApproved(const std::vector<std::string> &steps) const
    {
        PendingCall call = start(steps);
        m_server->approver.next().approve();
        return call.reply().json;
    }

    ExtensionStatus statusOf(const std::string &module) const
    {
        const auto statuses = m_host->statuses();
        return *std::ranges::find_if(
            statuses, [&](const auto &status) { return status.manifest.module == module; });
    }

private slots:
    void init()
    {
        m_database.run("DROP TABLE IF EXISTS t; CREATE TABLE t (id INTEGER PRIMARY KEY); INSERT "
                       "INTO t VALUES (1)");
        m_server = std::make_unique<TestServer>(m_database.dsn());
        m_host = std::make_unique<ExtensionHost>(
            *m_server->service, QStringList{m_server->home.extensionsFolder(),
                                            QCoreApplication::applicationDirPath() + "/plugins"});
    }

    void cleanup()
    {
        m_server->service->drain();
        m_host.reset();
    }

    void readsMetadataWithoutLoadingCode()
    {
        writeFile(m_server->home.extensionsFolder() + "/junk.so", "not a library");

        apply({{"absent"}});

        QCOMPARE(statusOf("probe").manifest.name, "Probe");
        QCOMPARE(statusOf("probe").manifest.scopes,
                 (std::vector<std::string>{"db:read", "db:write"}));
        QFile maps("/proc/self/maps");
        QVERIFY(maps.open(QFile::ReadOnly) && !maps.readAll().contains("probe.so"));
        QVERIFY(!isListed());
        VERIFY_CONTAINS(statusOf("junk").problem, "not a plugin");
        VERIFY_CONTAINS(statusOf("absent").problem, "no plugin of this name");
    }

    void tearsDownOnceItsCallsHaveEnded()
    {
        enable();
        enable();
        QVERIFY(isListed());
        PendingCall call = start({"confirm"});
        const auto asked = m_server->approver.next();

        apply({});
        QVERIFY(!isListed());
        QVERIFY(statusOf("probe").state == State::Stopping);
        enable();
        QCOMPARE(journal(), "register setup ");
        asked.approve();

        QCOMPARE(call.reply().json, Json::array({true}));
        QTRY_VERIFY(statusOf("probe").state == State::Running);
        QCOMPARE(journal(), "register setup teardown register setup ");
    }

    void aFailureAddsNothing()
    {
        enable({{"fail", "no licence"}});
        QCOMPARE(statusOf("probe").problem, "no licence");
        QVERIFY(!isListed());

        enable({{"tool", "execute_query"}});
        VERIFY_CONTAINS(statusOf("probe").problem, "already a tool");
        QCOMPARE(m_server->query("SELECT 1").rows(), Json::parse("[[1]]"));
    }

    void oneApprovalCoversOneTransaction()
    {
        enable();
        PendingCall call = start({"confirm", "begin", "INSERT INTO t VALUES (2)",
                                  "SELECT count(*) FROM t", "commit", "commit", "begin", "begin"});
        const auto first = m_server->approver.next();
        QCOMPARE(first.request->extension, "probe");
        QVERIFY((first.request->details == ApprovalRequest::Details{{"z", "1"}, {"a", "text"}}));
        first.approve();
        m_server->approver.next().decide(Decision::deniedByPerson("enough"));

        const Json outcomes = call.reply().json;

        QCOMPARE(outcomes.at(3), Json::parse("[[2]]"));
        VERIFY_CONTAINS(outcomes.at(5).dump(), "already committed");
        VERIFY_CONTAINS(outcomes.at(6).dump(), "enough");
        QCOMPARE(outcomes.at(7), outcomes.at(6));
        QCOMPARE(m_server->approver.shownCount(), size_t(2));
        QCOMPARE(m_database.run("SELECT count(*) FROM t"), "2");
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

        VERIFY_CONTAINS(runApproved(texts).back().dump(), lastOutcome.toStdString());

        QCOMPARE(m_database.run("BEGIN EXCLUSIVE; SELECT count(*) FROM t; COMMIT"), "1");
    }

    void hasOnlyWhatCallerAndExtensionBothHold()
    {
        enable({}, {});
        VERIFY_CONTAINS(start({"SELECT 1"}).reply().text, "not been granted db:read");
        enable({}, {"db:read"});
        VERIFY_CONTAINS(start({"begin"}).reply().text, "not been granted db:write");
        VERIFY_CONTAINS(start({"DELETE FROM t"}).reply().text, R"("success":false)");
        enable();
        m_server->settings.clients.front().scopes = {"mcp:read"};
        m_server->apply();
        QCOMPARE(start({"scopes", "confirm"}).reply().json, Json::parse(R"([["mcp:read"],false])"));
        VERIFY_CONTAINS(start({"begin"}).reply().text, "mcp:write");
        QCOMPARE(m_server->approver.shownCount(), size_t(0));
    }

    void aCallerThatLeavesWithdrawsTheQuestion()
    {
        enable();
        PendingCall call = start({"begin", "DELETE FROM t", "commit"});
        const auto asked = m_server->approver.next();

        call.http().disconnect();

        QTRY_COMPARE(m_server->approver.openCount(), size_t(0));
        asked.approve();
        m_server->service->drain();
        QCOMPARE(m_database.run("SELECT count(*) FROM t"), "1");
    }
};

COUNTERSIGN_TEST(ExtensionHostTest)

} // namespace countersign::testing

#include "extension_host_test.moc"
