#include "mcp/base/text.h"
#include "mcp/database/engine.h"
#include "mcp/sql/postgresql_names.h"
#include "tests/mcp/database/postgresql_contract.h"
#include "tests/support/faulty_proxy.h"

#include <QRegularExpression>

namespace countersign::testing {

class PostgreSqlTest : public PostgreSqlContract {
    Q_OBJECT

    Json describe(const std::string &table) const
    {
        return server().call("describe_table", {{"table_name", table}}).json;
    }

private slots:
    void everyVolatileFunctionIsRefusedOrReviewed()
    {
        QStringList harmless;
        for (const QByteArray &line :
             readFile(testFile("data/postgresql_harmless.txt")).split('\n')) {
            if (!line.startsWith('#'))
                harmless << QString(line).split(' ', Qt::SkipEmptyParts);
        }
        const QRegularExpression reviewed(QRegularExpression::anchoredPattern(harmless.join('|')));
        database().run("CREATE DATABASE everything");
        const auto drop =
            qScopeGuard([this] { database().run("DROP DATABASE everything (FORCE)"); });
        const QString functions = runCommand(
            PostgreSqlServer::programPath("psql"),
            {"-XAtq", "-h", postgres().socketFolder(), "-p", QString::number(postgres().port()),
             "-U", "postgres", "everything", "-c",
             "CREATE EXTENSION dblink; CREATE EXTENSION pg_prewarm;"
             "CREATE EXTENSION pg_stat_statements; CREATE EXTENSION pg_surgery;"
             "CREATE EXTENSION pg_trgm; CREATE EXTENSION postgres_fdw;"
             "SELECT DISTINCT proname FROM pg_proc WHERE provolatile = 'v' "
             "AND prorettype <> 'trigger'::regtype AND 'internal'::regtype <> ALL (proargtypes)"});

        const QStringList names = functions.split('\n', Qt::SkipEmptyParts);
        QVERIFY(names.size() > 150);
        QStringList undecided;
        for (const QString &name : names) {
            if (sql::whyPostgreSqlFunctionIsRefused(name.toStdString()).has_value()
                    + sql::isPostgreSqlCredentialCatalog(name.toStdString())
                    + reviewed.match(name).hasMatch()
                != 1)
                undecided << name;
        }
        QCOMPARE(undecided.join(' '), "");
    }

    void refusesInWritesToo_data()
    {
        QTest::addColumn<QString>("sql");
        QTest::addColumn<QString>("cause");
        const auto add = [](const char *sql, const char *cause) {
            QTest::newRow(sql) << sql << cause;
        };
        add("UPDATE t SET name = pg_read_file('PG_VERSION')", "pg_read_file");
        add("DELETE FROM t RETURNING (id).pg_cancel_backend", "pg_cancel_backend");
        add("INSERT INTO t SELECT 99, rolpassword FROM pg_authid", "pg_authid");
        add("UPDATE ONLY (pg_settings) SET setting = 'off' WHERE name = 'jit'", "system catalogue");
        add("WITH d AS (DELETE FROM postgres.pg_catalog.pg_proc) SELECT 1", "system catalogue");
        add("WITH d AS (DELETE FROM t RETURNING id) SELECT * INTO u FROM d", "SELECT INTO");
        add("DELETE FROM t WHERE id = $1", "plain ?");
    }

    void refusesInWritesToo()
    {
        QFETCH(QString, sql);
        QFETCH(QString, cause);
        VERIFY_CONTAINS(
            server().call("execute_write_query", {{"query", sql.toStdString()}}).error(),
            cause.toStdString());
        QCOMPARE(server().approver.shownCount(), size_t(0));
    }

    void explainsALockingQueryWithoutRunningIt()
    {
        QCOMPARE(server().query("EXPLAIN SELECT * FROM t FOR UPDATE").error(), "");
        VERIFY_CONTAINS(server().query("EXPLAIN ANALYZE SELECT * FROM t FOR UPDATE").error(),
                        "may not lock");
    }

    void commitsItsOwnKindsOfWrite()
    {
        for (const char *sql :
             {"INSERT INTO t VALUES (1, 'x') ON CONFLICT (id) DO UPDATE SET name = excluded.name",
              "MERGE INTO t USING (SELECT 2 AS n) a ON id = n WHEN MATCHED THEN DELETE",
              "DELETE FROM t WHERE id IN (SELECT id FROM t LIMIT 1 FOR UPDATE SKIP LOCKED)"})
            QCOMPARE(server().write({{"query", sql}}).json.at("row_count"), Json(1));
    }

    void neverReportsAnAbortedTransactionAsCommitted()
    {
        const auto session = must(openSession(must(parseDsn(dsn())), {sql::Effect::Write}, {}));
        RowCollector ignored;
        must(session->begin({}, Session::OnRace::Conflict));
        QCOMPARE(must(session->collect("SHOW transaction_isolation", {}, {})).at(0).text(0),
                 "repeatable read");
        must(session->write({"DELETE FROM t WHERE id = 1"}, ignored, {}));
        QVERIFY(!session->write({"INSERT INTO t VALUES (2)"}, ignored, {}));

        VERIFY_CONTAINS(problemOf(session->commit({})), "rolled the transaction back");

        QVERIFY(isUntouched());
        QVERIFY(session->isReusable());
    }

    void sendsAWholeReadBeforeAnyAnswer()
    {
        FaultyProxy proxy(postgres().port());
        const auto session = must(openSession(must(parseDsn(dsnWithPort(proxy.port()))), {}, {}));
        proxy.holdAnswersUntil("ROLLBACK");

        QCOMPARE(problemOf(session->collect("TABLE t", {}, {.rowsWanted = 1001})), "");
    }

    void givesUpOnAServerThatFallsSilent()
    {
        FaultyProxy proxy(postgres().port());
        const auto session = must(openSession(must(parseDsn(dsnWithPort(proxy.port()))), {}, {}));
        proxy.holdAnswersUntil("never sent");

        VERIFY_CONTAINS(
            problemOf(session->collect("TABLE t", {}, {.timeout = std::chrono::seconds(1)})),
            "time limit");

        QVERIFY(!session->isReusable());
    }

    void namesTypesThatAreNewerThanTheConnection()
    {
        QCOMPARE(server().query("SELECT 1::int8, 1.0, ARRAY['a']").json.at("column_types"),
                 Json({"int8", "numeric", "text[]"}));
        QCOMPARE(server().write({{"query", "DELETE FROM t WHERE id = 2"}}).error(), "");
        database().run("CREATE TYPE s.mood AS ENUM ('sad')");

        const ToolReply read = server().query("SELECT 'sad'::s.mood, t FROM t WHERE id = 1");
        const ToolReply written =
            server().write({{"query", "DELETE FROM t WHERE id = 1 RETURNING 'sad'::s.mood, t"}});

        for (const ToolReply &reply : {read, written}) {
            QCOMPARE(reply.json.at("column_types"), Json::array({"mood", "t"}));
            QCOMPARE(reply.rows().at(0), Json::array({"sad", "(1,n1)"}));
        }
    }

    void countsErrorPositionsInTheCallersText()
    {
        VERIFY_CONTAINS(server().query("SELECT 'é', nope FROM t").error(), "at character 13)");
        VERIFY_CONTAINS(server().query("SELECT 'é', nope FROM t LIMIT 1").error(),
                        "at character 13)");
    }

    void explainsParametersThatCannotWork()
    {
        VERIFY_CONTAINS(server().query("SELECT ?", {std::string("a\0b", 3)}).error(), "NUL");
        VERIFY_CONTAINS(server().query("SELECT ? IS NULL", {"a"}).error(), "?::text");
    }

    void noticesAFunctionThatRoundsValues()
    {
        database().run("CREATE FUNCTION s.blur() RETURNS float8 LANGUAGE sql "
                       "AS 'SET extra_float_digits = -10; SELECT pi()'");
        VERIFY_CONTAINS(server().query("SELECT s.blur()").error(), "extra_float_digits");
        setLimit(&ConnectionSettings::maxRows, 3);
        VERIFY_CONTAINS(server().query("SELECT s.blur() FROM t").error(), "extra_float_digits");
        QCOMPARE(server().query("SELECT pi()").rows().dump(), "[[3.141592653589793]]");
    }

    void givesTheServerATimeLimitOfItsOwn()
    {
        QCOMPARE(server().query("SHOW statement_timeout").rows().dump(), R"([["31s"]])");
        const TestServer stricter(dsn() + "?options=-c%20statement_timeout%3D5s");
        QCOMPARE(stricter.query("SHOW statement_timeout").rows().dump(), R"([["5s"]])");
    }

    void keepsParallelPlansForSummaries()
    {
        database().run("CREATE FUNCTION s.text_sent() RETURNS text LANGUAGE sql "
                       "AS 'SELECT current_query()'");
        for (const char *sql : {"SELECT max(s.text_sent()) FROM t", "SELECT s.text_sent() LIMIT 5"})
            QCOMPARE(server().query(sql).rows().at(0).at(0), Json(sql));
        VERIFY_CONTAINS(server().query("SELECT\ns.text_sent() LIMIT 5000").text,
                        "-- SELECT s.text_sent()");
    }

    void capsEveryShapeOfQuery_data()
    {
        QTest::addColumn<QString>("sql");
        for (const char *sql :
             {"SELECT id FROM t -- no line end", "SELECT id FROM t /* a */ ; -- b",
              "SELECT id FROM t OFFSET 0", "SELECT id FROM t LIMIT ALL",
              "SELECT id FROM t FETCH FIRST 40 ROWS ONLY", "(SELECT id FROM t LIMIT 40)",
              "WITH a AS (SELECT id FROM t) (TABLE a LIMIT 40)",
              "WITH a AS (SELECT id FROM t) TABLE a",
              "(SELECT id FROM t LIMIT 2) UNION ALL SELECT 3 FROM t",
              "SELECT id FROM t FOR READ ONLY", "VALUES (1), (2), (3), (4)"})
            QTest::newRow(sql) << sql;
    }

    void capsEveryShapeOfQuery()
    {
        QFETCH(QString, sql);
        setLimit(&ConnectionSettings::maxRows, 3);

        const ToolReply reply = server().query(sql.toStdString());

        QCOMPARE(reply.rows().dump(), "[[1],[2],[3]]");
        QCOMPARE(reply.json.at("truncated"), Json(true));
    }

    void blamesAQueryThatBreaksOffOnItsEnd()
    {
        VERIFY_CONTAINS(server().query("SELECT id FROM t WHERE").error(), "at end of input");
    }

    void leavesNothingBehindAPooler()
    {
        const QTemporaryDir folder;
        const int port = freePort();
        writeFile(
            folder.filePath("pooler.ini"),
            QByteArray::fromStdString(fmt::format(
                "[databases]\npostgres = host={} port={} user=postgres\n[pgbouncer]\n"
                "listen_addr = 127.0.0.1\nlisten_port = {}\nunix_socket_dir =\nauth_type = any\n"
                "pool_mode = transaction\ndefault_pool_size = 1\n",
                postgres().socketFolder().toStdString(), postgres().port(), port)));
        giveToServerUser(folder.path());
        ServerProcess pooler("/usr/sbin/pgbouncer", {folder.filePath("pooler.ini")},
                             folder.filePath("log"));
        pooler.waitUntilListening(port);
        const TestServer pooled(dsnWithPort(port));
        const auto asStranger = [&](const char *sql) {
            return runCommand(PostgreSqlServer::programPath("psql"),
                              {"-XAtc", sql, qt(dsnWithPort(port))})
                .trimmed();
        };

        QCOMPARE(pooled.query("SHOW statement_timeout").rows().dump(), R"([["31s"]])");

        QCOMPARE(asStranger("SELECT current_setting('statement_timeout'), count(*) FROM "
                            "pg_prepared_statements"),
                 "0|0");
        QCOMPARE(asStranger("SET extra_float_digits = -10"), "SET");
        QCOMPARE(pooled.query("SELECT pi()").rows().dump(), "[[3.141592653589793]]");
    }

    void cleansUpAfterAReadThatFails()
    {
        database().run("CREATE FUNCTION s.botch() RETURNS int LANGUAGE plpgsql AS $$ BEGIN "
                       "PERFORM pg_advisory_lock(7); EXECUTE 'PREPARE leftover AS SELECT 1'; "
                       "RETURN 1 / 0; END $$");
        setLimit(&ConnectionSettings::maxConnections, 1);
        const Json backend = server().query("SELECT pg_backend_pid()").rows();

        for (int round = 0; round < 2; ++round) {
            VERIFY_CONTAINS(server().query("SELECT s.botch()").error(), "division by zero");
            QCOMPARE(database().run("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"),
                     "0");
        }
        QCOMPARE(server().query("SELECT pg_backend_pid()").rows(), backend);
    }

    void describesEveryPartOfATable()
    {
        database().run(readFile(testFile("data/postgresql_table.sql")).toStdString());

        QCOMPARE(describe("s.a"),
                 Json::parse(readFile(testFile("data/postgresql_table.json")).toStdString()));
    }

    void describesViewsAndPartitions()
    {
        database().run("CREATE TABLE s.p (id int PRIMARY KEY) PARTITION BY RANGE (id);"
                       "CREATE TABLE s.p1 PARTITION OF s.p FOR VALUES FROM (0) TO (9);"
                       "CREATE TABLE s.r (id int REFERENCES s.p);"
                       "CREATE MATERIALIZED VIEW s.m AS SELECT id FROM s.p;"
                       "INSERT INTO s.p VALUES (1), (2), (3); ANALYZE s.p1");

        const Json expected{{"s", "m", "materialized view", nullptr, nullptr},
                            {"s", "p", "partitioned table", 3, nullptr},
                            {"s", "p1", "partition", 3, nullptr},
                            {"s", "r", "table", nullptr, nullptr}};
        QCOMPARE(server().call("list_tables", {{"pattern", "s.*"}}).rows(), expected);
        QCOMPARE(describe("p").at("definition"), Json("PARTITION BY RANGE (id)"));
        QCOMPARE(describe("p1").at("definition"),
                 Json("PARTITION OF s.p FOR VALUES FROM (0) TO (9)"));
        VERIFY_CONTAINS(stringMember(describe("m"), "definition"), "FROM s.p");
        QCOMPARE(describe("r").at("foreign_keys").size(), size_t(1));
        QCOMPARE(server().call("list_functions").rows(),
                 Json::parse(R"([["public", "wipe", "function", null, "integer", null]])"));
    }

    void reportsTheAccountsRights()
    {
        database().run("CREATE ROLE reader LOGIN PASSWORD 'x' IN ROLE pg_read_all_data");
        const auto factsFor = [](const std::string &dsn) {
            return must(must(openSession(must(parseDsn(dsn)), {}, {}))->catalog({})->serverFacts());
        };

        const ServerFacts owner = factsFor(dsn());
        const ServerFacts reader =
            factsFor(replaced(dsnWithPassword("x"), "//postgres", "//reader"));

        QVERIFY(owner.version.starts_with("PostgreSQL 1"));
        QVERIFY(owner.isSuperuser && owner.hasFileAccess && owner.canWrite == true);
        QCOMPARE(reader.account, "reader");
        QVERIFY(!reader.isSuperuser && !reader.hasFileAccess && reader.canWrite == false);
    }
};

COUNTERSIGN_TEST(PostgreSqlTest)

} // namespace countersign::testing

#include "postgresql_test.moc"
