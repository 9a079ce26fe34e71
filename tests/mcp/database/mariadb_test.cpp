#include "mcp/base/text.h"
#include "mcp/database/engine.h"
#include "tests/mcp/database/engine_contract.h"
#include "tests/support/mariadb_server.h"

namespace countersign::testing {

class MariaDbTest : public EngineContract {
    Q_OBJECT

    Engine startEngine() override
    {
        return {.database = std::make_unique<MariaDbServer>(),
                .caseName = "mariadb",
                .setUpScript =
                    "SET GLOBAL sql_mode = DEFAULT, init_connect = '', autocommit = 1;"
                    "DROP TABLE IF EXISTS other; CREATE OR REPLACE FUNCTION wipe() RETURNS int "
                    "BEGIN DELETE FROM t; RETURN 1; END",
                .endlessQuery = "SELECT seq FROM seq_1_to_1000000000000 LIMIT 1000000000000",
                .slowValue = "(SELECT count(*) FROM seq_1_to_1000000000000 WHERE seq % 2)"};
    }

    bool isRunningSlowStatement() override
    {
        return database().run("SELECT count(*) FROM information_schema.PROCESSLIST WHERE "
                              "INFO REGEXP 'seq[_]1_to'")
               != "0";
    }

    std::unique_ptr<Session> open(sql::Effect purpose) const
    {
        return must(openSession(must(parseDsn(database().dsn())), {purpose}, {}));
    }

    std::string rowsOf(const std::string &text, const Json &params = {}) const
    {
        const ToolReply reply = server().query(text, params);
        return reply.isError ? reply.text : reply.rows().dump();
    }

    ToolReply writeAll(std::initializer_list<const char *> texts) const
    {
        Json statements = Json::array();
        for (const char *text : texts)
            statements.push_back({{"query", text}});
        return server().write({{"statements", statements}});
    }

private slots:
    void aFractionalParameterKeepsDecimalsExact()
    {
        QCOMPARE(server()
                     .call("execute_query", {{"query", "SELECT 12345678901234567.01 + ?, ? > 1"},
                                             {"params", {0.1, 1e300}}})
                     .rows(),
                 Json::parse(R"([["12345678901234567.11",1]])"));
    }

    void hidesThePasswordOfARemoteTable()
    {
        database().run("CREATE TABLE far (a int) CONNECTION='mysql://ann:p@ss@db/shop/t'");
        VERIFY_CONTAINS(server().query("SHOW CREATE TABLE far").text, "ann:<hidden>@db/shop/t");
        database().run("DROP TABLE far");
    }

    void givesExactValues_data()
    {
        QTest::addColumn<QByteArray>("type");
        QTest::addColumn<QByteArray>("literal");
        QTest::addColumn<QByteArray>("json");
        const auto add = [](const char *type, const char *literal, const char *json) {
            QTest::addRow("%s %s", type, literal)
                << QByteArray(type) << QByteArray(literal) << QByteArray(json);
        };
        add("float", "16777216", "16777216");
        add("float", "1.2345678", "1.2345678");
        add("float(7,2)", "19.9", "19.9");
        add("double", "0.1e0 + 0.2e0", "0.30000000000000004");
        add("double", "-1.7976931348623157e308", "-1.7976931348623157e308");
        add("decimal(40,10)", "123456789012345678901234567890.1",
            "'123456789012345678901234567890.1000000000'");
        add("bigint unsigned", "18446744073709551615", "'18446744073709551615'");
        add("bigint", "-9223372036854775808", "'-9223372036854775808'");
        add("tinyint(1)", "-2", "-2");
        add("mediumint unsigned", "16777215", "16777215");
        add("int(5) zerofill", "42", "'00042'");
        add("year", "2024", "2024");
        add("bit(8)", "255", "'\\\\xff'");
        add("date", "'0000-00-00'", "'0000-00-00'");
        add("datetime(3)", "'0000-00-00'", "'0000-00-00 00:00:00.000'");
        add("datetime(6)", "'2024-12-31 23:59:59.999999'", "'2024-12-31 23:59:59.999999'");
        add("timestamp(2)", "'2024-03-10 02:30:00.05'", "'2024-03-10 02:30:00.05'");
        add("time(1)", "'-838:59:58.5'", "'-838:59:58.5'");
        add("time", "'-00:00:01'", "'-00:00:01'");
        add("json", "'[1.10,  2]'", "'[1.10,  2]'");
        add("varchar(9) collate utf8mb4_bin", "'é😀 '", "'é😀 '");
        add("varchar(9) charset latin1", "'é'", "'é'");
        add("text", "'a\\0b'", "'a\\u0000b'");
        add("varbinary(9)", "'ab'", "'\\\\x6162'");
        add("enum('1','b')", "'1'", "'1'");
        add("inet6", "'::1'", "'::1'");
    }

    void givesExactValues()
    {
        QFETCH(QByteArray, type);
        QFETCH(QByteArray, literal);
        QFETCH(QByteArray, json);
        database().run(
            ("CREATE TABLE other (v " + type + "); INSERT INTO other VALUES (" + literal + ")")
                .toStdString());
        const std::string expected =
            Json::parse(("[[" + json.replace('\'', '"') + "]]").toStdString()).dump();

        QCOMPARE(rowsOf("SELECT v FROM other"), expected);
        QCOMPARE(rowsOf("SELECT v FROM other WHERE 1 = ?", {1}), expected);
    }

    void givesComputedAndLongValues()
    {
        database().run("CREATE TABLE other (b bit(8)); INSERT INTO other VALUES (255)");
        QCOMPARE(rowsOf("SELECT MAX(b) FROM other"), "[[255]]");
        const ToolReply reply =
            server().query("SELECT REPEAT('é', seq * 256), CAST(seq AS UNSIGNED) FROM seq_0_to_3");
        for (int row = 0; row <= 3; ++row)
            QCOMPARE(reply.rows().at(row), Json({QString(row * 256, u'é').toStdString(), row}));
        QCOMPARE(reply.json.at("column_types").at(1), Json("bigint unsigned"));
    }

    void answersItsOwnKindsOfRead()
    {
        database().run("CREATE OR REPLACE TABLE user (id int)");
        for (const char *text :
             {"SELECT * FROM user", "ANALYZE SELECT * FROM t",
              "ANALYZE FORMAT=JSON SELECT * FROM t", "EXPLAIN FORMAT=JSON SELECT * FROM t",
              "SHOW ENGINE INNODB STATUS", "SHOW FULL PROCESSLIST", "SHOW WARNINGS",
              "SHOW CREATE FUNCTION wipe", "SHOW TABLE STATUS", "SHOW SLAVE STATUS",
              "SHOW VARIABLES LIKE 'port'", "SHOW COUNT(*) ERRORS", "SHOW PRIVILEGES"})
            QCOMPARE(server().query(text).error(), "");
        VERIFY_CONTAINS(server().query("ANALYZE SELECT * FROM t").text, "r_rows");
    }

    void agreesWithTheLexerWhateverTheDefaults()
    {
        // Only for accounts without SUPER does the server run init_connect.
        database().run("CREATE USER plain; GRANT SELECT ON shop.* TO plain");
        for (const char *defaults :
             {"sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES,STRICT_ALL_TABLES'",
              "sql_mode = 'ORACLE,STRICT_ALL_TABLES'",
              "sql_mode = 'ANSI,MSSQL,DB2,MAXDB,POSTGRESQL,STRICT_ALL_TABLES,EMPTY_STRING_IS_NULL'",
              "sql_mode = '', init_connect = 'SET NAMES gbk, sql_mode = "
              "''ANSI,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES'''"}) {
            database().run(std::string("SET GLOBAL ") + defaults);
            TestServer plain(
                replaced(database().dsn(), std::string("ann:") + MariaDbServer::password, "plain"));
            for (int call = 0; call < 2; ++call) {
                QCOMPARE(plain
                             .query("SELECT 'a\\', 1 -- ', \"b\\\"\", '東\\'', @@sql_mode LIKE "
                                    "'%STRICT_ALL%'")
                             .rows(),
                         Json::array({{"a', 1 -- ", "b\"", "東'", 1}}));
            }
        }
    }

    void leavesNoStateBehind()
    {
        database().run(
            "CREATE OR REPLACE FUNCTION litter() RETURNS int BEGIN SET @left = 1; SET NAMES "
            "latin1; "
            "SET SESSION tx_read_only = 0; RETURN GET_LOCK('left', 0) + LAST_INSERT_ID(7); END");
        setLimit(&ConnectionSettings::maxConnections, 1);
        const std::string connection = rowsOf("SELECT CONNECTION_ID()");

        QCOMPARE(rowsOf("SELECT litter()"), "[[8]]");

        QTRY_COMPARE(database().run("SELECT IS_FREE_LOCK('left')"), "1");
        QCOMPARE(rowsOf("SELECT @left, LAST_INSERT_ID(), CHAR_LENGTH('東')"), "[[null,0,1]]");
        VERIFY_CONTAINS(rowsOf("SELECT wipe()"), "read-only");
        QCOMPARE(rowsOf("SELECT CONNECTION_ID()"), connection);
    }

    void engineRefusesWhatTheLexerWould()
    {
        for (const sql::Effect purpose : {sql::Effect::Read, sql::Effect::Write}) {
            const auto session = open(purpose);
            if (purpose == sql::Effect::Write)
                must(session->check({"DELETE FROM t"}, {}));
            for (const char *text :
                 {"DELETE FROM t", "DROP TABLE t", "SELECT 1; SELECT 2", "SELECT wipe()",
                  "LOAD DATA LOCAL INFILE '/dev/null' INTO TABLE t"})
                QVERIFY2(!session->collect(text, {}, {}), text);
            QVERIFY(session->isReusable());
        }
        QVERIFY(isUntouched());
    }

    void endsAnEndlessResultOnTheServer()
    {
        const ToolReply reply = server().query(
            "SELECT REPEAT('x', 999) FROM seq_1_to_1000000000000 LIMIT 1000000000000");
        QCOMPARE(reply.json.at("truncated"), Json(true));
        QTRY_VERIFY(!isRunningSlowStatement());
        // The row after the cap would never come.
        setLimit(&ConnectionSettings::maxRows, 2);
        QCOMPARE(rowsOf("SELECT seq FROM seq_1_to_1000000000000 WHERE seq * 2 < 8"), "[[1],[2]]");
        VERIFY_CONTAINS(rowsOf("SELECT @@max_statement_time"), "31");
    }

    void saysWhenTheServerCutsAResult()
    {
        const ToolReply reply =
            server().query("WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n "
                           "< 5000) SELECT count(*) FROM s");
        VERIFY_CONTAINS(stringMember(reply.json, "warning"), "max_recursive_iterations");
        QVERIFY(!server().query("SELECT 1 / 0").json.contains("truncated"));
    }

    void givesCodeAndSqlState()
    {
        VERIFY_CONTAINS(rowsOf("SELECT ?"), "`params`");
        VERIFY_CONTAINS(rowsOf("SELECT * FROM missing"), "(error 1146, SQLSTATE 42S02)");
        VERIFY_CONTAINS(rowsOf("SELECT 1\nFROM WHERE"), "near 'WHERE' at line 2");
        VERIFY_CONTAINS(rowsOf("SELECT (SELECT id FROM t WHERE id <= u.id) FROM t u"),
                        "error 1242");
    }

    void hidesCredentials()
    {
        const std::string hash =
            database().run("SELECT Password FROM mysql.user WHERE User = 'ann'");
        for (const char *text : {"SHOW GRANTS", "show grants for ann", "SHOW CREATE USER ann"}) {
            const std::string rows = rowsOf(text);
            VERIFY_CONTAINS(rows, "`ann`@`%` IDENTIFIED BY <hidden>");
            QVERIFY(rows.find(hash.substr(1)) == std::string::npos);
        }
        TestServer system(replaced(database().dsn(), "/shop", "/mysql"));
        for (const char *text :
             {"SELECT * FROM user", "SELECT * FROM db, .`global_priv`", "SELECT * FROM (servers)"})
            VERIFY_CONTAINS(system.query(text).error(), "credentials");
        VERIFY_CONTAINS(
            system.call("execute_write_query", {{"query", "DELETE FROM global_priv"}}).error(),
            "credentials");
        QCOMPARE(system.query("SELECT User, USER() FROM db").error(), "");
    }

    void checksWithoutRunning()
    {
        database().run("CREATE OR REPLACE SEQUENCE s NOCACHE; CREATE TABLE other (id int DEFAULT "
                       "NEXTVAL(s)) ENGINE=MyISAM");
        const auto session = open(sql::Effect::Write);
        must(session->check({"INSERT INTO other VALUES (DEFAULT), (wipe())"}, {}));
        database().run("CREATE OR REPLACE FUNCTION wipe() RETURNS int DETERMINISTIC RETURN 1;"
                       "CREATE VIEW 1v AS SELECT ROUND(1.5, wipe()) AS n");
        // The server works out some constants while it prepares.
        database().run("CREATE OR REPLACE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE "
                       "FROM t; RETURN 1; END");
        must(session->check({"DELETE FROM other WHERE id = 1 AND 0 <= wipe() AND 'a' LIKE wipe()"},
                            {}));
        must(session->check(
            {"UPDATE other SET id = ROUND(1.5, wipe()) + LENGTH(REPEAT('a', wipe()))"}, {}));
        must(session->check({"UPDATE other SET id = (SELECT n FROM shop.1v)"}, {}));
        VERIFY_CONTAINS(problemOf(session->check({"UPDATE other SET id = wipe() WHERE"}, {})),
                        "error 1064");
        database().run("DROP VIEW 1v");
        QVERIFY(!session->check({"DELETE FROM t WHERE id = ?"}, {}));
        QVERIFY(isUntouched());
        QCOMPARE(database().run("SELECT NEXTVAL(s) + (SELECT count(*) FROM other)"), "1");
    }

    void writesSerializablyAndCountsMatchedRows()
    {
        database().run("SET GLOBAL autocommit = 0");
        const ToolReply same = server().write({{"query", "UPDATE t SET name = name WHERE id < 4"}});
        QCOMPARE(same.json.at("row_count"), Json(3));
        setLimit(&ConnectionSettings::maxRows, 1);
        const ToolReply returned =
            server().write({{"query", "DELETE FROM t WHERE id > 5 RETURNING @@tx_isolation"}});
        QCOMPARE(returned.rows().dump(), "[[\"SERIALIZABLE\"]]");
        QCOMPARE(returned.json.at("row_count"), Json(45));
        QCOMPARE(database().run("SELECT count(*) FROM t"), "5");
    }

    void aReadInATransactionCannotWrite()
    {
        const auto session = open(sql::Effect::Write);
        RowCollector none;
        must(session->begin({}, Session::OnRace::Conflict));
        must(session->write({"DELETE FROM t WHERE id = 1"}, none, {}));
        QCOMPARE(
            must(session->collect("SELECT count(*) FROM (SELECT DISTINCT name FROM t) d", {}, {}))
                .at(0)
                .text(0),
            "49");

        VERIFY_CONTAINS(problemOf(session->collect("SELECT wipe()", {}, {})), "changes data");

        QVERIFY(!session->write({"DELETE FROM t"}, none, {}));
        QVERIFY(!session->commit({}));
        QVERIFY(isUntouched());
    }

    void neverClaimsThatANonTransactionalWriteWasUndone()
    {
        for (const std::string engine : {"MyISAM", "Aria"}) {
            database().run("CREATE OR REPLACE TABLE other (id int PRIMARY KEY) ENGINE=" + engine);
            const ToolReply partial = writeAll({"INSERT INTO other VALUES (1), (1)"});
            QCOMPARE(partial.status(), "unknown");
            VERIFY_CONTAINS(partial.error(), "non-transactional");
            QCOMPARE(
                writeAll({"INSERT INTO other VALUES (2)", "INSERT INTO t VALUES (1, '')"}).status(),
                "unknown");
            QCOMPARE(writeAll({"INSERT INTO other VALUES (1)"}).status(), "failed");
            QCOMPARE(writeAll({"INSERT INTO other VALUES (3)"}).status(), "committed");
            QCOMPARE(database().run("SELECT count(*) FROM other"), "3");
        }
    }

    void knowsWhetherAStoppedWriteMayRemain()
    {
        database().run(
            "CREATE TABLE other (id int) ENGINE=MyISAM;"
            "CREATE TRIGGER copy AFTER UPDATE ON t FOR EACH ROW INSERT INTO other VALUES (1);"
            "CREATE OR REPLACE TABLE user (id int)");
        setLimit(&ConnectionSettings::queryTimeoutSeconds, 1);
        QCOMPARE(writeAll({"INSERT INTO `other` VALUES (1), (SLEEP(60))"}).status(), "unknown");
        QCOMPARE(writeAll({"UPDATE t SET name = '' WHERE id = 1 OR SLEEP(60)"}).status(),
                 "unknown");
        QCOMPARE(writeAll({"INSERT INTO user VALUES (1), (SLEEP(60))"}).status(), "failed");
    }

    void describesEverything()
    {
        database().run(
            "CREATE DATABASE `a.b`; USE `a.b`;"
            "CREATE TABLE `o'k` (id bigint unsigned AUTO_INCREMENT PRIMARY KEY COMMENT 'the key',"
            "  mood enum('it''s', 'a\\\\b,c') DEFAULT 'it''s', price decimal(9,2), twice int AS "
            "(price * 2),"
            "  CONSTRAINT cheap CHECK (price < 9), KEY by_price (price DESC, mood)) COMMENT 'odd';"
            "CREATE TABLE `O'K` (capital int) PARTITION BY HASH (capital) PARTITIONS 2;"
            "CREATE VIEW `\"Invoices\"` AS SELECT price FROM `o'k`; INSERT INTO `o'k` (price) "
            "VALUES (1), (2);"
            "CREATE TRIGGER stamp BEFORE INSERT ON `o'k` FOR EACH ROW SET NEW.price = 1; ANALYZE "
            "TABLE `o'k`;"
            "CREATE PROCEDURE pay(amount decimal(9,2), OUT rest int) COMMENT 'pays' SET rest = 0");
        const auto drop = qScopeGuard([this] { database().run("DROP DATABASE `a.b`"); });
        const auto describe = [this](const char *name) {
            return server().call("describe_table", {{"table_name", name}}).json;
        };

        const Json table = describe("\"a.b\".\"o'k\"");

        QCOMPARE(table.value("error", ""), "");
        QCOMPARE(table.at("comment"), Json("odd"));
        QCOMPARE(table.at("row_estimate"), Json(2));
        const Json &columns = table.at("columns");
        QCOMPARE(columns.size(), size_t(4));
        QCOMPARE(columns.at(0), Json({{"name", "id"},
                                      {"type", "bigint(20) unsigned"},
                                      {"nullable", false},
                                      {"generated", "auto_increment"},
                                      {"comment", "the key"}}));
        QCOMPARE(columns.at(1).at("enum_labels"), Json::array({"it's", "a\\b,c"}));
        QCOMPARE(columns.at(1).at("default"), Json("'it''s'"));
        QVERIFY(!columns.at(2).contains("default"));
        VERIFY_CONTAINS(stringMember(columns.at(3), "generated"), "`price` * 2");
        QCOMPARE(table.at("indexes").at(0).at("columns"), Json::array({"price DESC", "mood"}));
        VERIFY_CONTAINS(table.at("checks").dump(), "`price` < 9");
        VERIFY_CONTAINS(table.at("triggers").dump(),
                        "BEFORE INSERT FOR EACH ROW SET NEW.price = 1");
        QCOMPARE(describe("\"a.b\".\"O'K\"").at("kind"), Json("partitioned table"));
        QCOMPARE(describe("\"a.b\".\"O'K\"").at("definition"), Json("HASH (`capital`)"));
        VERIFY_CONTAINS(stringMember(describe("\"a.b\".\"\"\"Invoices\"\"\""), "definition"),
                        "`price`");
        QCOMPARE(server().call("list_functions", {{"pattern", "pay"}}).rows(),
                 Json::array({{"a.b", "pay", "procedure", "amount decimal(9,2), OUT rest int(11)",
                               nullptr, "pays"}}));
    }
};

COUNTERSIGN_TEST(MariaDbTest)

} // namespace countersign::testing

#include "mariadb_test.moc"
