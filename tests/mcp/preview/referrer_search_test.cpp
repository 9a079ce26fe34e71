#include "mcp/database/engine.h"
#include "mcp/preview/write_analysis.h"
#include "mcp/sql/admit.h"
#include "tests/mcp/preview/write_rig.h"

namespace countersign::testing {

// Finding the foreign keys that refer to a table takes longer with each table in the database.
class ReferrerSearchTest : public QObject {
    Q_OBJECT

private slots:
    void cleanupTestCase() { WriteRig::stopAll(); }

    void isLeftOutOnlyWhereNoneCanMatter_data()
    {
        QTest::addColumn<QString>("engine");
        QTest::addColumn<QString>("given");
        QTest::addColumn<QString>("sql");
        QTest::addColumn<bool>("searches");
        const char *rename = "UPDATE artist SET name = 'x'";
        const auto add = [](const char *engine, const char *name, const char *given,
                            const char *sql, bool searches = true) {
            QTest::addRow("%s: %s", engine, name) << engine << given << sql << searches;
        };
        for (const char *engine : {"sqlite", "mariadb"}) {
            add(engine, "a plain column", "", rename, false);
            add(engine, "the key", "", "UPDATE artist SET name = 'x', id = id + 10");
            add(engine, "a delete", "", "DELETE FROM artist");
            add(engine, "an insert", "", "INSERT INTO artist VALUES (4, 'Di')");
            add(engine, "part of a unique key", "CREATE UNIQUE INDEX pair ON artist (id, name)",
                rename);
            add(engine, "a generated column",
                "ALTER TABLE artist ADD loud varchar(9) AS (upper(name)); CREATE UNIQUE INDEX "
                "by_loud ON artist (loud)",
                rename);
        }
        add("sqlite", "an index that is not unique", "CREATE INDEX by_name ON artist (name)",
            rename, false);
        add("mariadb", "an index that is not unique", "CREATE INDEX by_name ON artist (name)",
            rename);
        add("sqlite", "a trigger", "CREATE TRIGGER t AFTER UPDATE ON artist BEGIN SELECT 1; END",
            rename);
        add("mariadb", "a trigger",
            "CREATE TRIGGER t BEFORE UPDATE ON artist FOR EACH ROW SET NEW.id = NEW.id + 10",
            rename);
        add("sqlite", "OR REPLACE", "CREATE UNIQUE INDEX by_name ON artist (lower(name))",
            "UPDATE OR REPLACE artist SET name = 'x'");
        add("mariadb", "a column with ON UPDATE",
            "ALTER TABLE artist ADD seen timestamp ON UPDATE now(), ADD KEY (seen)", rename);
        add("mariadb", "the second table of a join", "",
            "UPDATE play, artist SET artist.id = play.id + 10 WHERE artist.id = play.id");
    }

    void isLeftOutOnlyWhereNoneCanMatter()
    {
        QFETCH(QString, given);
        QFETCH(QString, sql);
        QFETCH(bool, searches);
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic(given.toStdString());
        const Dsn dsn = must(parseDsn(rig.dsn()));
        const auto session = must(openSession(dsn, {}, {}));
        Workbench bench(dsn.dialect, Workbench::Mode::Preview);
        bench.use(*session, {});
        const sql::Admitted statement =
            must(sql::admit(dsn.dialect, {sql.toStdString()}, sql::Effect::Write));

        const auto write = must(WriteAnalysis::of(bench, statement));

        QCOMPARE(write->table->referrers.size(), size_t(searches ? 1 : 0));
        // A later statement of the same list gets them, in the same object.
        QCOMPARE(must(bench.table({"", "artist"})), write->table);
        QCOMPARE(write->table->referrers.size(), size_t(1));
    }
};

COUNTERSIGN_TEST(ReferrerSearchTest)

} // namespace countersign::testing

#include "referrer_search_test.moc"
