#include "mcp/approval/write_desk.h"
#include "mcp/base/crypto.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

#include <fmt/format.h>

#include <future>

namespace countersign::testing {

// What the desk knows only from the audit log.
class RestartTest : public QObject {
    Q_OBJECT

    SqliteDatabase m_database;
    std::unique_ptr<TestServer> m_server;

    PendingCall startWrite(int amount = 1) const
    {
        return m_server->startTool(
            "execute_write_query",
            {{"query", "INSERT INTO payments (amount) VALUES (?)"}, {"params", {amount}}});
    }

    std::string writeAndDecide(const Decision &decision, int amount = 1) const
    {
        PendingCall write = startWrite(amount);
        m_server->approver.next().decide(decision);
        return std::string(stringMember(write.reply().json, "approval_id"));
    }

    // `meanwhile` is SQL for the log's file.
    void restart(const std::string &meanwhile = {}) const
    {
        m_server->service.reset();
        SqliteDatabase(m_server->home.auditFile()).run(meanwhile);
        m_server->service = must(Service::open(m_server->home, {m_server->approver}));
        m_server->port = must(m_server->service->listenForHttp(0));
        m_server->apply();
    }

    static std::string crashAfter(const QString &outcome)
    {
        return fmt::format(
            "DELETE FROM entries WHERE id > (SELECT max(id) FROM entries WHERE outcome = '{}')",
            outcome.toStdString());
    }

    ToolReply statusOf(const std::string &id) const
    {
        return m_server->call("get_write_status", {{"approval_id", id}});
    }

    std::string warningsFor(int amount) const
    {
        PendingCall write = startWrite(amount);
        const auto asked = m_server->approver.next();
        asked.decide({});
        std::ignore = write.reply();
        return fmt::to_string(fmt::join(asked.preview->warnings, " "));
    }

private slots:
    void init()
    {
        m_database.run("DROP TABLE IF EXISTS payments; CREATE TABLE payments (id INTEGER PRIMARY "
                       "KEY, amount INTEGER CHECK (amount > 0))");
        m_server = std::make_unique<TestServer>(m_database.dsn());
    }

    void remembersHowEachWriteEnded()
    {
        const std::string committed = writeAndDecide(Decision::approvedByPerson());
        const std::string failed = writeAndDecide(Decision::approvedByPerson(), -1);
        const std::string denied = writeAndDecide(Decision::deniedByPerson("Too much"), 2);
        const PendingCall waiting = startWrite(3);
        const std::string abandoned = m_server->approver.next().request->id;
        m_server->addClient("other", {"mcp:write"});

        restart();

        const ToolReply reply = statusOf(committed);
        QCOMPARE(reply.status(), "committed");
        QVERIFY(!reply.isError && reply.json.at("success") == true);
        QCOMPARE(reply.json.at("row_count"), Json(1));
        QCOMPARE(statusOf(failed).status(), "failed");
        VERIFY_CONTAINS(statusOf(failed).error(), "CHECK constraint");
        QCOMPARE(statusOf(denied).status(), "denied");
        VERIFY_CONTAINS(statusOf(denied).error(), "Too much");
        QCOMPARE(statusOf(abandoned).status(), "denied");

        m_server->token = "other";
        QCOMPARE(statusOf(committed).text, statusOf("w_0").text);
        m_server->settings.clients.front().tokenSha256 = sha256Hex("namesake");
        m_server->apply();
        m_server->token = "namesake";
        VERIFY_CONTAINS(statusOf(committed).error(), "No write of this client");
    }

    void saysWhatACrashLeft_data()
    {
        QTest::addColumn<QString>("lastEntry");
        QTest::addColumn<bool>("rollsBack");
        QTest::addColumn<QString>("status");
        QTest::newRow("waiting") << "previewed" << true << "denied";
        QTest::newRow("approved") << "approved" << true << "failed";
        QTest::newRow("run") << "ok" << true << "failed";
        QTest::newRow("run, where tables may lack transactions") << "ok" << false << "unknown";
        QTest::newRow("committing") << "committing" << true << "unknown";
    }

    void saysWhatACrashLeft()
    {
        QFETCH(QString, lastEntry);
        QFETCH(bool, rollsBack);
        QFETCH(QString, status);
        const std::string id = writeAndDecide(Decision::approvedByPerson());

        restart(crashAfter(lastEntry) + (rollsBack ? "" : "; UPDATE writes SET rolls_back = 0"));

        QCOMPARE(qt(statusOf(id).status()), status);
        QCOMPARE(warningsFor(1), status == "unknown" ? "The same write may have committed already: "
                                                       "its outcome is unknown."
                                                     : "");
    }

    void warnsOfARepeatForTenMinutes()
    {
        QCOMPARE(warningsFor(1), "");
        QCOMPARE(warningsFor(1), "");
        writeAndDecide(Decision::approvedByPerson());

        QCOMPARE(warningsFor(1), "The same write committed less than a minute ago.");
        QCOMPARE(warningsFor(2), "");
        restart("UPDATE entries SET time_us = time_us - 7 * 60000000");
        QCOMPARE(warningsFor(1), "The same write committed 7 minutes ago.");
        restart("UPDATE entries SET time_us = time_us - 4 * 60000000");
        QCOMPARE(warningsFor(1), "");
    }

    void saysThatTheRepeatedWriteWasUndone()
    {
        const std::string id = writeAndDecide(Decision::approvedByPerson());
        std::promise<void> ended;
        m_server->service->writes().undo(id, [&ended](const auto &) { ended.set_value(); });
        m_server->approver.next().decide(Decision::approvedByPerson());
        ended.get_future().wait();

        QCOMPARE(warningsFor(1),
                 "The same write committed less than a minute ago, and was undone.");
    }

    void warnsOfARepeatThatCommittedDuringTheWait_data()
    {
        QTest::addColumn<int>("commitsBefore");
        QTest::addColumn<bool>("takesAnyRows");
        QTest::newRow("the first") << 0 << false;
        QTest::newRow("beside one that was warned of") << 1 << false;
        QTest::newRow("for whichever rows match") << 0 << true;
    }

    void warnsOfARepeatThatCommittedDuringTheWait()
    {
        QFETCH(int, commitsBefore);
        QFETCH(bool, takesAnyRows);
        const Decision approval{.kind = Decision::Kind::Approved, .takesAnyRows = takesAnyRows};
        const Json raise{{"query", "UPDATE payments SET amount = amount + 1"}};
        m_database.run("INSERT INTO payments VALUES (1, 10)");
        m_server->addClient("twin", {"mcp:write"});
        m_server->apply();
        for (int i = 0; i < commitsBefore; ++i)
            QCOMPARE(m_server->write(raise).status(), "committed");
        PendingCall waiting = m_server->startTool("execute_write_query", raise);
        auto asked = m_server->approver.next();
        if (takesAnyRows) {
            m_database.run("INSERT INTO payments VALUES (2, 10)");
            asked.approve();
            asked = m_server->approver.next();
            QVERIFY(asked.preview->offersAnyRows);
        }
        m_server->token = "twin";
        QCOMPARE(m_server->write(raise).status(), "committed");
        // So that the rows are as they were shown, and only the log can tell.
        m_database.run("UPDATE payments SET amount = amount - 1");
        const std::string total = m_database.run("SELECT sum(amount) FROM payments");

        asked.decide(approval);

        const auto askedAgain = m_server->approver.next();
        VERIFY_CONTAINS(askedAgain.preview->warnings.at(0), "The same write committed");
        QCOMPARE(m_database.run("SELECT sum(amount) FROM payments"), total);
        askedAgain.decide(approval);
        QCOMPARE(waiting.reply().status(), "committed");
    }

    void repeatsOfAnImpatientClientCommitOnce()
    {
        m_server->settings.approvalWaitSeconds = 0;
        m_server->apply();
        QCOMPARE(startWrite().reply().status(), "pending");
        m_server->settings.approvalWaitSeconds = 50;
        m_server->apply();
        std::array repeats{startWrite(), startWrite(), startWrite()};
        SqliteDatabase log(m_server->home.auditFile());
        QTRY_COMPARE(log.run("SELECT count(*) FROM entries WHERE outcome = 'joined'"), "3");

        repeats[0].http().disconnect();
        m_server->approver.next().approve();

        const ToolReply reply = repeats[1].reply();
        QCOMPARE(reply.status(), "committed");
        QCOMPARE(repeats[2].reply().text, reply.text);
        QCOMPARE(m_server->approver.shownCount(), size_t(1));
        QCOMPARE(m_database.run("SELECT count(*) FROM payments"), "1");
    }
};

COUNTERSIGN_TEST(RestartTest)

} // namespace countersign::testing

#include "restart_test.moc"
