#include "mcp/base/text.h"
#include "mcp/sql/admit.h"
#include "tests/support/testing.h"

namespace countersign::testing {

class AdmitTest : public QObject {
    Q_OBJECT

    static Result<sql::Admitted> admit(const std::string &text, sql::Effect effect,
                                       std::vector<sql::Value> params = {})
    {
        return sql::admit(sql::Dialect::Sqlite, {text, std::move(params)}, effect);
    }

private slots:
    void writes_data()
    {
        QTest::addColumn<QString>("sql");
        QTest::addColumn<QString>("verbOrCause");
        QTest::newRow("upsert") << "insert into t values (1) on conflict do update set id = 2"
                                << "INSERT";
        QTest::newRow("replace") << "REPLACE INTO t VALUES (1)" << "REPLACE";
        QTest::newRow("after CTEs")
            << "WITH a AS (SELECT 1), b(x) AS (VALUES (2)) UPDATE t SET id = 1" << "UPDATE";
        QTest::newRow("a read") << "SELECT 1" << "Use execute_query";
        QTest::newRow("DDL") << "drop table t" << "DROP is not allowed";
        QTest::newRow("a setting pragma")
            << "PRAGMA foreign_keys = 0" << "PRAGMA foreign_keys is not allowed";
        QTest::newRow("a second statement")
            << "DELETE FROM t WHERE id = 1; DELETE FROM t" << "more than one statement";
        QTest::newRow("its own commit") << "COMMIT" << "each call has its own transaction";
        QTest::newRow("a refused function")
            << "UPDATE t SET name = load_extension('x')" << "load_extension is not allowed";
        QTest::newRow("half a CTE") << "WITH a AS (SELECT 1)" << "incomplete";
        QTest::newRow("unbalanced") << "DELETE FROM t WHERE (id = 1" << "never closed";
    }

    void writes()
    {
        QFETCH(QString, sql);
        QFETCH(QString, verbOrCause);
        const auto admitted = admit(sql.toStdString(), sql::Effect::Write);
        QCOMPARE(admitted.has_value(), verbOrCause.isUpper());
        VERIFY_CONTAINS(admitted ? admitted->verb : admitted.error().message,
                        verbOrCause.toStdString());
    }

    void sendsTextWithoutParamsUntouched()
    {
        const std::string text = " /* why?? */ select '?' ,\r\n 1 -- end";
        QCOMPARE(must(admit(text, sql::Effect::Read)).text, text);
    }

    void countsOnlyRealPlaceholders()
    {
        QCOMPARE(problemOf(admit("SELECT '?', [?], ? /* ? */ -- ?", sql::Effect::Read, {1})), "");
        VERIFY_CONTAINS(problemOf(admit("SELECT ?", sql::Effect::Read, {1, 2})),
                        "1 ? placeholder(s), but `params` has 2");
        VERIFY_CONTAINS(problemOf(admit("SELECT ?2, ?1", sql::Effect::Read, {1, 2})), "Numbered");
    }

    void keepsPostgreSqlPlaceholdersApartFromTheirNeighbours()
    {
        const std::pair<const char *, const char *> cases[] = {
            {"SELECT $?' $$, pg_advisory_lock($1) -- '",
             "SELECT $ $1 ' $$, pg_advisory_lock($1) -- '"},
            {"SELECT ?e'\\''", "SELECT $1 e'\\''"},
            {"SELECT 1?+1", "SELECT 1 $1+1"},
            {"SELECT 1 LIMIT?OFFSET 1", "SELECT 1 LIMIT $1 OFFSET 1"},
            {"SELECT (?::int)", "SELECT ($1::int)"}};
        for (const auto &[written, sent] : cases) {
            QCOMPARE(
                must(sql::admit(sql::Dialect::PostgreSql, {written, {1}}, sql::Effect::Read)).text,
                std::string(sent));
        }
    }

    void refusesNestingPastTheLimit()
    {
        const auto nested = [](size_t depth) {
            return "SELECT " + std::string(depth, '(') + "1" + std::string(depth, ')');
        };
        QVERIFY(admit(nested(200), sql::Effect::Read));
        VERIFY_CONTAINS(problemOf(admit(nested(201), sql::Effect::Read)), "more than 200 deep");
        VERIFY_CONTAINS(problemOf(admit(nested(1'000'000), sql::Effect::Read)),
                        "more than 500,000");
    }
};

COUNTERSIGN_TEST(AdmitTest)

} // namespace countersign::testing

#include "admit_test.moc"
