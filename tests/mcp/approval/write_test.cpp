#include "mcp/approval/approval_queue.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

class WriteTest : public QObject {
    Q_OBJECT

    SqliteDatabase m_database;
    std::unique_ptr<TestServer> m_server;

    PendingCall startWrite(int amount = 1) const
    {
        return m_server->startTool(
            "execute_write_query",
            {{"query", "UPDATE counter SET n = n + ?"}, {"params", {amount}}, {"reason", "Count"}});
    }

    ToolReply statusOf(const std::string &id) const
    {
        return m_server->call("get_write_status", {{"approval_id", id}});
    }

    // Once nothing can still be on its way.
    std::string finalCount()
    {
        m_server.reset();
        return m_database.run("SELECT n FROM counter");
    }

    void setPatience(int untilPending, int untilExpired)
    {
        m_server->settings.approvalWaitSeconds = untilPending;
        m_server->settings.approvalTimeoutSeconds = untilExpired;
        m_server->apply();
    }

private slots:
    void init()
    {
        m_database.run("DROP TABLE IF EXISTS counter; CREATE TABLE counter (n); INSERT INTO "
                       "counter VALUES (0)");
        m_server = std::make_unique<TestServer>(m_database.dsn());
    }

    void showsWhatWillRunAndCommitsItOnce()
    {
        PendingCall write = startWrite(5);
        const auto asked = m_server->approver.next();
        QCOMPARE(asked.request->client, "agent");
        QCOMPARE(asked.request->target.connection, "db");
        QVERIFY(asked.request->target.environment == Environment::Production);
        QCOMPARE(asked.request->description, "Count");
        QVERIFY((asked.request->statements
                 == std::vector<sql::Statement>{{"UPDATE counter SET n = n + ?", {5}}}));

        asked.approve();
        asked.approve();

        const ToolReply reply = write.reply();
        QVERIFY(!reply.isError);
        QCOMPARE(
            reply.text,
            fmt::format(
                R"({{"success":true,"columns":[],"column_types":[],"rows":[],"row_count":1,"approval_id":"{}","status":"committed"}})",
                asked.request->id));
        QCOMPARE(finalCount(), "5");
    }

    void carriesANoteBack()
    {
        PendingCall write = startWrite();
        m_server->approver.next().decide(Decision::deniedByPerson("Only the EU rows"));

        const ToolReply reply = write.reply();
        QVERIFY(reply.isError);
        QCOMPARE(reply.status(), "denied");
        VERIFY_CONTAINS(reply.error(), "Only the EU rows");
        QCOMPARE(finalCount(), "0");
    }

    void anApprovalThatComesTooLateDoesNothing_data()
    {
        QTest::addColumn<QString>("ending");
        for (const char *ending : {"expired", "disconnect", "quit", "revoked"})
            QTest::newRow(ending) << ending;
    }

    void anApprovalThatComesTooLateDoesNothing()
    {
        QFETCH(QString, ending);
        setPatience(50, ending == "expired" ? 1 : 600);
        PendingCall write = startWrite();
        const auto asked = m_server->approver.next();

        if (ending == "disconnect") {
            write.http().disconnect();
        } else if (ending == "quit") {
            m_server->service->drain();
            VERIFY_CONTAINS(write.reply().text, "quit before");
        } else if (ending == "revoked") {
            m_server->settings.clients.clear();
            m_server->apply();
            QCOMPARE(write.reply().status(), "cancelled");
        } else {
            QCOMPARE(write.reply().status(), "expired");
        }
        QTRY_COMPARE(m_server->approver.openCount(), size_t(0));
        asked.approve();
        QTest::qWait(50);

        QCOMPARE(finalCount(), "0");
    }

    void checksRightsAgainAfterApproval_data()
    {
        QTest::addColumn<QString>("cause");
        for (const char *cause : {"read-only", "mcp:write", "no connection", "was changed"})
            QTest::newRow(cause) << cause;
    }

    void checksRightsAgainAfterApproval()
    {
        QFETCH(QString, cause);
        SqliteDatabase other;
        other.run("CREATE TABLE counter (n); INSERT INTO counter VALUES (0)");
        PendingCall write = startWrite();
        const auto asked = m_server->approver.next();

        Settings &settings = m_server->settings;
        if (cause == "read-only") {
            settings.connections.front().mode = QueryMode::ReadOnly;
        } else if (cause == "mcp:write") {
            settings.clients.front().scopes = {"mcp:read"};
        } else if (cause == "no connection") {
            settings.clients.front().connections.emplace();
        } else {
            settings.connections.clear();
            m_server->addConnection("db", other.dsn());
        }
        m_server->apply();
        asked.approve();

        VERIFY_CONTAINS(write.reply().error(), cause.toStdString());
        QCOMPARE(finalCount(), "0");
        QCOMPARE(other.run("SELECT n FROM counter"), "0");
    }

    void refusesWithoutAsking()
    {
        const auto errorOf = [this](const Json &arguments) {
            return m_server->call("execute_write_query", arguments).error();
        };
        const Json update{{"query", "UPDATE counter SET n = 1"}};
        VERIFY_CONTAINS(errorOf({{"query", "DROP TABLE counter"}}), "DROP is not allowed");
        VERIFY_CONTAINS(errorOf({{"statements", {update, {{"query", "VACUUM"}}}}}),
                        "Statement 2: VACUUM");
        VERIFY_CONTAINS(
            errorOf({{"query", "DELETE FROM counter"}, {"statements", Json::array({update})}}),
            "either");
        VERIFY_CONTAINS(errorOf(Json::object()), "either");
        VERIFY_CONTAINS(errorOf({{"statements", Json(1001, update)}}), "at most 1000");
        VERIFY_CONTAINS(
            errorOf({{"query", "DELETE FROM counter"}, {"reason", std::string(70'000, 'x')}}),
            "16 KiB");
        VERIFY_CONTAINS(errorOf({{"query", "UPDATE counter SET n = ?"},
                                 {"params", {std::string(100001, '\n')}}}),
                        "100000 lines");
        m_server->settings.connections.front().mode = QueryMode::ReadOnly;
        m_server->apply();
        VERIFY_CONTAINS(errorOf(update), "is read-only");
        QCOMPARE(m_server->approver.shownCount(), size_t(0));
    }

    void outlivesACallThatWasToldPending()
    {
        setPatience(0, 600);
        const ToolReply pending = startWrite().reply();
        QCOMPARE(pending.status(), "pending");
        QVERIFY(!pending.isError);
        const std::string id(stringMember(pending.json, "approval_id"));
        QCOMPARE(statusOf(id).status(), "pending");

        setPatience(50, 600);
        PendingCall abandoned = startWrite();
        PendingCall poll = m_server->startTool("get_write_status", {{"approval_id", id}});
        QTest::qWait(100);
        abandoned.http().disconnect();
        QTest::qWait(100);
        m_server->approver.next().approve();

        QCOMPARE(poll.reply().status(), "committed");
        QCOMPARE(statusOf(id).status(), "committed");
        m_server->addClient("other", {"mcp:read", "mcp:write"});
        m_server->apply();
        m_server->token = "other";
        VERIFY_CONTAINS(statusOf(id).error(), "No write of this client");
        QCOMPARE(finalCount(), "1");
    }

    void joinsOnlyTheSameWriteOfTheSameCaller()
    {
        setPatience(0, 600);
        m_server->addClient("other", {"mcp:write"});
        m_server->apply();
        const auto idOf = [this](int amount) {
            return startWrite(amount).reply().json.at("approval_id");
        };

        const Json first = idOf(1);

        QCOMPARE(idOf(1), first);
        QVERIFY(idOf(2) != first);
        m_server->token = "other";
        QVERIFY(idOf(1) != first);
        QTRY_COMPARE(m_server->approver.shownCount(), size_t(3));
    }

    void waitingWritesHoldNoSessionAndAreLimited()
    {
        m_server->settings.connections.front().maxConnections = 1;
        m_server->apply();
        std::vector<PendingCall> writes;
        for (size_t i = 0; i < maxWaitingApprovalsPerClient; ++i) {
            writes.push_back(startWrite(int(i)));
            QCOMPARE(m_server->approver.next().request->statements.at(0).params.at(0),
                     sql::Value(std::int64_t(i)));
        }

        QCOMPARE(m_server->query("SELECT n FROM counter").rows(), Json::parse("[[0]]"));
        VERIFY_CONTAINS(startWrite(-1).reply().error(), "which is the limit");
    }

    void aListSharesOneTimeLimit()
    {
        m_server->settings.connections.front().queryTimeoutSeconds = 1;
        m_server->apply();
        const Json slow{
            {"query", "UPDATE counter SET n = (WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i "
                      "+ 1 FROM s WHERE i < 100000) SELECT count(*) FROM s)"}};

        VERIFY_CONTAINS(m_server->write({{"statements", Json(1000, slow)}}).error(),
                        "query_timeout_seconds");
        QCOMPARE(finalCount(), "0");
    }

    void isAuditedFromRequestToCommit()
    {
        QCOMPARE(m_server->write({{"query", "UPDATE counter SET n = ?"}, {"params", {7}}}).status(),
                 "committed");

        const std::vector<Json> log = m_server->stopAndReadAuditLog();

        Json outcomes;
        for (const Json &entry : log)
            outcomes.push_back(entry.at("outcome"));
        QCOMPARE(outcomes, Json({"checked", "asked", "previewed", "approved", "ok", "committing",
                                 "committed"}));
        QCOMPARE(log[4].at("statements"),
                 Json::parse(R"([{"query":"UPDATE counter SET n = ?","params":[7]}])"));
        QCOMPARE(log[6].at("approval_id"), log[1].at("approval_id"));
    }

    void doesNotCommitWhatItCannotLog_data()
    {
        QTest::addColumn<QString>("unloggable");
        QTest::addColumn<int>("statementsRun");
        QTest::newRow("the approval") << "approved" << 0;
        QTest::newRow("the commit") << "committing" << 1;
    }

    void doesNotCommitWhatItCannotLog()
    {
        QFETCH(QString, unloggable);
        QFETCH(int, statementsRun);
        SqliteDatabase log(m_server->home.auditFile());
        log.run(fmt::format("CREATE TRIGGER full BEFORE INSERT ON entries WHEN NEW.outcome = '{}' "
                            "BEGIN SELECT RAISE(ABORT, 'disk full'); END",
                            unloggable.toStdString()));

        const ToolReply reply = m_server->write({{"query", "UPDATE counter SET n = 1"}});

        QCOMPARE(reply.status(), "failed");
        VERIFY_CONTAINS(reply.error(), "disk full");
        QCOMPARE(m_database.run("SELECT n FROM counter"), "0");
        log.run("DROP TRIGGER full");
        VERIFY_CONTAINS(stringMember(m_server->stopAndReadAuditLog().back(), "detail"),
                        "disk full");
        QCOMPARE(std::stoi(log.run("SELECT count(*) FROM entries WHERE outcome = 'ok'")),
                 statementsRun);
    }
};

COUNTERSIGN_TEST(WriteTest)

} // namespace countersign::testing

#include "write_test.moc"
