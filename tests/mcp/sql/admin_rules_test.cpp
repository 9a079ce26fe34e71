#include "mcp/base/text.h"
#include "mcp/sql/admin_statement.h"
#include "mcp/sql/admit.h"
#include "tests/support/testing.h"

namespace countersign::testing {

class AdminRulesTest : public QObject {
    Q_OBJECT

    struct Case {
        const char *sql;
        const char *expected;
    };

    static void addCases(sql::Dialect dialect, std::initializer_list<Case> cases)
    {
        for (const Case &one : cases) {
            QTest::addRow("%d: %s", int(dialect), one.sql)
                << int(dialect) << QString(one.sql) << QString(one.expected);
        }
    }

    static void addColumns()
    {
        QTest::addColumn<int>("dialect");
        QTest::addColumn<QString>("sql");
        QTest::addColumn<QString>("expected");
    }

    static Result<sql::AdminStatement> admitCase()
    {
        QFETCH(int, dialect);
        QFETCH(QString, sql);
        return sql::admitAdmin(sql::Dialect(dialect), {sql.toStdString()});
    }

    static std::string summaryOf(const sql::AdminStatement &statement)
    {
        std::vector<std::string> words{statement.kind};
        for (const sql::ObjectName &object : statement.objects)
            words.push_back(object.shown());
        if (statement.table)
            words.push_back("on " + statement.table->shown());
        for (const std::string &column : statement.droppedColumns)
            words.push_back("-" + column);
        if (statement.cascades)
            words.emplace_back("cascades");
        return joined(words, " ") + (statement.destroys() ? "!" : "");
    }

private slots:
    // "!" marks what takes typing a name.
    void reads_data()
    {
        addColumns();
        // clang-format off
        addCases(sql::Dialect::Sqlite, {
            {"\xEF\xBB\xBF/* x */ drop table if exists [Old Orders];", "table Old Orders!"},
            {"CREATE UNIQUE INDEX IF NOT EXISTS i ON 't' (a)", "index i on t"},
            {"CREATE TRIGGER g AFTER UPDATE OF a ON t BEGIN DELETE FROM u; SELECT 1; END;", "trigger g on t"},
            {"ALTER TABLE t DROP key", "table t -key!"},
            {"VACUUM", "table"},
            {"ANALYZE main.t", "table main.t"}});
        addCases(sql::Dialect::PostgreSql, {
            {"DROP TABLE Sales.\"Order\", B CASCADE", "table sales.Order b cascades!"},
            {"TRUNCATE ONLY a, b * RESTART IDENTITY", "table a b!"},
            {"DROP FUNCTION f(int, text), g", "function f g!"},
            {"ALTER TABLE t DROP index, DROP COLUMN IF EXISTS \"B\"", "table t -index -B!"},
            {"ALTER TABLE t ALTER a DROP IDENTITY, ALTER COLUMN b DROP NOT NULL, DROP CONSTRAINT c", "table t"},
            {"ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u ON DELETE CASCADE", "table t"},
            {"ALTER TABLE t RENAME owner TO keeper", "table t"},
            {"CREATE INDEX CONCURRENTLY ON ONLY t USING gin (a)", "index on t"},
            {"VACUUM (FULL, ANALYZE) t (a, b), u", "table t u"},
            {"REFRESH MATERIALIZED VIEW CONCURRENTLY m", "materialized view m"},
            {"CREATE TYPE mood AS ENUM ('ok')", "type mood"},
            {"CREATE OR REPLACE VIEW v AS SELECT pid FROM pg_stat_activity", "view v"},
            {"CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT language FROM t; END", "function f"},
            {"CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql SET search_path = public AS $x$ DECLARE n int; BEGIN "
             "SELECT 1 INTO n; INSERT INTO t VALUES (n) ON CONFLICT (a) DO UPDATE SET a = 2; RETURN n; END $x$", "function f"}});
        addCases(sql::Dialect::MySql, {
            {"CREATE OR REPLACE TABLE t (engine varchar(9), n int DEFAULT nextval(s)) ENGINE InnoDB", "table t!"},
            {"CREATE OR REPLACE ALGORITHM = MERGE SQL SECURITY INVOKER VIEW v AS SELECT 1", "view v"},
            {"DROP DATABASE `old`", "schema old!"},
            {"DROP INDEX i ON shop.t", "index i on shop.t!"},
            {"ALTER TABLE t DROP INDEX i, DROP PRIMARY KEY, ALTER a DROP DEFAULT, ADD engine int", "table t"},
            {"ALTER TABLE t TRUNCATE PARTITION p", "table t!"},
            {"ALTER IGNORE TABLE t ADD UNIQUE (a)", "table t!"},
            {"RENAME TABLE a TO b, c TO d", "table a c"},
            {"OPTIMIZE LOCAL TABLE a, b", "table a b"},
            {"CREATE PROCEDURE p() BEGIN DECLARE n INT; SELECT 1 INTO n; INSERT INTO t (a, role) VALUES (n, 1); END", "procedure p"}});
        // clang-format on
    }

    void reads()
    {
        QFETCH(QString, expected);
        const auto admitted = admitCase();
        QCOMPARE(problemOf(admitted), "");
        QCOMPARE(qt(summaryOf(*admitted)), expected);
    }

    void refuses_data()
    {
        addColumns();
        // clang-format off
        addCases(sql::Dialect::Odbc, {{"DROP TABLE t", "does not work through ODBC"}});
        addCases(sql::Dialect::Sqlite, {
            {"VACUUM INTO 'copy.db'", "writes a file"},
            {"VACUUM main INTO 'copy.db'", "writes a file"},
            {"CREATE TEMP TABLE t (a)", "temporary"},
            {"CREATE TABLE \"TEMP\".t (a)", "vanish"},
            {"CREATE VIEW v AS SELECT load_extension('x')", "load_extension"},
            {"DROP TABLE a; DROP TABLE b", "more than one statement"},
            {"DROP", "incomplete"},
            {"DROP TABLE", "needs a name"}});
        addCases(sql::Dialect::PostgreSql, {
            {"CREATE ROLE r", "roles and rights"},
            {"ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO r", "roles and rights"},
            {"DROP POLICY p ON t", "roles and rights"},
            {"ALTER TABLE t OWNER TO r", "roles and rights"},
            {"ALTER TABLE t DISABLE ROW LEVEL SECURITY", "roles and rights"},
            {"ALTER VIEW v RESET (security_invoker)", "roles and rights"},
            {"CREATE SCHEMA s GRANT ALL ON t TO r", "roles and rights"},
            {"CREATE SCHEMA AUTHORIZATION r", "roles and rights"},
            {"ALTER SYSTEM SET fsync = off", "acts on the server"},
            {"DROP DATABASE d", "acts on the server"},
            {"CREATE EXTENSION dblink", "loads"},
            {"CREATE FOREIGN TABLE f (a int) SERVER s", "credentials"},
            {"CREATE TABLESPACE s LOCATION 'x'", "files"},
            {"CREATE RULE r AS ON INSERT TO t DO NOTHING", "takes only"},
            {"CREATE TYPE t (INPUT = a, OUTPUT = b)", "native code"},
            {"CREATE TABLE u AS SELECT pg_read_file('x')", "pg_read_file"},
            {"CREATE TABLE u AS WITH d AS (DELETE FROM t RETURNING *) TABLE d", "not be previewed"},
            {"CREATE VIEW v AS TABLE pg_authid", "credentials"},
            {"CREATE VIEW v AS TABLE pg_proc", "server's own"},
            {"CREATE VIEW v AS SELECT current_setting(a) FROM t", "credentials"},
            {"ALTER FUNCTION pg_read_file RENAME TO f", "pg_read_file"},
            {"ALTER SCHEMA information_schema RENAME TO s", "server's own"},
            {"CREATE TABLE pg_temp.t (a int)", "server's own"},
            {"DROP TABLE U&\"\\0074\"", "plain quotes"},
            {"CALL p(set_config('role', 'r', false))", "set_config"},
            {"CREATE FUNCTION f() RETURNS int AS 'lib', 'f' LANGUAGE c", "LANGUAGE C"},
            {"CREATE FUNCTION f() RETURNS int LANGUAGE 'internal' AS 'x'", "only sql and plpgsql"},
            {"ALTER FUNCTION f SECURITY DEFINER", "lends"},
            {"ALTER FUNCTION f SET role = r", "settings"},
            {"CREATE FUNCTION f() RETURNS text LANGUAGE sql AS 'SELECT pg_read_file(''x'')'", "pg_read_file"},
            {"CREATE FUNCTION f() RETURNS text LANGUAGE sql AS E'SELECT 1'", "one string"},
            {"CREATE FUNCTION f() RETURNS text LANGUAGE sql AS 'SELECT pg_re'\n'ad_file()'", "one string"},
            {"CREATE PROCEDURE p() LANGUAGE plpgsql AS $$BEGIN EXECUTE 'x'; END$$", "EXECUTE"},
            {"CREATE PROCEDURE p() LANGUAGE plpgsql AS $$BEGIN IF true THEN SET ROLE r; END IF; END$$", "SET is not"},
            {"CREATE PROCEDURE p() LANGUAGE sql AS $$SELECT 1; COPY t TO 'x'$$", "COPY"},
            {"CREATE PROCEDURE p() LANGUAGE sql AS $$INSERT INTO pg_class (oid) VALUES (1)$$", "system catalogue"}});
        addCases(sql::Dialect::MySql, {
            {"CREATE USER u", "roles and rights"},
            {"CREATE DEFINER = root PROCEDURE p() SELECT 1", "roles and rights"},
            {"CREATE SERVER s FOREIGN DATA WRAPPER mysql OPTIONS (USER 'u')", "credentials"},
            {"CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DELETE FROM t", "nobody to approve"},
            {"CREATE FUNCTION f RETURNS STRING SONAME 'x.so'", "loads code"},
            {"CREATE TABLE t (a int) DATA DIRECTORY 'x'", "files"},
            {"CREATE TABLE t (a int) ENGINE = 'FEDERATED'", "only InnoDB"},
            {"ALTER TABLE t ADD a int, ENGINE connect", "only InnoDB"},
            {"ALTER TABLE t CONNECTION = 'x'", "servers"},
            {"ALTER TABLE t IMPORT TABLESPACE", "files"},
            {"TRUNCATE t WAIT 9999", "waiting for a lock"},
            {"CREATE TABLE u SELECT load_file('x')", "load_file"},
            {"CREATE TABLE t (a int) /*!ENGINE=CONNECT*/", "Executable comments"},
            {"RENAME TABLE t TO `mysql`.db", "server's own"},
            {"DROP DATABASE mysql", "server's own"},
            {"CALL sys.execute_prepared_stmt('x')", "server's own"},
            {"CREATE PROCEDURE p() EXECUTE IMMEDIATE 'x'", "EXECUTE"},
            {"CREATE PROCEDURE p() BEGIN SELECT 1; GRANT ALL ON t TO u; END", "GRANT"},
            {"CREATE PROCEDURE p() SET @a = 1, @@global.read_only = 1", "GLOBAL"},
            {"CREATE PROCEDURE p() SET ROLE r", "ROLE is not"},
            {"CREATE FUNCTION f() RETURNS int BEGIN SET @a = (1), role r; RETURN 1; END", "ROLE is not"},
            {"CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW SET DEFAULT ROLE r", "ROLE is not"},
            {"CREATE PROCEDURE p() SET PASSWORD = 'x'", "PASSWORD"},
            {"CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW SELECT 1 INTO OUTFILE 'x'", "files"}});
        // clang-format on
    }

    void refuses()
    {
        QFETCH(QString, expected);
        VERIFY_CONTAINS(problemOf(admitCase()), expected.toStdString());
    }

    void takesParametersOnlyForACall()
    {
        using enum sql::Dialect;
        QCOMPARE(must(sql::admitAdmin(PostgreSql, {"CALL p(?)", {1}})).admitted.text, "CALL p($1)");
        VERIFY_CONTAINS(problemOf(sql::admitAdmin(PostgreSql, {"CREATE VIEW v AS SELECT ?", {1}})),
                        "takes no `params`");
    }
};

COUNTERSIGN_TEST(AdminRulesTest)

} // namespace countersign::testing

#include "admin_rules_test.moc"
