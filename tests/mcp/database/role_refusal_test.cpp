#include "mcp/base/text.h"
#include "mcp/doctor/checks.h"
#include "tests/mcp/database/impersonation_rig.h"
#include "tests/support/postgresql_server.h"
#include "tests/support/sqlite_database.h"

namespace countersign::testing {

// Roles that are unfit, and ways out of a role.
class RoleRefusalTest : public ImpersonationRig {
    Q_OBJECT

private slots:
    void cleanup() { m_server.reset(); }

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

COUNTERSIGN_TEST(RoleRefusalTest)

} // namespace countersign::testing

#include "role_refusal_test.moc"
