#include "mcp/sql/admit.h"
#include "mcp/sql/mysql_rules.h"
#include "tests/support/testing.h"

namespace countersign::testing {

class MySqlRulesTest : public QObject {
    Q_OBJECT

    static std::string problem(const std::string &text, sql::Effect effect)
    {
        return problemOf(sql::admit(sql::Dialect::MySql, {text}, effect));
    }

private slots:
    void refuses_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QByteArray>("cause");
        const auto add = [](const char *cause, std::initializer_list<const char *> texts) {
            for (const char *text : texts)
                QTest::newRow(text) << QByteArray(text) << QByteArray(cause);
        };
        add("INTO",
            {"SELECT 1into @a", "SELECT 1.e1into @a", "SELECT 1.into @a",
             "SELECT 'a'INTO DUMPFILE 'f'", "SELECT @insert INTO @a",
             "SELECT t.replace INTO @a FROM t", "(SELECT 1) iNtO OUTFILE 'f'",
             "SELECT 1--1 INTO @a", "SELECT 'a\\'' INTO @a", "EXPLAIN FORMAT=JSON INTO @a SELECT 1",
             "EXPLAIN SELECT @insert INTO @a", "INSERT INTO t SELECT 1 INTO @a"});
        add("backslash", {"SELECT \\Ninto @a", "SELECT 1\\G"});
        add("exponent", {"SELECT load_file 1.e('f')"});
        add(":=", {"SELECT @a:=1", "UPDATE t SET id = (@a := 1)", "SHOW TABLES WHERE @a := 1"});
        add("lock rows", {"SELECT 1 FROM t FOR/**/UPDATE", "SELECT (SELECT 1 FROM t FOR SHARE)",
                          "SELECT 1 FROM t WHERE id = 1.0LOCK IN SHARE MODE",
                          "DELETE FROM t WHERE id IN (SELECT 1 FROM u FOR UPDATE)"});
        add("sequence", {"SELECT NEXT VALUE FOR s", "INSERT INTO t VALUES (next value for s)"});
        add("The function",
            {"SELECT NEXTVAL(s)", "SELECT setval(s, 1)", "SELECT `Load_File` /**/ ('f')",
             "SELECT mariadb_schema.get_lock('a', 0)", "SELECT {fn get_lock('a', 0)}",
             "SELECT 1 ORDER BY 1.0+release_all_locks()", "SELECT LOAD_FİLE('f')",
             "SELECT sys.ps_thread_stack(1, 0)", "SELECT group_replication_set_as_primary('')",
             "UPDATE t SET name = load_file('f')", "INSERT INTO t VALUES (sys_exec('x'))",
             "SHOW TABLES WHERE get_lock('a', 0)", "EXPLAIN SELECT (SELECT load_file('f'))"});
        add("credentials", {"SELECT * FROM `mysql` . `user`", "SELECT * FROM t, MySQL/**/.servers",
                            "TABLE mysql.general_log", "TABLE mysql.column_stats",
                            "INSERT INTO t SELECT * FROM mysql.global_priv",
                            "UPDATE mysql.global_prİv SET Priv = ''", "SHOW BINLOG EVENTS",
                            "SHOW RELAYLOG EVENTS", "SHOW CREATE SERVER s", "SHOW SLAVE HOSTS"});
        add("counters", {"SELECT * FROM information_schema.INNODB_CMP_RESET"});
        add("hint", {"SELECT /*+ MAX_EXECUTION_TIME(0) */ 1",
                     "UPDATE /*+ set_var(sql_mode=0) */ t SET id = 1",
                     "SELECT /*+ QB_NAME(`*/ 1 -- `) */"});
        add("ANALYZE", {"ANALYZE TABLE t", "ANALYZE LOCAL TABLE t",
                        "ANALYZE FORMAT=JSON UPDATE t SET id = 1", "EXPLAIN ANALYZE DELETE FROM t",
                        "DESC ANALYZE FORMAT=TREE WITH a AS (SELECT 1) DELETE FROM t"});
        add("DELAYED", {"INSERT DELAYED INTO t VALUES (1)"});
        add("not allowed",
            {"CALL p()", "DO 1", "HANDLER t OPEN", "LOAD DATA LOCAL INFILE 'f' INTO TABLE t",
             "LOCK TABLES t READ", "KILL 1", "FLUSH TABLES", "EXECUTE IMMEDIATE 'SELECT 1'",
             "USE mysql", "XA START 'a'", "OPTIMIZE TABLE t", "SHUTDOWN"});
    }

    void refuses()
    {
        QFETCH(QByteArray, text);
        QFETCH(QByteArray, cause);
        VERIFY_CONTAINS(problem(text.toStdString(), sql::Effect::Read), cause.toStdString());
        VERIFY_CONTAINS(problem(text.toStdString(), sql::Effect::Write), cause.toStdString());
    }

    void admitsLookAlikes()
    {
        for (const char *read :
             {"SELECT * FROM user", "SELECT user, servers FROM shop.user",
              "SELECT `into`, t.into FROM t", "SELECT 'INTO OUTFILE', \"load_file(\" -- for update",
              "SELECT get_lock FROM t", "SELECT * FROM mysql.time_zone", "SELECT \\N, 1.e1, 1e",
              "SELECT /*+ NO_ICP(`t`) */ 1", "SELECT * FROM t FOR SYSTEM_TIME ALL",
              "SELECT next value FROM t", "SHOW FULL COLUMNS FROM t", "SHOW GLOBAL STATUS",
              "SHOW ENGINE INNODB STATUS", "SHOW ALL SLAVES STATUS", "DESC t id",
              "ANALYZE FORMAT=JSON SELECT 1", "EXPLAIN FORMAT=JSON INSERT INTO t VALUES (1)"})
            QCOMPARE(problem(read, sql::Effect::Read), "");
        for (const char *write : {"INSERT LOW_PRIORITY IGNORE INTO t VALUES (1)",
                                  "REPLACE INTO keyring_items (id) VALUES (1)",
                                  "INSERT t SET id = 1 ON DUPLICATE KEY UPDATE id = 2",
                                  "DELETE FROM user RETURNING id"})
            QCOMPARE(problem(write, sql::Effect::Write), "");
    }

    void hidesHashesInEveryServersSpelling()
    {
        for (const char *credentials :
             {"BY PASSWORD '*AB12'",
              "VIA ed25519 USING 'ab' OR mysql_native_password USING '*AB12'",
              "WITH 'caching_sha2_password' AS '$A$005$\\'\n\xFF' 12'",
              "WITH `caching_sha2_password` AS 0x24AB12"}) {
            QCOMPARE(sql::withoutMySqlHashes(
                         fmt::format("CREATE USER `é`@`%` IDENTIFIED {} REQUIRE SSL", credentials)),
                     "CREATE USER `é`@`%` IDENTIFIED BY <hidden> REQUIRE SSL");
        }
    }
};

COUNTERSIGN_TEST(MySqlRulesTest)

} // namespace countersign::testing

#include "mysql_rules_test.moc"
