#include "mcp/approval/write_desk.h"
#include "mcp/base/text.h"
#include "mcp/database/data_source.h"
#include "tests/mcp/database/impersonation_rig.h"

namespace countersign::testing {

// All that a user causes runs as their role.
class ImpersonationTest : public ImpersonationRig {
    Q_OBJECT

    // Approves it if the person is asked, after `meanwhile`.
    WriteRig::Undoing undo(const ToolReply &write, const std::function<void()> &meanwhile = {})
    {
        const auto replied = std::make_shared<std::promise<std::string>>();
        m_server->service->writes().undo(
            write.json.value("approval_id", ""),
            [replied](const WriteOutcome &outcome) { replied->set_value(outcome.json); });
        std::future<std::string> reply = replied->get_future();
        ScriptedApprover::Asked asked;
        if (reply.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
            asked = m_server->approver.next();
            if (meanwhile)
                meanwhile();
            asked.approve();
        }
        return {asked.preview, {.json = Json::parse(reply.get())}};
    }

private slots:
    void cleanup() { m_server.reset(); }

    void readsAndTheCatalogueAreTheRoles_data() { addEngines(); }
    void readsAndTheCatalogueAreTheRoles()
    {
        const RoleDatabase &database = startForRow();
        QCOMPARE(roleSeenAs("sales"), "sales");
        QCOMPARE(roleSeenAs("support"), "support");
        QCOMPARE(valueAs("sales", "SELECT body FROM deal"), "first");
        VERIFY_CONTAINS(valueAs("support", "SELECT body FROM deal"), "denied");

        if (database.isPostgreSql()) {
            // Its catalogue is open to all, but a bare name is looked for in the role's own schema.
            for (const char *role : {"sales", "support"}) {
                database.run(fmt::format(
                    "CREATE SCHEMA {0} AUTHORIZATION {0} CREATE TABLE quota (of_{0} int)", role));
                VERIFY_CONTAINS(as(role).call("describe_table", {{"table_name", "quota"}}).text,
                                std::string("of_") + role);
            }
            return;
        }
        database.run("CREATE FUNCTION deal_size() RETURNS int RETURN 1;"
                     "GRANT EXECUTE ON FUNCTION deal_size TO sales");
        for (const std::string role : {"sales", "support"}) {
            const Json schema{{"uri", "resource://database/schema"}};
            for (const std::string &text :
                 {as(role).call("list_tables").text, as(role).call("list_functions").text,
                  as(role).start("resources/read", schema).response().dump()})
                QCOMPARE(qt(text).contains("deal"), role == "sales");
            QCOMPARE(as(role).call("describe_table", {{"table_name", "deal"}}).isError,
                     role != "sales");
        }
    }

    void theCheckBeforeApprovalIsTheRoles_data() { addEngines(); }
    void theCheckBeforeApprovalIsTheRoles()
    {
        // PostgreSQL's prepare looks at the rights on a schema, and not at those on a table.
        const RoleDatabase &database = startForRow();
        database.run("CREATE SCHEMA sales AUTHORIZATION sales; ALTER TABLE deal SET SCHEMA sales",
                     "DO 0");
        const std::string sql = database.isPostgreSql() ? "DELETE FROM sales.deal WHERE id = 1"
                                                        : "DELETE FROM deal WHERE id = 1";
        VERIFY_CONTAINS(startWrite("support", sql).reply().error(), "denied");
        QCOMPARE(m_server->approver.shownCount(), 0U);
        QCOMPARE(as("sales").write({{"query", sql}}).status(), "committed");
    }

    void twoUsersWriteAtOnce_data() { addEngines(); }
    void twoUsersWriteAtOnce()
    {
        const RoleDatabase &database = startForRow();
        const std::string stamp = " SET body = " + database.currentRole() + " WHERE id = 1";
        PendingCall first = startWrite("sales", "UPDATE deal" + stamp);
        const auto askedFirst = m_server->approver.next();
        PendingCall second = startWrite("support", "UPDATE ticket" + stamp);
        const auto askedSecond = m_server->approver.next();
        QCOMPARE(gridOf(askedFirst.preview->sections.at(0)), "id=1 body='first'→'sales'");
        QCOMPARE(gridOf(askedSecond.preview->sections.at(0)), "id=1 body='first'→'support'");

        askedSecond.approve();
        askedFirst.approve();
        QCOMPARE(first.reply().status(), "committed");
        QCOMPARE(second.reply().status(), "committed");
        QCOMPARE(database.run("SELECT concat(d.body, ' ', t.body) FROM deal d, ticket t"),
                 "sales support");
    }

    void rowPoliciesHoldForReadsPreviewsCommitsAndUndo()
    {
        const RoleDatabase &database = start("postgresql");
        database.run("CREATE TABLE note (id int PRIMARY KEY, owner text, body text);"
                     "INSERT INTO note VALUES (1, 'sales', 'a'), (2, 'support', 'b');"
                     "ALTER TABLE note ENABLE ROW LEVEL SECURITY; GRANT ALL ON note TO PUBLIC;"
                     "CREATE POLICY own ON note USING (owner = current_user)");
        const auto bodies = [&] {
            return database.run("SELECT string_agg(body, ' ' ORDER BY id) FROM note");
        };
        QCOMPARE(valueAs("sales", "SELECT string_agg(body, '') FROM note"), "a");
        QCOMPARE(valueAs("support", "SELECT string_agg(body, '') FROM note"), "b");

        const std::string sql = "UPDATE note SET body = body || '!'";
        PendingCall first = startWrite("sales", sql);
        const auto askedFirst = m_server->approver.next();
        PendingCall second = startWrite("support", sql);
        const auto askedSecond = m_server->approver.next();
        QCOMPARE(gridOf(askedFirst.preview->sections.at(0)), "id=1 owner='sales' body='a'→'a!'");
        QCOMPARE(gridOf(askedSecond.preview->sections.at(0)), "id=2 owner='support' body='b'→'b!'");
        askedFirst.approve();
        const ToolReply written = first.reply();
        QCOMPARE(bodies(), "a! b");
        askedSecond.approve(); // It is no repeat: this role is not told of the other's write.
        QCOMPARE(second.reply().status(), "committed");
        QCOMPARE(bodies(), "a! b!");

        QCOMPARE(undo(written).reply.status(), "committed");
        QCOMPARE(bodies(), "a b!");
        VERIFY_CONTAINS(
            as("sales").write({{"query", "INSERT INTO note VALUES (3, 'support', 'c')"}}).error(),
            "row-level security");
    }

    // MariaDB has no row policies, and a view for each role does their job.
    void viewsKeepRolesToTheirRows()
    {
        const RoleDatabase &database = start("mariadb");
        database.run("CREATE TABLE note (id int PRIMARY KEY, owner text, body text);"
                     "INSERT INTO note VALUES (1, 'sales', 'a'), (2, 'support', 'b')");
        for (const char *role : {"sales", "support"}) {
            database.run(fmt::format("CREATE VIEW {0}_note AS SELECT * FROM note WHERE owner = "
                                     "'{0}' WITH CHECK OPTION; GRANT ALL ON {0}_note TO {0}",
                                     role));
        }
        QCOMPARE(valueAs("support", "SELECT group_concat(body) FROM support_note"), "b");
        VERIFY_CONTAINS(valueAs("support", "SELECT body FROM sales_note"), "denied");
        VERIFY_CONTAINS(valueAs("support", "SELECT body FROM note"), "denied");
        QCOMPARE(as("sales").write({{"query", "UPDATE sales_note SET body = 'x'"}}).status(),
                 "committed");
        QCOMPARE(database.run("SELECT group_concat(body ORDER BY id) FROM note"), "x,b");
    }

    void theUndoOutlookFollowsTheRolesGrants()
    {
        const RoleDatabase &database = start("mariadb");
        database.run("CREATE TABLE line (id int PRIMARY KEY, deal_id int,"
                     " FOREIGN KEY (deal_id) REFERENCES deal (id) ON DELETE CASCADE);"
                     "INSERT INTO line VALUES (7, 1)");
        const auto previewOf = [&](const std::string &sql) {
            PendingCall call = startWrite("sales", sql);
            const auto asked = m_server->approver.next();
            asked.decide(Decision::deniedByPerson({}));
            std::ignore = call.reply();
            return *asked.preview;
        };
        const std::string deletion = "DELETE FROM deal WHERE id = 1";
        QCOMPARE(previewOf("UPDATE deal SET body = 'x' WHERE id = 1").undo,
                 Preview::Undo::Possible);
        QCOMPARE(previewOf(deletion).undo, Preview::Undo::Impossible);
        VERIFY_CONTAINS(previewOf(deletion).undoNote, "cannot see every foreign key");

        // Through a role that the user's role holds.
        database.run("CREATE ROLE staff; GRANT staff TO sales; GRANT REFERENCES ON *.* TO staff");
        QCOMPARE(previewOf(deletion).undo, Preview::Undo::Impossible);
        database.run("GRANT SELECT, INSERT, UPDATE, DELETE ON line TO staff");
        const Preview preview = previewOf(deletion);
        QVERIFY2(preview.undo == Preview::Undo::Possible, preview.undoNote.c_str());
        VERIFY_CONTAINS(joined(preview.warnings), "line");
        QCOMPARE(undo(as("sales").write({{"query", deletion}})).reply.status(), "committed");
        QCOMPARE(database.run("SELECT id FROM line"), "7");

        // Another role of the same account lends nothing.
        database.run("REVOKE INSERT ON deal FROM sales; GRANT ALL ON deal TO support");
        QCOMPARE(previewOf(deletion).undo, Preview::Undo::Impossible);
        database.run("GRANT INSERT ON deal TO sales; REVOKE DELETE ON deal FROM sales");
        QCOMPARE(previewOf("INSERT INTO deal VALUES (2, 'x')").undo, Preview::Undo::Impossible);
    }

    void anUndoRunsAsTheRoleThatWrote_data() { addEngines(); }
    void anUndoRunsAsTheRoleThatWrote()
    {
        const RoleDatabase &database = startForRow();
        // So that the account itself could do it.
        database.run("GRANT ALL ON deal TO service",
                     "GRANT ALL ON deal TO support; SET DEFAULT ROLE support FOR service");
        const ToolReply write = as("sales").write({{"query", "UPDATE deal SET body = 'x'"}});
        const auto revoke = [&] { database.run("REVOKE sales FROM service"); };

        VERIFY_CONTAINS(undo(write, revoke).reply.error(), "take the role \"sales\"");
        VERIFY_CONTAINS(undo(write).reply.error(), "take the role \"sales\"");
        QCOMPARE(database.run("SELECT body FROM deal"), "x");
        database.run("GRANT sales TO service");
        const WriteRig::Undoing undone = undo(write);
        QCOMPARE(undone.reply.status(), "committed");
        VERIFY_CONTAINS(undone.preview->undoNote, "as the role sales");
        QCOMPARE(database.run("SELECT body FROM deal"), "first");

        std::vector<std::string> commits;
        for (const Json &entry : m_server->stopAndReadAuditLog()) {
            if (entry.at("outcome") == "committed")
                commits.push_back(entry.value("tool", "") + " " + entry.value("user", ""));
        }
        QCOMPARE(joined(commits), "execute_write_query sales, undo sales");
    }

    void adminStatementsAreTheRoles_data() { addEngines(); }
    void adminStatementsAreTheRoles()
    {
        const RoleDatabase &database = startForRow();
        database.run("ALTER TABLE deal OWNER TO sales", "GRANT ALL ON deal TO sales");
        const auto errorOf = [&](const std::string &role, const std::string &sql) {
            return as(role).write({{"query", sql}}).error();
        };
        QCOMPARE(errorOf("sales", "ALTER TABLE deal ADD stage int"), "");
        VERIFY_CONTAINS(errorOf("support", "ALTER TABLE deal ADD cost int"),
                        database.isPostgreSql() ? "must be owner" : "denied");
        if (database.isPostgreSql()) {
            const std::string outsideTransaction = "CREATE INDEX CONCURRENTLY ON deal (body)";
            QCOMPARE(errorOf("sales", outsideTransaction), "");
            VERIFY_CONTAINS(errorOf("support", outsideTransaction), "must be owner");
            return;
        }
        for (const char *sql :
             {"CREATE VIEW v AS SELECT 1", "ALTER VIEW v AS SELECT 1", "CREATE PROCEDURE p() DO 1",
              "CREATE TRIGGER g AFTER INSERT ON deal FOR EACH ROW DO 1"})
            VERIFY_CONTAINS(startWrite("sales", sql).reply().error(), "the definer");
    }

    void aDeferredTriggerRunsAsTheRole()
    {
        const RoleDatabase &database = start("postgresql");
        database.run("CREATE TABLE seen (who text); GRANT ALL ON seen TO PUBLIC;"
                     "CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS "
                     "'BEGIN INSERT INTO seen VALUES (current_user); RETURN NULL; END';"
                     "CREATE CONSTRAINT TRIGGER late AFTER DELETE ON deal INITIALLY DEFERRED "
                     "FOR EACH ROW EXECUTE FUNCTION see();"
                     "CREATE PROCEDURE clear() LANGUAGE sql AS 'DELETE FROM deal'");
        QCOMPARE(as("sales").write({{"query", "CALL clear()"}}).status(), "committed");
        QCOMPARE(database.run("SELECT who FROM seen"), "sales");
    }

    void aPooledSessionKeepsNoRole_data() { addEngines(); }
    void aPooledSessionKeepsNoRole()
    {
        const RoleDatabase &database = startForRow();
        database.run("SELECT 1", "SET DEFAULT ROLE sales FOR service");
        const Dsn dsn = must(parseDsn(database.serviceDsn()));
        const auto pool =
            std::make_shared<SessionPool>(1, [&](SessionOptions kind, const Limits &limits) {
                return openSession(dsn, kind, limits);
            });
        const bool isPostgreSql = database.isPostgreSql();
        const std::string sleep = isPostgreSql ? "SELECT pg_sleep(60)" : "SELECT SLEEP(60)";
        const std::string sleepers =
            isPostgreSql
                ? "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
                : "SELECT count(*) FROM information_schema.PROCESSLIST WHERE STATE = 'User sleep'";
        const std::vector<std::function<bool(Session &)>> endings{
            [](Session &session) { return !session.collect("SELECT * FROM ticket", {}, {}); },
            [](Session &session) {
                return session.collect("SELECT * FROM deal", {}, {}).has_value();
            },
            [](Session &session) { return session.begin({}, {}).has_value(); },
            [](Session &session) { return session.begin({}, {}) && session.commit({}); },
            [&](Session &session) {
                return !session.collect(sleep, {}, {.timeout = std::chrono::seconds(1)});
            },
            [&](Session &session) {
                std::stop_source stop;
                auto rows = std::async(std::launch::async, [&] {
                    return session.collect(sleep, {}, {stop.get_token()});
                });
                const bool slept =
                    QTest::qWaitFor([&] { return database.run(sleepers) != "0"; }, 20'000);
                stop.request_stop();
                return !rows.get() && slept;
            }};

        const SessionOptions kind{.purpose = sql::Effect::Write, .isForRoles = true};
        for (const auto &ending : endings) {
            {
                const auto lease = must(pool->lease(kind, {}));
                must(lease->assumeRole("sales", {}));
                QVERIFY(ending(*lease));
            }
            QTRY_COMPARE_WITH_TIMEOUT(database.run(sleepers), "0", 20'000);
            const auto lease = must(pool->lease(kind, {}));
            QVERIFY(!lease->collect(
                "SELECT body FROM " + std::string(isPostgreSql ? "" : "shop.") + "deal", {}, {}));
            must(lease->assumeRole("support", {}));
            QCOMPARE(must(lease->collect("SELECT " + database.currentRole(), {}, {})).at(0).text(0),
                     "support");
        }
    }

    void allRolesShareMaxConnections_data() { addEngines(); }
    void allRolesShareMaxConnections()
    {
        const RoleDatabase &database = startForRow();
        // The server refuses a third.
        database.run("ALTER ROLE service CONNECTION LIMIT 2",
                     "ALTER USER service WITH MAX_USER_CONNECTIONS 2;"
                     "SET DEFAULT ROLE support FOR service");
        connection().maxConnections = 2;
        m_server->apply();
        const std::string sql = fmt::format("SELECT {}, {}(0.02)", database.currentRole(),
                                            database.isPostgreSql() ? "pg_sleep" : "SLEEP");
        std::vector<std::pair<std::string, PendingCall>> calls;
        QCOMPARE(roleSeenAs("sales"), "sales");
        for (int i = 0; i < 20; ++i) {
            const std::string role = i % 2 == 0 ? "sales" : "support";
            calls.emplace_back(role, as(role).startTool("execute_query", {{"query", sql}}));
        }
        for (auto &[role, call] : calls) {
            const ToolReply reply = call.reply();
            QCOMPARE(reply.error(), "");
            QCOMPARE(reply.rows().at(0).at(0), Json(role));
        }

        // A client with a token of its own is the account, as it was before.
        database.run("ALTER ROLE service CONNECTION LIMIT -1",
                     "ALTER USER service WITH MAX_USER_CONNECTIONS 0");
        m_server->token = "agent";
        QCOMPARE(m_server->query("SELECT " + database.currentRole()).rows().at(0).at(0),
                 Json(database.isPostgreSql() ? "service" : "support"));
    }
};

COUNTERSIGN_TEST(ImpersonationTest)

} // namespace countersign::testing

#include "impersonation_test.moc"
