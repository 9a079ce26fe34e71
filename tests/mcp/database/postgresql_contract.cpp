#include "tests/mcp/database/postgresql_contract.h"

#include "mcp/base/text.h"
#include "mcp/database/engine.h"
#include "tests/support/faulty_proxy.h"

namespace countersign::testing {

EngineContract::Engine PostgreSqlContract::startEngine()
{
    return {.database = std::make_unique<PostgreSqlServer>(),
            .caseName = "postgresql",
            .setUpScript = "DROP SCHEMA IF EXISTS s CASCADE; CREATE SCHEMA s; "
                           "CREATE OR REPLACE FUNCTION wipe() RETURNS int LANGUAGE sql "
                           "AS 'DELETE FROM t; SELECT 1'",
            .endlessQuery = "/* for ever */ WITH RECURSIVE s(n) AS "
                            "(SELECT 1 UNION ALL SELECT n + 1 FROM s) SELECT n FROM s",
            .slowValue = "(SELECT 1 FROM pg_sleep(90))"};
}

bool PostgreSqlContract::isRunningSlowStatement()
{
    return database().run("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
           != "0";
}

PostgreSqlServer &PostgreSqlContract::postgres() const
{
    return static_cast<PostgreSqlServer &>(database());
}

std::string PostgreSqlContract::dsnWithPort(int port) const
{
    return replaced(dsn(), std::to_string(postgres().port()), std::to_string(port));
}

std::string PostgreSqlContract::dsnWithPassword(const std::string &password) const
{
    return replaced(dsn(), PostgreSqlServer::password, password);
}

void PostgreSqlContract::returnsWithoutWaitingForRowsPastTheCap_data()
{
    QTest::addColumn<QString>("sql");
    QTest::newRow("max_rows") << "SELECT g, pg_sleep(CASE WHEN g > 1001 THEN 90 ELSE 0 END) "
                                 "FROM generate_series(1, 2000) g";
    QTest::newRow("max_result_bytes")
        << "SELECT repeat('x', 20000), pg_sleep(CASE WHEN g > 20 THEN 90 ELSE 0 END) "
           "FROM generate_series(1, 2000) g";
    QTest::newRow("an error past the cap")
        << "SELECT 1 / (1500 - g) FROM generate_series(1, 2000) g";
}

void PostgreSqlContract::returnsWithoutWaitingForRowsPastTheCap()
{
    QFETCH(QString, sql);
    setLimit(&ConnectionSettings::queryTimeoutSeconds, 10);

    const ToolReply reply = server().query(sql.toStdString());

    QCOMPARE(reply.error(), "");
    QCOMPARE(reply.json.at("truncated"), Json(true));
    QTRY_VERIFY(!isRunningSlowStatement());
    QCOMPARE(server().query("SELECT 1").rows(), Json::parse("[[1]]"));
}

void PostgreSqlContract::reportsAnErrorAfterSomeRows()
{
    VERIFY_CONTAINS(server().query("SELECT 1 / (40 - id) FROM t").error(), "division by zero");
}

void PostgreSqlContract::reportsCodeDetailAndHint()
{
    const std::string unknown = server().query("SELECT nam FROM t").error();
    VERIFY_CONTAINS(unknown, "SQLSTATE 42703");
    VERIFY_CONTAINS(unknown, "Perhaps you meant");

    const std::string duplicate = server().write({{"query", "INSERT INTO t VALUES (1)"}}).error();
    VERIFY_CONTAINS(duplicate, "SQLSTATE 23505");
    VERIFY_CONTAINS(duplicate, "Key (id)=(1) already exists");
}

void PostgreSqlContract::overridesTheDatabasesDefaults()
{
    for (const char *setting :
         {"standard_conforming_strings = off", "client_encoding = 'SJIS'", "bytea_output = escape",
          "extra_float_digits = -5", "DateStyle = 'German'"})
        database().run(fmt::format("ALTER DATABASE postgres SET {}", setting));
    const auto reset = qScopeGuard([this] { database().run("ALTER DATABASE postgres RESET ALL"); });

    const ToolReply reply =
        server().query(R"(SELECT 'a\\b', 'é😀', CAST(decode('00ff', 'hex') AS text),
                                 CAST(0.1 AS float8) + 0.2, date '2024-03-10')");

    QCOMPARE(reply.error(), "");
    QCOMPARE(reply.rows(),
             Json::parse(R"([["a\\\\b", "é😀", "\\x00ff", 0.30000000000000004, "2024-03-10"]])"));
    QCOMPARE(server().write({{"query", R"(UPDATE t SET name = 'a\nb' WHERE id = 1)"}}).status(),
             "committed");
    QCOMPARE(database().run("SELECT name FROM t WHERE id = 1"), R"(a\nb)");
}

void PostgreSqlContract::leavesNoStateBehind()
{
    database().run("CREATE FUNCTION s.litter() RETURNS int LANGUAGE plpgsql AS $$ BEGIN "
                   "PERFORM pg_advisory_lock(7); SET search_path = s; "
                   "EXECUTE 'PREPARE leftover AS SELECT 1'; RETURN 1; END $$");
    setLimit(&ConnectionSettings::maxConnections, 1);
    const auto leftovers = [this] {
        return database().run(
            "SELECT (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory') + count(*) "
            "FROM pg_stat_activity WHERE state LIKE 'idle in transaction%'");
    };

    // A second round would miss t, or find the prepared statement.
    for (int round = 0; round < 2; ++round) {
        QCOMPARE(server().query("SELECT s.litter() FROM t WHERE id = 1").error(), "");
        QCOMPARE(leftovers(), "0");
    }
    for (int round = 0; round < 2; ++round) {
        QCOMPARE(
            server().write({{"query", "DELETE FROM t WHERE id = (SELECT s.litter())"}}).error(),
            "");
        QTRY_COMPARE(leftovers(), "0");
    }
}

void PostgreSqlContract::readsCannotWriteInsideATransaction()
{
    const auto session = must(openSession(must(parseDsn(dsn())), {sql::Effect::Write}, {}));
    RowCollector ignored;
    const auto remove = [&](int id) {
        const std::string text = fmt::format("DELETE FROM t WHERE id = {}", id);
        return must(session->write({text, {}, sql::Effect::Write, "DELETE"}, ignored, {}));
    };
    must(session->begin({}, Session::OnRace::Conflict));
    QCOMPARE(remove(1), 1);

    VERIFY_CONTAINS(problemOf(session->collect("SELECT wipe()", {}, {})), "read-only");

    QCOMPARE(must(session->collect("SELECT count(*) FROM t", {}, {})).at(0).text(0), "49");
    QCOMPARE(remove(2), 1);
    QVERIFY(!session->isReusable());
    must(session->commit({}));
    QCOMPARE(database().run("SELECT count(*) FROM t"), "48");
}

void PostgreSqlContract::checkingAWriteRunsNothing()
{
    database().run("CREATE TABLE s.u (id serial, n int)");

    PendingCall write = server().startTool(
        "execute_write_query", {{"query", "INSERT INTO s.u (n) VALUES (nextval('s.u_id_seq'))"}});
    const ScriptedApprover::Asked asked = server().approver.next();

    QCOMPARE(database().run("SELECT is_called FROM s.u_id_seq"), "f");
    QCOMPARE(database().run("SELECT count(*) FROM pg_locks WHERE relation = 's.u'::regclass"), "0");
    asked.approve();
    QCOMPARE(write.reply().status(), "committed");
}

void PostgreSqlContract::returnsWrittenRows()
{
    setLimit(&ConnectionSettings::maxRows, 1);

    const ToolReply reply = server().write(
        {{"query", "DELETE FROM t WHERE id > ? RETURNING id, timestamptz '2024-01-01 10:00+02'"},
         {"params", {10}}});

    QCOMPARE(reply.error(), "");
    QCOMPARE(reply.rows(), Json::parse(R"([[11, "2024-01-01 08:00:00+00"]])"));
    QCOMPARE(reply.json.at("row_count"), Json(40));
    QCOMPARE(database().run("SELECT count(*) FROM t"), "10");
}

void PostgreSqlContract::readsAfterARestart()
{
    QCOMPARE(server().query("SELECT 1").error(), "");
    postgres().start();
    QCOMPARE(server().query("SELECT 1").error(), "");

    PendingCall slow = server().startTool("execute_query", {{"query", "SELECT pg_sleep(90)"}});
    QVERIFY(QTest::qWaitFor([this] { return isRunningSlowStatement(); }));
    postgres().stop();
    const bool hasFailed = slow.reply().isError;
    const std::string whileDown = server().query("SELECT 1").error();
    postgres().start();

    QVERIFY(hasFailed);
    VERIFY_CONTAINS(whileDown, "Cannot connect");
    QCOMPARE(server().query("SELECT 1").error(), "");
}

void PostgreSqlContract::reportsALostCommitAsUnknown()
{
    const FaultyProxy proxy(postgres().port(), QByteArray("COMMIT\0", 7));
    TestServer throughProxy(dsnWithPort(proxy.port()));

    QCOMPARE(throughProxy.write({{"query", "DELETE FROM t WHERE id = 1"}}).status(), "unknown");

    QCOMPARE(database().run("SELECT count(*) FROM t"), "49");
    QCOMPARE(throughProxy.query("SELECT count(*) FROM t").rows(), Json::parse("[[49]]"));
}

void PostgreSqlContract::reportsARefusedCommitAsFailed()
{
    database().run("CREATE TABLE s.u (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)");

    const ToolReply reply = server().write({{"query", "INSERT INTO s.u VALUES (1), (1)"}});

    QCOMPARE(reply.status(), "failed");
    VERIFY_CONTAINS(reply.error(), "23505");
    QCOMPARE(database().run("SELECT count(*) FROM s.u"), "0");
}

void PostgreSqlContract::hidesViewsThatShowACredential()
{
    const char *queries[] = {"SELECT upper(setting) FROM pg_settings",
                             "SELECT current_setting('primary_' || 'conninfo')",
                             "SELECT current_setting('restore_command')",
                             "SELECT histogram_bounds FROM pg_catalog.pg_stats",
                             "SELECT * FROM information_schema.foreign_server_options"};
    for (const char *query : queries)
        QCOMPARE(server().query(query).error(), "");

    database().run("CREATE ROLE other PASSWORD 'x'; ANALYZE pg_authid; "
                   "CREATE FOREIGN DATA WRAPPER w; "
                   "CREATE SERVER far FOREIGN DATA WRAPPER w OPTIONS (password 'x')");
    database().run("ALTER SYSTEM SET primary_conninfo = 'password=x'");
    postgres().start();
    const auto reset = qScopeGuard([this] {
        database().run("DROP ROLE other; DROP FOREIGN DATA WRAPPER w CASCADE; ANALYZE pg_authid");
        database().run("ALTER SYSTEM RESET ALL");
        postgres().start();
    });

    for (const char *query : queries)
        VERIFY_CONTAINS(server().query(query).error(), "credentials");
    QCOMPARE(server().query("SELECT current_setting('TimeZone')").rows().dump(), R"([["UTC"]])");
}

void PostgreSqlContract::keepsThePasswordOutOfRepliesAndTheLog()
{
    server().addConnection("wrong", dsnWithPassword(std::string(PostgreSqlServer::password) + "x"));
    server().addConnection("closed", dsnWithPort(freePort()));
    server().apply();

    std::string seen;
    for (const char *connection : {"db", "wrong", "closed"})
        seen += server()
                    .call("execute_query", {{"connection", connection}, {"query", "SELECT 1"}})
                    .text;
    seen += server().call("list_connections").text;
    seen += Json(server().stopAndReadAuditLog()).dump();

    VERIFY_CONTAINS(seen, "[[1]]");
    VERIFY_CONTAINS(seen, "password authentication failed");
    VERIFY_CONTAINS(seen, "Connection refused");
    QVERIFY2(seen.find(PostgreSqlServer::password) == std::string::npos, seen.c_str());
}

void PostgreSqlContract::describesAwkwardNames()
{
    const std::string names[] = {"o'k", "a.b", "Invoices", "x_y", "xzy", "100%", "b\\s", "é😀"};
    for (const std::string &name : names)
        database().run(fmt::format(R"(CREATE TABLE s."{0}" ("of {0}" int PRIMARY KEY))", name));

    for (const std::string &name : names) {
        const ToolReply reply = server().call("describe_table", {{"table_name", name}});
        QCOMPARE(reply.error(), "");
        QCOMPARE(reply.json.at("schema"), Json("s"));
        QCOMPARE(reply.json.at("columns").size(), size_t(1));
        QCOMPARE(reply.json.at("primary_key"), Json({"of " + name}));
    }
}

} // namespace countersign::testing
