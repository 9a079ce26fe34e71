#include "mcp/approval/write_desk.h"
#include "mcp/base/text.h"
#include "mcp/database/engine.h"
#include "tests/support/mariadb_server.h"
#include "tests/support/postgresql_server.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

class AdminTest : public QObject {
    Q_OBJECT

    SqliteDatabase m_sqlite;
    PostgreSqlServer m_postgreSql;
    MariaDbServer m_mariaDb;
    TestDatabase *m_database = nullptr;
    std::unique_ptr<TestServer> m_server;
    std::shared_ptr<const Preview> m_preview;

    void serve(TestDatabase &database)
    {
        m_server.reset();
        m_database = &database;
        database.run(
            "DROP VIEW IF EXISTS names; DROP TABLE IF EXISTS child; DROP TABLE IF EXISTS t;"
            "CREATE TABLE t (id int PRIMARY KEY, name varchar(20));"
            "INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'b')");
        m_server = std::make_unique<TestServer>(database.dsn());
        m_server->settings.connections[0].mode = QueryMode::Admin;
        m_server->settings.connections[0].environment = Environment::Development;
        m_server->settings.clients[0].scopes.emplace_back(scope::admin);
        m_server->apply();
    }

    void serveThisRowsEngine()
    {
        QFETCH(int, engine);
        TestDatabase *const databases[] = {&m_sqlite, &m_postgreSql, &m_mariaDb};
        serve(*databases[engine]);
    }

    static void addEngines()
    {
        QTest::addColumn<int>("engine");
        QTest::newRow("SQLite") << 0;
        QTest::newRow("PostgreSQL") << 1;
        QTest::newRow("MariaDB") << 2;
    }

    ToolReply send(const std::string &sql, const std::function<void()> &whileAsking = {})
    {
        PendingCall call = m_server->startTool("execute_write_query", {{"query", sql}});
        const auto asked = m_server->approver.next();
        m_preview = asked.preview;
        if (whileAsking)
            whileAsking();
        asked.approve();
        return call.reply();
    }

    // Empty if it committed.
    std::string errorOf(const std::string &sql) { return send(sql).error(); }

    std::string refusalOf(const std::string &sql)
    {
        return m_server->call("execute_write_query", {{"query", sql}}).error();
    }

    // "t table: remark", after "-" for what goes.
    std::string listed() const
    {
        std::vector<std::string> lines;
        for (const Preview::Section &section : m_preview->sections) {
            for (const Preview::Row &row : section.sample) {
                lines.push_back(fmt::format("{}{} {}: {}", row.isDelete() ? "-" : "",
                                            row.before[0].text, row.before[1].text, row.remark));
            }
            if (section.sample.empty())
                lines.push_back(section.headline + section.whyUnavailable);
        }
        return joined(lines, "|");
    }

    std::string count() { return m_database->run("SELECT count(*) FROM t"); }

private slots:
    void changesTheSchema_data() { addEngines(); }
    void changesTheSchema()
    {
        serveThisRowsEngine();
        QCOMPARE(errorOf("ALTER TABLE t ADD COLUMN extra int DEFAULT 7;"), "");
        QCOMPARE(m_preview->nameToType, "");
        QCOMPARE(m_server->query("SELECT max(extra) FROM t").rows(), Json::parse("[[7]]"));
        QCOMPARE(errorOf("CREATE INDEX by_name ON t (name)"), "");
        QCOMPARE(m_preview->headline, "Creates the index by_name on t");
        QCOMPARE(listed(), "t table: ");
        QCOMPARE(errorOf("ALTER TABLE t DROP COLUMN extra"), "");
        QCOMPARE(m_preview->headline, "Alters the table t, and drops the column extra");
        QCOMPARE(m_preview->nameToType, "t");
        QCOMPARE(errorOf(m_database == &m_mariaDb ? "ANALYZE TABLE t" : "ANALYZE t"), "");
        QCOMPARE(errorOf(m_database == &m_mariaDb ? "OPTIMIZE TABLE t" : "VACUUM"), "");
        VERIFY_CONTAINS(listed(), m_database == &m_sqlite ? "main database" : "t table");

        QCOMPARE(send("DROP TABLE t", [this] { QCOMPARE(count(), "3"); }).status(), "committed");
        QCOMPARE(listed(), "-t table: ");
        const Data &facts = m_preview->sections[0].sample[0].before;
        QCOMPARE(facts[2].text, "3");
        VERIFY_CONTAINS(facts[3].text, " kB");
        VERIFY_CONTAINS(m_preview->warnings.at(0), "no preview, no undo");
        QVERIFY(!m_preview->offersAllowance && m_preview->undo == Preview::Undo::Impossible);
        QVERIFY(m_server->query("SELECT * FROM t").isError);
    }

    void failsWholly_data() { addEngines(); }
    void failsWholly()
    {
        serveThisRowsEngine();
        QCOMPARE(send("CREATE UNIQUE INDEX once ON t (name)").status(), "failed");
        QCOMPARE(m_server->write({{"query", "INSERT INTO t VALUES (4, 'b')"}}).status(),
                 "committed");
        VERIFY_CONTAINS(lowered(refusalOf("CREATE TABLE u (a int,, b int)")), "syntax");
        QVERIFY(!refusalOf("CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW BEGIN DELETE FROM t; "
                           "END; DELETE FROM t")
                     .empty());
        QCOMPARE(count(), "4");
    }

    void storesBodiesWithSemicolons_data() { addEngines(); }
    void storesBodiesWithSemicolons()
    {
        serveThisRowsEngine();
        m_database->run("CREATE TABLE child (n int)");
        const std::string body =
            "BEGIN INSERT INTO child VALUES (1); INSERT INTO child VALUES (2); ";
        const std::string trigger = "CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW ";
        if (m_database == &m_postgreSql) {
            QCOMPARE(errorOf("CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$" + body
                             + "RETURN NULL; END $$"),
                     "");
            QCOMPARE(errorOf(trigger + "EXECUTE FUNCTION f()"), "");
        } else {
            QCOMPARE(errorOf(trigger + body + "END;"), "");
        }
        QCOMPARE(m_database->run("INSERT INTO t VALUES (9, 'z'); SELECT sum(n) FROM child"), "3");
    }

    void givesUpBehindALock_data() { addEngines(); }
    void givesUpBehindALock()
    {
        serveThisRowsEngine();
        m_server->settings.connections[0].queryTimeoutSeconds = 3600;
        m_server->apply();
        const auto holder =
            must(openSession(must(parseDsn(m_database->dsn())), {sql::Effect::Write}, {}));
        RowCollector unused;
        must(holder->begin({}, Session::OnRace::Conflict));
        must(holder->write({"UPDATE t SET name = 'c'", {}, sql::Effect::Write, "UPDATE"}, unused,
                           {}));

        const ToolReply reply = send("DROP TABLE t");

        QCOMPARE(reply.status(), "failed");
        VERIFY_CONTAINS(lowered(reply.error()), "lock");
        if (m_database != &m_sqlite)
            VERIFY_CONTAINS(m_preview->warnings.back(), "gives up after waiting 3 s");
        holder->rollback();
        QCOMPARE(count(), "3");
    }

    void needsTheModeAndTheScopeBeforeAndAfterApproval()
    {
        const std::pair<std::function<void(Settings &)>, const char *> lowerings[] = {
            {[](Settings &s) { s.connections[0].mode = QueryMode::ReadWrite; },
             "not in admin mode"},
            {[](Settings &s) { s.clients[0].scopes.pop_back(); }, "mcp:admin"}};
        for (const auto &lowering : lowerings) {
            serve(m_sqlite);
            const ToolReply reply = send("DROP TABLE t", [&] {
                lowering.first(m_server->settings);
                m_server->apply();
            });
            VERIFY_CONTAINS(reply.error(), lowering.second);
            VERIFY_CONTAINS(refusalOf("DROP TABLE t"), lowering.second);
            QCOMPARE(count(), "3");
        }
    }

    void takesOneStatementFromTheBuiltInToolAlone()
    {
        serve(m_sqlite);
        const Json drop{{"query", "DROP TABLE t"}};
        VERIFY_CONTAINS(
            m_server->call("execute_write_query", {{"statements", Json::array({drop, drop})}})
                .error(),
            "one statement a call");
        VERIFY_CONTAINS(m_server->query("DROP TABLE t").error(), "admin mode");

        // As an extension's tool sends it.
        const Caller admin{.name = "(window)", .scopes = {"mcp:read", "mcp:write", "mcp:admin"}};
        std::string outcome;
        m_server->service->writes().submit({.caller = std::make_shared<Caller>(admin)},
                                           {"db", {{"DROP TABLE t"}}},
                                           [&](const WriteOutcome &got) { outcome = got.json; });
        VERIFY_CONTAINS(outcome, "DROP is not allowed here");
        QCOMPARE(m_server->approver.shownCount(), 0U);
    }

    void logsTheIntentAndTheOutcome()
    {
        serve(m_sqlite);
        const Json id = send("DROP TABLE t").json["approval_id"];
        std::vector<std::string> outcomes;
        for (const Json &entry : m_server->stopAndReadAuditLog()) {
            if (member(entry, "approval_id") == id)
                outcomes.emplace_back(stringMember(entry, "outcome"));
        }
        QCOMPARE(joined(outcomes), "asked, previewed, approved, committing, committed");
    }

    void sqliteNamesTheRowsThatADropCascadesTo()
    {
        serve(m_sqlite);
        m_sqlite.run(
            "CREATE TABLE child (p REFERENCES T ON DELETE CASCADE); INSERT INTO child VALUES (1)");
        QCOMPARE(errorOf("DROP TABLE t"), "");
        QCOMPARE(listed(), "-t table: |child table: ON DELETE CASCADE deletes rows");
        QCOMPARE(m_sqlite.run("SELECT count(*) FROM child"), "0");
        QCOMPARE(errorOf("CREATE VIRTUAL TABLE words USING fts5(a)"), "");
        QCOMPARE(errorOf("VACUUM"), "");
        VERIFY_CONTAINS(refusalOf("CREATE VIRTUAL TABLE pages USING dbstat"), "module dbstat");
    }

    void postgreSqlNamesWhatCascadeTakes()
    {
        const char *dependents =
            "CREATE TABLE child (p int REFERENCES t); CREATE VIEW names AS SELECT name FROM t";
        serve(m_postgreSql);
        m_postgreSql.run(dependents);
        QCOMPARE(errorOf("TRUNCATE t CASCADE"), "");
        QCOMPARE(listed(), "-t table: |-child table: Through CASCADE");
        QCOMPARE(errorOf("DROP TABLE t CASCADE"), "");
        QCOMPARE(listed(), "-t table: |-child_p_fkey on public.child table constraint: Through "
                           "CASCADE|-names view: Through CASCADE");

        serve(m_postgreSql);
        m_postgreSql.run(dependents);
        QCOMPARE(errorOf("ALTER TABLE t DROP name CASCADE"), "");
        QCOMPARE(listed(), "t table: |-public.t.name table column: |-names view: Through CASCADE");

        m_postgreSql.run("CREATE SCHEMA old; CREATE TABLE old.log (n int) PARTITION BY LIST (n);"
                         "CREATE TABLE log1 PARTITION OF old.log DEFAULT");
        m_postgreSql.run("DROP TABLE child; CREATE TABLE heir () INHERITS (t)");
        QCOMPARE(errorOf("TRUNCATE ONLY t"), "");
        QCOMPARE(listed(), "-t table: ");
        m_postgreSql.run("DROP TABLE heir");
        QCOMPARE(errorOf("DROP SCHEMA old CASCADE"), "");
        QCOMPARE(
            listed(),
            "-old schema: |-log1 table: Partition or child table|-old.log table: Through CASCADE");
    }

    void postgreSqlSaysWhatAConcurrentStatementLeft()
    {
        serve(m_postgreSql);
        QCOMPARE(errorOf("CREATE INDEX CONCURRENTLY by_name ON t (name)"), "");
        QCOMPARE(send("CREATE INDEX CONCURRENTLY by_name ON t (name)").status(), "failed");
        const ToolReply halfway = send("CREATE UNIQUE INDEX CONCURRENTLY once ON t (name)");
        QCOMPARE(halfway.status(), "unknown");
        VERIFY_CONTAINS(halfway.error(), "the invalid index once");

        QCOMPARE(errorOf("VACUUM t"), "");
        const ToolReply next = m_server->write(
            {{"query", "UPDATE t SET name = current_setting('lock_timeout') RETURNING name"}});
        QVERIFY(next.rows().at(0).at(0) != "3s");
    }

    void postgreSqlCallsAProcedureInOneTransaction()
    {
        serve(m_postgreSql);
        m_postgreSql.run("CREATE PROCEDURE prune(INOUT n int) LANGUAGE plpgsql AS $$ BEGIN DELETE "
                         "FROM t WHERE id = n; IF n = 2 THEN COMMIT; END IF; n = -n; END $$");
        QCOMPARE(m_server->write({{"query", "CALL prune(?)"}, {"params", {1}}}).rows(),
                 Json::parse("[[-1]]"));
        QCOMPARE(send("CALL prune(2)").status(), "failed");
        QCOMPARE(listed(), "public.prune(integer) procedure: ");
        QCOMPARE(count(), "2");
    }

    void mariaDbSaysWhenAPartMayHaveCommitted()
    {
        serve(m_mariaDb);
        QCOMPARE(
            errorOf("CREATE PROCEDURE prune(n int) BEGIN DELETE FROM t WHERE id = n; SELECT n; "
                    "SELECT 0; IF n = 3 THEN COMMIT; END IF; IF n > 1 THEN SIGNAL SQLSTATE "
                    "'45000'; END IF; END"),
            "");
        QCOMPARE(send("CALL prune(1)").rows(), Json::parse("[[1]]"));
        QCOMPARE(send("CALL prune(2)").status(), "failed");
        QCOMPARE(count(), "2");
        QCOMPARE(send("CALL prune(3)").status(), "unknown");
        QCOMPARE(count(), "1");
        QCOMPARE(send("ANALYZE TABLE missing").status(), "failed");
        QCOMPARE(listed(), "Nothing of that name was found");
        QCOMPARE(errorOf("TRUNCATE t"), "");
        QCOMPARE(send("DROP TABLE t, missing").status(), "unknown");

        m_mariaDb.run("CREATE DATABASE old; CREATE TABLE old.log (n int)");
        QCOMPARE(errorOf("DROP DATABASE old"), "");
        QCOMPARE(listed(), "-old database: |-old.log table: In that database");
    }

    void isUnknownWhenTheServerGoesAway()
    {
        serve(m_mariaDb);
        PendingCall call = m_server->startTool("execute_write_query",
                                               {{"query", "CREATE TABLE slow SELECT sleep(20) n"}});
        m_server->approver.next().approve();
        const auto sleeper = [this] {
            return m_mariaDb.run(
                "SELECT ID FROM information_schema.PROCESSLIST WHERE STATE = 'User sleep'");
        };
        QTRY_VERIFY_WITH_TIMEOUT(!sleeper().empty(), 15'000);
        m_mariaDb.run("KILL " + sleeper());
        QCOMPARE(call.reply().status(), "unknown");
    }
};

COUNTERSIGN_TEST(AdminTest)

} // namespace countersign::testing

#include "admin_test.moc"
