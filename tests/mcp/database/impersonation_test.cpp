#include "mcp/approval/write_desk.h"
#include "mcp/base/text.h"
#include "mcp/database/data_source.h"
#include "mcp/doctor/checks.h"
#include "tests/mcp/oauth/signed_in_users.h"
#include "tests/mcp/preview/write_rig.h"
#include "tests/support/postgresql_server.h"
#include "tests/support/role_database.h"
#include "tests/support/sqlite_database.h"

namespace countersign::testing {

class ImpersonationTest : public QObject {
    Q_OBJECT

    static void addEngines() { WriteRig::addEngineRows({"postgresql", "mariadb"}); }

    // A fresh database and server, with a connection in admin mode.
    RoleDatabase &start(const std::string &engine)
    {
        m_database = &m_databases.try_emplace(engine, engine).first->second;
        m_database->reset();
        m_server.emplace(m_database->serviceDsn());
        connection().mode = QueryMode::Admin;
        m_users.admitTo(*m_server);
        return *m_database;
    }

    RoleDatabase &startForRow()
    {
        QFETCH(QString, engine);
        return start(engine.toStdString());
    }

    ConnectionSettings &connection() { return m_server->settings.connections.front(); }
    TestServer &as(const std::string &role) { return m_users.as(*m_server, role); }

    // The first value, or else the error.
    std::string valueAs(const std::string &role, const std::string &sql)
    {
        const ToolReply reply = as(role).query(sql);
        return reply.isError ? reply.error() : reply.rows().at(0).at(0).get<std::string>();
    }

    std::string roleSeenAs(const std::string &role)
    {
        return valueAs(role, "SELECT " + m_database->currentRole());
    }

    PendingCall startWrite(const std::string &role, const std::string &sql)
    {
        return as(role).startTool("execute_write_query", {{"query", sql}});
    }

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

    SignedInUsers m_users;
    std::map<std::string, RoleDatabase> m_databases;
    RoleDatabase *m_database = nullptr;
    std::optional<TestServer> m_server;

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

    void refusesARoleThatBecomesUnfit_data()
    {
        QTest::addColumn<QString>("engine");
        QTest::addColumn<QString>("change");
        QTest::addColumn<QString>("expected");
        const auto add = [](const char *engine, const char *change, const char *expected) {
            QTest::addRow("%s: %s", engine, change) << engine << change << expected;
        };
        const char *engine = "postgresql";
        add(engine, "ALTER ROLE sales SUPERUSER", "\"sales\" is a superuser");
        add(engine, "ALTER ROLE sales BYPASSRLS", "\"sales\" has BYPASSRLS");
        add(engine, "ALTER ROLE sales CREATEROLE", "has CREATEROLE");
        add(engine, "ALTER ROLE sales NOINHERIT; CREATE ROLE a IN ROLE postgres ROLE sales",
            "can become \"postgres\", which is a superuser");
        add(engine, "CREATE ROLE a BYPASSRLS ROLE sales", "can become \"a\", which has BYPASSRLS");
        add(engine, "GRANT pg_execute_server_program TO sales", "the server's files");
        add(engine, "REVOKE sales FROM service", "GRANT \"sales\" TO \"service\"");
        add(engine, "ALTER ROLE sales RENAME TO \"Sales\"", "no role \"sales\"");
        engine = "mariadb";
        add(engine, "GRANT ALL ON *.* TO sales", "\"sales\" is a superuser");
        add(engine, "CREATE ROLE a; GRANT SUPER ON *.* TO a; GRANT a TO sales", "is a superuser");
        add(engine, "GRANT FILE ON *.* TO sales", "the server's files");
        add(engine, "REVOKE sales FROM service", "cannot take the role");
        add(engine, "REVOKE ALL ON deal FROM sales", "cannot use this database");
        add(engine, "GRANT SELECT (body) ON ticket TO service", "privileges of its own");
        add(engine, "GRANT PROCESS ON *.* TO service", "(GRANT PROCESS ON *.*)");
        add(engine, "GRANT SELECT ON ticket TO PUBLIC", "privileges of its own");
        add(engine, "CREATE USER service@'1%'; GRANT SELECT ON shop.* TO service@'1%'",
            "on the database shop");
    }

    // While its sessions are pooled, and while its write waits for approval.
    void refusesARoleThatBecomesUnfit()
    {
        QFETCH(QString, change);
        QFETCH(QString, expected);
        const RoleDatabase &database = startForRow();
        QCOMPARE(roleSeenAs("sales"), "sales");
        PendingCall write = startWrite("sales", "UPDATE deal SET body = 'x'");
        const auto asked = m_server->approver.next();

        database.run(change.toStdString());
        asked.approve();

        for (const std::string &error : {write.reply().error(), roleSeenAs("sales")}) {
            VERIFY_CONTAINS(error, expected.toStdString());
            VERIFY_CONTAINS(error, "The administrator ");
            QVERIFY(!qt(error).contains("IDENTIFIED"));
        }
        QCOMPARE(database.run("SELECT body FROM deal"), "first");
        QCOMPARE(m_server->service->connections().stateOf("db").problem, "");
    }

    void aNameMustBeExactlyARole_data() { addEngines(); }
    void aNameMustBeExactlyARole()
    {
        const RoleDatabase &database = startForRow();
        const std::string odd = "o'\"`; é";
        const std::string longest(database.isPostgreSql() ? 63 : 128, 'r');
        for (const std::string &role : {odd, longest}) {
            const std::string name = database.isPostgreSql()
                                         ? '"' + replaced(role, "\"", "\"\"") + '"'
                                         : '`' + replaced(role, "`", "``") + '`';
            database.run(fmt::format(
                "CREATE ROLE {0}; GRANT {0} TO service; GRANT SELECT ON deal TO {0}", name));
        }
        const std::vector<std::string> wrong{"none",        "NONE",   "SALES",   "sales ",
                                             longest + "x", "public", "service", {"sales\0x", 7}};
        std::vector<std::string> allowed = wrong;
        allowed.insert(allowed.end(), {odd, longest});
        m_users.admitTo(*m_server, allowed);

        QCOMPARE(roleSeenAs(odd), odd);
        QCOMPARE(roleSeenAs(longest), longest);
        for (const std::string &role : wrong)
            VERIFY_CONTAINS(roleSeenAs(role), "The administrator should");
        VERIFY_CONTAINS(roleSeenAs("none"), "own account");
    }

    void nobodyFallsBackToTheAccount()
    {
        const SqliteDatabase file;
        const PostgreSqlServer other;
        start("postgresql");
        m_server->addConnection("file", file.dsn());
        m_server->addConnection("odbc", other.odbcDsn());
        m_users.admitTo(*m_server);
        const auto errorsOf = [&](const std::string &role, const char *name) {
            const auto errorOf = [&](const char *tool, Json arguments) {
                arguments["connection"] = name;
                return as(role).call(tool, arguments).error();
            };
            return std::vector{errorOf("execute_query", {{"query", "SELECT 1"}}),
                               errorOf("list_tables", Json::object()),
                               errorOf("execute_write_query", {{"query", "DELETE FROM deal"}})};
        };
        for (const std::string &error : errorsOf("stranger", "db"))
            VERIFY_CONTAINS(error, "oauth.allowed_roles");
        VERIFY_CONTAINS(as("stranger").call("list_connections").error(), "oauth.allowed_roles");
        for (const char *name : {"file", "odbc"}) {
            for (const std::string &error : errorsOf("sales", name))
                VERIFY_CONTAINS(error, "cannot switch roles");
        }
        QCOMPARE(m_server->approver.shownCount(), 0U);
    }

    void aDsnArgumentIsNoWayRound()
    {
        const RoleDatabase &database = start("postgresql");
        const auto service =
            must(Service::open(must(Home::open(m_server->folder.filePath("other"))),
                               {.approver = m_server->approver, .takesDsnArguments = true}));
        const auto problemFor = [&](bool isImpersonated) {
            const CallContext call{
                .caller = std::make_shared<Caller>(Caller{
                    .scopes = {"mcp:read"}, .user = "sales", .isImpersonated = isImpersonated}),
                .dsnArgument = database.superuserDsn()};
            return problemOf(service->database().query(call, {}, {"SELECT 1"}));
        };
        QCOMPARE(problemFor(false), "");
        VERIFY_CONTAINS(problemFor(true), "index_dsn would not run as your database role");
    }

    void refusesSwitchingAndLookingAtOthers_data() { addEngines(); }
    void refusesSwitchingAndLookingAtOthers()
    {
        const RoleDatabase &database = startForRow();
        std::vector<std::string> attempts{"SET ROLE support",
                                          "SET ROLE NONE",
                                          "RESET ROLE",
                                          "SET SESSION AUTHORIZATION service",
                                          "DISCARD ALL",
                                          "SET DEFAULT ROLE support",
                                          "SELECT 1; SET ROLE support"};
        if (database.isPostgreSql()) {
            attempts.insert(
                attempts.end(),
                {"SELECT set_config('role', 'support', true)",
                 "SELECT U&\"set\\005fconfig\"('role', 'support', true)",
                 "UPDATE deal SET body = pg_catalog.set_config('role', 'none', true)",
                 "UPDATE pg_settings SET setting = 'support' WHERE name = 'role'",
                 "SELECT query_to_xml('SET ROLE support', true, true, '')",
                 "DO 'BEGIN SET ROLE support; END'",
                 "CREATE VIEW v AS SELECT set_config('role', 'support', true)",
                 "CREATE PROCEDURE p() LANGUAGE sql SET role = support AS 'SELECT 1'",
                 "CREATE PROCEDURE p() LANGUAGE sql AS 'RESET ROLE'",
                 "CREATE PROCEDURE p() LANGUAGE plpgsql AS 'BEGIN SET ROLE NONE; END'"});
        } else {
            attempts.insert(attempts.end(),
                            {"EXECUTE IMMEDIATE 'SET ROLE support'", "/*!SET ROLE support*/",
                             "BEGIN NOT ATOMIC SET ROLE support; END",
                             "SET STATEMENT sql_mode = '' FOR SET ROLE support",
                             "CALL sys.execute_prepared_stmt('SET ROLE support')",
                             "CREATE PROCEDURE p() SET @a = 1, ROLE support", "SHOW PROCESSLIST",
                             "SELECT info FROM information_schema.`processlist`",
                             "INSERT INTO deal SELECT id, info FROM information_schema.PROCESSLIST",
                             "SHOW EXPLAIN FOR 1", "EXPLAIN FOR CONNECTION 1"});
        }
        for (const std::string &sql : attempts) {
            for (const ToolReply &reply :
                 {as("sales").query(sql), startWrite("sales", sql).reply()})
                QVERIFY2(reply.isError && !qt(reply.error()).contains("SQLSTATE"), sql.c_str());
        }
        QCOMPARE(m_server->approver.shownCount(), 0U);
        QCOMPARE(roleSeenAs("sales"), "sales");
    }

    void storedCodeThatSwitchesIsFoundOut_data() { addEngines(); }
    void storedCodeThatSwitchesIsFoundOut()
    {
        const RoleDatabase &database = startForRow();
        database.run("CREATE FUNCTION leap() RETURNS int LANGUAGE plpgsql AS "
                     "'BEGIN SET ROLE support; RETURN 1; END'",
                     "CREATE FUNCTION leap() RETURNS int SQL SECURITY INVOKER "
                     "BEGIN SET ROLE support; RETURN 1; END;"
                     "GRANT EXECUTE ON FUNCTION leap TO sales, support");
        VERIFY_CONTAINS(valueAs("sales", "SELECT concat(leap())"), "switched away");
        VERIFY_CONTAINS(as("sales").write({{"query", "UPDATE deal SET body = leap()"}}).error(),
                        "switched away");
        QCOMPARE(database.run("SELECT body FROM deal"), "first");
        QCOMPARE(roleSeenAs("sales"), "sales");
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

    void theDoctorTriesEachRole_data() { addEngines(); }
    void theDoctorTriesEachRole()
    {
        const RoleDatabase &database = startForRow();
        const auto findings = [&](const std::string &dsn, const std::vector<std::string> &roles) {
            std::vector<std::string> lines;
            for (const Finding &finding :
                 checkConnection(must(parseDsn(dsn)), connection(), {}, roles)) {
                if (finding.level != Finding::Level::Sound || finding.subject == "Roles")
                    lines.push_back((finding.level == Finding::Level::Sound ? "" : "! ")
                                    + finding.text);
            }
            return joined(lines, "\n");
        };
        QCOMPARE(findings(database.serviceDsn(), {"sales", "support"}),
                 "Statements can run as sales, support.");
        const std::string mixed = findings(database.serviceDsn(), {"absent", "sales"});
        QVERIFY2(mixed.starts_with("! ") && mixed.ends_with("can run as sales."), mixed.c_str());
        VERIFY_CONTAINS(mixed, "\"absent\"");
        VERIFY_CONTAINS(findings(database.superuserDsn(), {"sales"}),
                        database.isPostgreSql() ? "is a superuser" : "privileges of its own");
        VERIFY_CONTAINS(findings(SqliteDatabase().dsn(), {"sales"}), "cannot switch roles");
    }
};

COUNTERSIGN_TEST(ImpersonationTest)

} // namespace countersign::testing

#include "impersonation_test.moc"
