#include "mcp/database/engine.h"
#include "tests/mcp/database/engine_contract.h"
#include "tests/support/sqlite_database.h"

#include <QProcess>
#include <sqlite3.h>

namespace countersign::testing {

class SqliteTest : public EngineContract {
    Q_OBJECT

    Engine startEngine() override
    {
        const std::string numbers =
            "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s) ";
        return {.database = std::make_unique<SqliteDatabase>(),
                .caseName = "sqlite",
                .endlessQuery = numbers + "SELECT n FROM s",
                .slowValue = "(" + numbers + "SELECT count(*) FROM s, t)"};
    }

    const QString &path() const { return static_cast<SqliteDatabase &>(database()).path(); }

    // A running statement holds a lock on the file.
    bool isRunningSlowStatement() override
    {
        sqlite3 *probe = nullptr;
        sqlite3_open(qUtf8Printable(path()), &probe);
        const int status =
            sqlite3_exec(probe, "BEGIN EXCLUSIVE; ROLLBACK", nullptr, nullptr, nullptr);
        sqlite3_close(probe);
        return status == SQLITE_BUSY;
    }

    std::string errorOfConnectingTo(const QString &file)
    {
        server().settings.connections.clear();
        server().addConnection("db", "sqlite://" + file.toStdString());
        server().apply();
        const std::string error = server().query("SELECT 1").error();
        return server().call("execute_write_query", {{"query", "DELETE FROM t"}}).error() == error
                   ? error
                   : "reads and writes differ";
    }

private slots:
    void engineRefusesWhatTheLexerWould_data()
    {
        QTest::addColumn<QString>("sql");
        for (const char *sql :
             {"DELETE FROM t", "CREATE TEMP TABLE t(id)", "ATTACH ':memory:' AS o",
              "PRAGMA query_only = 0", "VACUUM INTO 'copy.db'", "BEGIN", "SELECT 1; DELETE FROM t",
              "ANALYZE", "SELECT load_extension('x')", "UPDATE sqlite_master SET sql = ''",
              "SAVEPOINT s"})
            QTest::newRow(sql) << sql;
    }

    void engineRefusesWhatTheLexerWould()
    {
        QFETCH(QString, sql);
        // Also on a session that can write: a transaction's reads run on one.
        for (const sql::Effect purpose : {sql::Effect::Read, sql::Effect::Write}) {
            const auto session = must(openSession(must(parseDsn(database().dsn())), {purpose}, {}));
            QVERIFY(!session->collect(sql.toStdString(), {}, {}));
            QVERIFY(session->isReusable());
        }
        QVERIFY(isUntouched());
        QVERIFY(!QFile::exists("copy.db"));
    }

    void aMistypedPathCreatesNoFile()
    {
        VERIFY_CONTAINS(errorOfConnectingTo(server().folder.filePath("typo.db")),
                        "typo.db does not exist");
        QVERIFY(!QFile::exists(server().folder.filePath("typo.db")));
    }

    void namesAFileThatIsNoDatabase()
    {
        writeFile(server().folder.filePath("notes.txt"), QByteArray(2000, 'x'));
        VERIFY_CONTAINS(errorOfConnectingTo(server().folder.filePath("notes.txt")),
                        "not a database");
        VERIFY_CONTAINS(errorOfConnectingTo(server().folder.path()), "is not a file");
    }

    void refusesOurOwnStoreUnderAnyName()
    {
        const QString link = server().folder.filePath("innocent.db");
        QVERIFY(QFile::link(server().home.auditFile(), link));
        VERIFY_CONTAINS(errorOfConnectingTo(server().home.auditFile()), "Countersign's own store");
        VERIFY_CONTAINS(errorOfConnectingTo(link), "Countersign's own store");
    }

    void followsAFileThatWasReplaced()
    {
        const QString live = server().folder.filePath("live.db");
        QVERIFY(QFile::copy(path(), live));
        server().settings.connections.clear();
        server().addConnection("db", "sqlite://" + live.toStdString());
        server().apply();
        QCOMPARE(server().query("SELECT count(*) FROM t").rows(), Json::parse("[[50]]"));

        database().run("DELETE FROM t WHERE id > 5");
        QVERIFY(QFile::remove(live) && QFile::copy(path(), live));

        QCOMPARE(server().query("SELECT count(*) FROM t").rows(), Json::parse("[[5]]"));
    }

    void enforcesForeignKeys()
    {
        database().run("CREATE TABLE now (id REFERENCES t); CREATE TABLE later (id REFERENCES t "
                       "DEFERRABLE INITIALLY DEFERRED)");
        for (const std::string table : {"now", "later"}) {
            const ToolReply reply =
                server().write({{"query", "INSERT INTO " + table + " VALUES (99)"}});
            QCOMPARE(reply.status(), "failed");
            VERIFY_CONTAINS(reply.error(), "FOREIGN KEY");
            QCOMPARE(database().run(fmt::format("SELECT count(*) FROM {0}; DROP TABLE {0}", table)),
                     "0");
        }
    }

    void keepsNothingOfAWriteThatFailsHalfWay()
    {
        QCOMPARE(server()
                     .write({{"query", "INSERT OR FAIL INTO t VALUES (51, 'n'), (1, 'n')"}})
                     .status(),
                 "failed");
        QVERIFY(isUntouched());
    }

    void doubleQuotesAreNamesOnlyInTheAgentsText()
    {
        database().run(R"(CREATE VIEW old AS SELECT id, "legacy" AS tag FROM t WHERE name = "n3";
                          CREATE TRIGGER mark AFTER DELETE ON t BEGIN UPDATE t SET name = "marked" WHERE id = 1; END)");

        VERIFY_CONTAINS(server().query(R"(SELECT "nope" FROM t)").error(), "no such column: nope");
        VERIFY_CONTAINS(
            server()
                .call("execute_write_query", {{"query", R"(DELETE FROM t WHERE "nmae" <> 'x')"}})
                .error(),
            "no such column: nmae");
        const ToolReply view = server().query(R"(SELECT "id" + 1, "tag" FROM "old")");
        QCOMPARE(view.rows(), Json::parse(R"([[4,"legacy"]])"));
        QCOMPARE(view.json.at("columns"), Json::array({"\"id\" + 1", "tag"}));
        QCOMPARE(server().write({{"query", R"(DELETE FROM "t" WHERE "id" = 2)"}}).status(),
                 "committed");
        QCOMPARE(database().run("SELECT name FROM t WHERE id = 1; DROP VIEW old"), "marked");
    }

    void aQuotedNameOfARenamedColumnIsNoString()
    {
        const Json remove{{"query", R"(DELETE FROM t WHERE "name" <> 'n1')"}};
        QVERIFY(!server().query("SELECT name FROM t").isError);
        PendingCall write = server().startTool("execute_write_query", remove);
        const auto asked = server().approver.next();

        database().run("ALTER TABLE t RENAME name TO title");
        asked.approve();
        server().approver.next().approve();

        VERIFY_CONTAINS(write.reply().error(), "no such column: name");
        VERIFY_CONTAINS(server().query(R"(SELECT "name" FROM t)").error(), "no such column: name");
        database().run("ALTER TABLE t RENAME title TO name");
        VERIFY_CONTAINS(
            server()
                .call("execute_write_query", {{"query", R"(DELETE FROM t WHERE "title" <> 'n1')"}})
                .error(),
            "no such column: title");
        QVERIFY(isUntouched());
    }

    void countsAWriteThroughAViewAndForgetsItsRowid()
    {
        database().run("CREATE VIEW v AS SELECT id FROM t; CREATE TRIGGER tv INSTEAD OF INSERT ON "
                       "v BEGIN INSERT INTO t (id) VALUES (new.id); END");
        QCOMPARE(server().write({{"query", "INSERT INTO v VALUES (77)"}}).json.at("row_count"),
                 Json(1));
        database().run("DROP VIEW v");
        QCOMPARE(server().write({{"query", "INSERT INTO t VALUES (78, 'x')"}}).status(),
                 "committed");
        QCOMPARE(
            server()
                .write({{"query",
                         "UPDATE t SET name = last_insert_rowid() WHERE id = 1 RETURNING name"}})
                .rows(),
            Json::parse(R"([["0"]])"));
    }

    void boundsItsMemory()
    {
        std::string sql = "SELECT 1";
        for (int i = 0; i < 6; ++i)
            sql += fmt::format(", zeroblob({})", 250000000 + i);
        VERIFY_CONTAINS(server().query(sql).error(), "1 GiB");
        VERIFY_CONTAINS(server().query("SELECT zeroblob(300000000)").error(), "256 MiB");
        QVERIFY(!server().query("SELECT 1").isError);
    }

    void explainsAJournalThatWasLeftBehind()
    {
        const QString copy = server().folder.filePath("crashed.db");
        database().run("PRAGMA cache_size = 1; BEGIN; UPDATE t SET name = zeroblob(100000)");
        QVERIFY(QProcess::execute("cp", {path(), copy}) == 0
                && QFile::copy(path() + "-journal", copy + "-journal"));
        database().run("ROLLBACK");
        server().settings.connections.clear();
        server().addConnection("db", "sqlite://" + copy.toStdString());
        server().apply();

        VERIFY_CONTAINS(server().query("SELECT 1 FROM t").error(), "in the middle of a write");
    }

    void readsVirtualTables()
    {
        database().run(
            "CREATE VIRTUAL TABLE words USING fts5(body); INSERT INTO words VALUES ('green tea');"
            "CREATE VIRTUAL TABLE older USING fts4(body); INSERT INTO older VALUES ('black tea');"
            "CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES (7, "
            "1, 2)");

        QCOMPARE(server().query("SELECT body FROM words WHERE words MATCH 'tea'").rows(),
                 Json::parse(R"([["green tea"]])"));
        QCOMPARE(server().query("SELECT body FROM older WHERE older MATCH 'tea'").rows(),
                 Json::parse(R"([["black tea"]])"));
        QCOMPARE(server().query("SELECT id FROM boxes WHERE low > 0").rows(), Json::parse("[[7]]"));
        QCOMPARE(server().write({{"query", "INSERT INTO words VALUES ('coffee')"}}).status(),
                 "committed");
    }

    void returnsRowsFromAWriteAndStillFinishesIt()
    {
        setLimit(&ConnectionSettings::maxRows, 2);

        const ToolReply reply = server().write({{"query", "DELETE FROM t RETURNING id"}});

        QCOMPARE(reply.rows().size(), size_t(2));
        QCOMPARE(reply.json.at("row_count"), Json(50));
        QCOMPARE(reply.json.at("truncated"), Json(true));
        QCOMPARE(database().run("SELECT count(*) FROM t"), "0");
    }

    void waitsForALockOnlySoLong()
    {
        setLimit(&ConnectionSettings::queryTimeoutSeconds, 1);
        database().run("BEGIN IMMEDIATE");
        const ToolReply reply = server().write({{"query", "DELETE FROM t"}});
        database().run("ROLLBACK");

        VERIFY_CONTAINS(reply.error(), "locked by another program");
        QVERIFY(isUntouched());
    }

    void reportsAnErrorOnALaterRowAndItsPosition()
    {
        VERIFY_CONTAINS(server().query("SELECT json(iif(id = 2, '{', '1')) FROM t").error(),
                        "malformed JSON");
        VERIFY_CONTAINS(server().query("SELECT 'é', nope FROM t").error(), "at character 13");
    }

    void describesWhatOnlyTheDdlTells()
    {
        database().run(
            R"(CREATE TABLE "a.b" (id INTEGER PRIMARY KEY, n INT CHECK (n > 0), twice INT AS (n * 2),
                                             owner REFERENCES t, CONSTRAINT "not 7" CHECK (n <> 7));
                          CREATE INDEX odd ON "a.b" (abs(n), id) WHERE n % 2;
                          CREATE TRIGGER noop AFTER INSERT ON "a.b" BEGIN SELECT 1; END;
                          CREATE TABLE "o'k" (x); INSERT INTO "o'k" VALUES (1), (2))");

        const Json table = server().call("describe_table", {{"table_name", "a.b"}}).json;

        QCOMPARE(table.at("columns").at(2).at("generated"), Json("n * 2"));
        QCOMPARE(table.at("checks"),
                 Json::parse(R"([{"definition":"n > 0"},{"name":"not 7","definition":"n <> 7"}])"));
        QCOMPARE(
            table.at("indexes"),
            Json::parse(
                R"j([{"name":"odd","columns":["abs(n)","id"],"unique":false,"where":"n % 2"}])j"));
        QCOMPARE(table.at("foreign_keys").at(0).at("references_columns"), Json({"id"}));
        QCOMPARE(table.at("triggers").at(0).at("name"), Json("noop"));
        QCOMPARE(server().call("describe_table", {{"table_name", "o'k"}}).json.at("row_estimate"),
                 Json(2));
    }
};

COUNTERSIGN_TEST(SqliteTest)

} // namespace countersign::testing

#include "sqlite_test.moc"
