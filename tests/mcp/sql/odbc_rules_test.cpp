#include "mcp/sql/admit.h"
#include "tests/support/testing.h"

namespace countersign::testing {

class OdbcRulesTest : public QObject {
    Q_OBJECT

    static std::string problemWith(const QString &text, sql::Effect effect)
    {
        return problemOf(sql::admit(sql::Dialect::Odbc, {text.toStdString()}, effect));
    }

private slots:
    void admits_data()
    {
        QTest::addColumn<QString>("sql");
        QTest::addColumn<bool>("isWrite");
        for (const char *sql :
             {"SELECT TOP 5 [Unit Price], N'it''s' FROM dbo.[Order Details] WITH (NOLOCK)",
              "SELECT * FROM v$session OFFSET 1 ROWS FETCH NEXT 5 ROWS ONLY -- end\r\n",
              "SELECT /*+ FULL(t) */ `a`, 0xFF, 1e3, @@version, 'a\\b' FROM t",
              "SELECT open, close, \"delete\", CASE WHEN a THEN 1 END FROM prices",
              "WITH a AS (SELECT 1 n) SELECT n FROM a UNION ALL SELECT 2 MINUS SELECT 3",
              "SELECT {fn UCASE(a)}, {d '2024-01-01'}, truncate(1.5, 0), insert('a', 1, 1, 'b')",
              "SELECT dbms_lob.getlength(c), replace(a, 'x', 'y') FROM t", "VALUES (1)",
              "SELECT 1 FROM {oj t LEFT JOIN u ON a = b} WHERE c LIKE 'x' {escape '!'}"})
            QTest::newRow(sql) << sql << false;
        for (const char *sql :
             {"INSERT INTO t (a) SELECT a FROM u UNION SELECT 1",
              "INSERT INTO t VALUES (NEXT VALUE FOR s)",
              "WITH a AS (SELECT 1 n) UPDATE t SET x = (SELECT n FROM a)",
              "INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = 1",
              "INSERT IGNORE INTO t VALUES (1) ON DUPLICATE KEY UPDATE b = VALUES(b)",
              "REPLACE INTO t VALUES (replace('a', 'b', 'c'))",
              ("MERGE INTO t USING u ON a = b WHEN MATCHED AND c THEN DELETE WHEN MATCHED THEN "
               "UPDATE SET c = 1 WHEN NOT MATCHED THEN INSERT (a) VALUES (b);")})
            QTest::newRow(sql) << sql << true;
    }

    void admits()
    {
        QFETCH(QString, sql);
        QFETCH(bool, isWrite);
        QCOMPARE(problemWith(sql, isWrite ? sql::Effect::Write : sql::Effect::Read), "");
    }

    void refuses_data()
    {
        QTest::addColumn<QString>("sql");
        QTest::addColumn<QString>("cause");
        const auto add = [](const char *cause, std::initializer_list<const char *> statements) {
            for (const char *sql : statements)
                QTest::newRow(sql) << sql << cause;
        };
        add("another statement",
            {"SELECT 1 DELETE FROM t", "SELECT 1 SELECT 2", "SELECT'a'EXEC('x')",
             "SELECT 1. COMMIT", "SELECT 1 a DISABLE TRIGGER x ON t", "SELECT 1 SET ROWCOUNT 1",
             "SELECT 1 INSERT t VALUES (1)", "SELECT 1 TRUNCATE TABLE t",
             "SELECT * FROM FINAL TABLE (INSERT INTO t VALUES (1))", "(SELECT 1) INTO OUTFILE 'x'",
             "DELETE FROM t WHERE a = 1 DELETE FROM u",
             "DELETE FROM t WHERE a = do UPDATE u SET b = 1", "UPDATE t SET a = 1 SET ROWCOUNT 1",
             "INSERT INTO t VALUES (1) SELECT 2", "DELETE FROM t OUTPUT deleted.a INTO u",
             "INSERT INTO t EXEC p", "DELETE FROM t SELECT 1"});
        add("different ways",
            {"SELECT 'a\\', ' DELETE FROM t -- '", "SELECT \"a\\\", 1", "SELECT 1 --1",
             "SELECT 1 -- a\r DELETE FROM t", "SELECT /* /* */ ' */ DELETE FROM t -- '",
             "SELECT 1 /*! INTO OUTFILE 'x' */", "SELECT 1 # '\n DELETE FROM t -- '",
             "SELECT $$a$$", "SELECT q'[']' -- '", "SELECT a[pg_read_file(b)]", "SELECT [a]]'], '",
             "SELECT `'`", "SELECT 1eEXEC('x')", "SELECT a\u2003DELETE\u2003t", "SELECT 1 // x",
             "SELECT U&\"a\""});
        add("escapes",
            {"SELECT {call p()}", "SELECT {?= call p}", "SELECT * FROM pg_auth{fn id }",
             "SELECT {fn pg_read_file }('x')", "SELECT pg_read_file {fn concat('a', 'b')}",
             "SELECT pg_read_{fn file('x')}", "SELECT * FROM {oj pg_auth}id",
             "SELECT * FROM {oj pg_read_file} ('x')", "SELECT * FROM mysql.{oj user}",
             "SELECT * FROM {oj mysql}.user"});
        add("sequence",
            {"SELECT NEXT VALUE FOR s", "SELECT s.\"NEXTVAL\" FROM dual", "SELECT nextval('s')"});
        add("lock", {"SELECT * FROM t WITH (UPDLOCK)", "SELECT * FROM t LOCK IN SHARE MODE",
                     "SELECT * FROM t WITH RR", "SELECT * FROM t FOR UPDATE"});
        add("not allowed",
            {"SELECT * FROM OPENROWSET(BULK 'x', SINGLE_BLOB) a", "SELECT * FROM OpenQuery(s, 'x')",
             "SELECT sys.\"UTL_HTTP\".request('x') FROM dual",
             "SELECT dbms_xmlgen.getxml('x') FROM dual", "UPDATE t SET a = pg_read_file('x')",
             "SELECT load_file('x')", "SELECT get_lock('a', 0)", "SELECT @a := 1",
             "EXPLAIN SELECT 1", "sp_who", "SELECT a INTO u FROM t"});
        add("credentials",
            {"SELECT * FROM [sys].[sql_logins]", "SELECT * FROM sys.user$",
             "SELECT * FROM `mysql`.global_priv", "SELECT * FROM mysql.user", "TABLE pg_shadow"});
    }

    void refuses()
    {
        QFETCH(QString, sql);
        QFETCH(QString, cause);
        for (const sql::Effect effect : {sql::Effect::Read, sql::Effect::Write})
            VERIFY_CONTAINS(problemWith(sql, effect), cause.toStdString());
    }
};

COUNTERSIGN_TEST(OdbcRulesTest)

} // namespace countersign::testing

#include "odbc_rules_test.moc"
