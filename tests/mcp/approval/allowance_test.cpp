#include "mcp/approval/allowances.h"
#include "mcp/base/text.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

class AllowanceTest : public QObject {
    Q_OBJECT

    SqliteDatabase m_database;
    std::unique_ptr<TestServer> m_server;
    int m_lastValue = 0;

    Allowances &allowances() const { return m_server->service->allowances(); }

    std::string freshUpdate()
    {
        return fmt::format("UPDATE t SET n = {} WHERE id = 1", ++m_lastValue);
    }

    PendingCall startWrite(const std::string &sql) const
    {
        return m_server->startTool("execute_write_query", {{"query", sql}, {"connection", "db"}});
    }

    // Approves a write with the box ticked. Returns whether the dialog would have had the box.
    bool grant()
    {
        PendingCall write = startWrite(freshUpdate());
        const auto asked = m_server->approver.next();
        asked.decide({.kind = Decision::Kind::Approved, .grantsAllowance = true});
        return write.reply().status() == "committed" && asked.preview->offersAllowance;
    }

    // If it is, the person says no.
    bool isAskedAbout(const std::string &sql) const
    {
        PendingCall write = startWrite(sql);
        m_server->approver.next().decide({});
        return write.reply().status() == "denied";
    }

    std::string allowanceEntries() const
    {
        std::vector<std::string> outcomes;
        for (const Json &entry : m_server->stopAndReadAuditLog()) {
            if (entry.at("tool") == "allowance" || entry.at("outcome") == "allowed")
                outcomes.push_back(fmt::format("{} {} {}", stringMember(entry, "client"),
                                               stringMember(entry, "connection"),
                                               stringMember(entry, "outcome")));
        }
        return joined(outcomes);
    }

private slots:
    void init()
    {
        m_database.run("DROP TABLE IF EXISTS t; CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER);"
                       "INSERT INTO t VALUES (1, 0), (2, 0), (3, 0)");
        m_server = std::make_unique<TestServer>(m_database.dsn());
        m_server->settings.connections.front().environment = Environment::Staging;
        m_server->apply();
    }

    void coversLaterWritesUntilItIsRevoked()
    {
        QVERIFY(grant());
        const auto timeLeft = allowances().all().at(0).end - std::chrono::system_clock::now();
        QVERIFY(timeLeft > std::chrono::minutes(14) && timeLeft <= std::chrono::minutes(15));

        QCOMPARE(startWrite("UPDATE t SET n = 77 WHERE id = 2").reply().status(), "committed");
        QCOMPARE(m_database.run("SELECT n FROM t WHERE id = 2"), "77");
        QCOMPARE(m_server->approver.shownCount(), size_t(1));

        allowances().revoke(allowances().all().at(0).id);
        QVERIFY(isAskedAbout(freshUpdate()));
        QCOMPARE(allowanceEntries(), "agent db granted, agent db allowed, agent db revoked");
    }

    void isNeverGivenInProductionOrByADenial()
    {
        PendingCall write = startWrite(freshUpdate());
        m_server->approver.next().decide({.kind = Decision::Kind::Denied, .grantsAllowance = true});
        QCOMPARE(write.reply().status(), "denied");
        QVERIFY(allowances().all().empty());

        m_server->settings.connections.front().environment = Environment::Production;
        m_server->apply();
        QVERIFY(!grant());
        QVERIFY(allowances().all().empty());
    }

    void coversNothingThatNeedsALook()
    {
        m_server->settings.connections.front().mode = QueryMode::Admin;
        m_server->settings.clients.front().scopes.emplace_back("mcp:admin");
        m_server->apply();
        QVERIFY(grant());
        const std::string once = "INSERT INTO t (n) VALUES (5)";
        QCOMPARE(startWrite(once).reply().status(), "committed");

        QVERIFY(isAskedAbout(once));
        QVERIFY(isAskedAbout("DELETE FROM t"));
        QVERIFY(isAskedAbout("DELETE FROM t WHERE random() % 2 = 0"));
        QVERIFY(isAskedAbout("CREATE TABLE more (n)"));
        QCOMPARE(m_database.run("SELECT count(*) FROM t"), "4");
    }

    void coversNoOtherClientOrDatabase()
    {
        QVERIFY(grant());
        m_server->addClient("other", {"mcp:write"});
        m_server->apply();
        m_server->token = "other";
        QVERIFY(isAskedAbout(freshUpdate()));

        SqliteDatabase other;
        other.run(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, n); INSERT INTO t VALUES (1, 0), (2, 0)");
        m_server->settings.connections.clear();
        m_server->addConnection("db", other.dsn()).environment = Environment::Staging;
        m_server->apply();
        m_server->token = "agent";
        QVERIFY(isAskedAbout(freshUpdate()));
    }

    void endsWithAChange_data()
    {
        QTest::addColumn<QString>("change");
        for (const char *change : {"token", "read-only", "production", "removed"})
            QTest::newRow(change) << change;
    }

    void endsWithAChange()
    {
        QFETCH(QString, change);
        QVERIFY(grant());
        Settings changed = m_server->settings;
        if (change == "token")
            changed.clients.clear();
        else if (change == "read-only")
            changed.connections.front().mode = QueryMode::ReadOnly;
        else if (change == "production")
            changed.connections.front().environment = Environment::Production;
        else
            changed.connections.clear();

        m_server->service->apply(changed);

        QVERIFY(allowances().all().empty());
        QCOMPARE(allowanceEntries(), "agent db granted, agent db revoked");
    }

    void endsInTime()
    {
        QVERIFY(grant());
        const Allowances::Allowance first = allowances().all().at(0);

        allowances().grant("w_short", first.caller, first.target, std::chrono::milliseconds(1));

        SqliteDatabase log(m_server->home.auditFile());
        QTRY_COMPARE(log.run("SELECT count(*) FROM entries WHERE outcome = 'ended'"), "1");
        QVERIFY(isAskedAbout(freshUpdate()));
    }

    void runsNothingThatItCannotLog()
    {
        QVERIFY(grant());
        SqliteDatabase log(m_server->home.auditFile());
        log.run("CREATE TRIGGER full BEFORE INSERT ON entries BEGIN SELECT RAISE(ABORT, 'disk "
                "full'); END");

        VERIFY_CONTAINS(startWrite("DELETE FROM t WHERE id = 2").reply().error(), "disk full");

        log.run("DROP TRIGGER full");
        QCOMPARE(m_database.run("SELECT count(*) FROM t"), "3");
    }
};

COUNTERSIGN_TEST(AllowanceTest)

} // namespace countersign::testing

#include "allowance_test.moc"
