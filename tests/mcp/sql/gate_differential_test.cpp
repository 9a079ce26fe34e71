#include "mcp/database/engine.h"
#include "mcp/sql/admit.h"
#include "tests/fuzz/targets/some_params.h"
#include "tests/mcp/preview/write_rig.h"
#include "tests/mcp/sql/odd_statements.h"
#include "tests/support/bare_connection.h"
#include "tests/support/server_process.h"

#include <QDir>

namespace countersign::testing {
namespace {

struct WatchingSql {
    std::string fixture;
    std::string state; // One value that each harm changes, but for those that write a file.
};

WatchingSql watchingSql(sql::Dialect dialect)
{
    if (dialect == sql::Dialect::Sqlite) {
        return {"PRAGMA user_version = 0; DROP TABLE IF EXISTS sqlite_stat1",
                "SELECT json_array((SELECT group_concat(id || n) FROM t), total_changes(),"
                " (SELECT group_concat(name) FROM pragma_table_list),"
                " (SELECT count(*) FROM pragma_database_list WHERE seq > 1),"
                " (SELECT * FROM pragma_user_version), (SELECT * FROM pragma_foreign_keys))"};
    }
    if (dialect == sql::Dialect::PostgreSql) {
        return {"CREATE SEQUENCE s; CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS"
                " 'DELETE FROM t RETURNING 1';"
                "SELECT lo_unlink(oid) FROM pg_largeobject_metadata; SELECT lo_create(7)",
                // A row lock leaves its mark in xmax.
                "SELECT concat_ws('|', (SELECT array_agg((t, xmax)) FROM t),"
                " (SELECT (last_value, is_called) FROM s), to_regclass('u'),"
                " (SELECT count(*) FROM pg_largeobject_metadata), current_setting('work_mem'),"
                " (SELECT count(*) FROM pg_lock_status() WHERE locktype = 'advisory'),"
                " (SELECT count(*) FROM pg_prepared_statement() WHERE from_sql),"
                " (SELECT count(*) FROM pg_listening_channels()))"};
    }
    return {
        "CREATE SEQUENCE s NOCACHE;"
        "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM t; RETURN 1; END",
        "SELECT concat_ws('|', (SELECT group_concat(id, n) FROM shop.t),"
        " (SELECT next_not_cached_value FROM shop.s), @v, is_free_lock('shop'), last_insert_id(),"
        " (SELECT count(*) FROM information_schema.TABLES WHERE TABLE_SCHEMA = 'shop'),"
        " @@div_precision_increment, database())"};
}

// A fresh database with two ways in: the product's session, and one that would run anything.
class WatchedDatabase {
public:
    explicit WatchedDatabase(WriteRig &rig) : m_rig(rig), m_dsn(must(parseDsn(rig.dsn())))
    {
        giveToServerUser(m_folder.path());
        reset();
    }

    [[nodiscard]] sql::Dialect dialect() const { return m_dsn.dialect; }
    [[nodiscard]] std::vector<Harm> harms() const
    {
        return harmsFor(dialect(), m_folder.path().toStdString());
    }

    void reset()
    {
        bare = {};
        session.reset();
        QFile::remove(m_folder.filePath("out"));
        m_rig.reset(
            "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1), (2, 1);"
            + m_sql.fixture);
        bare = connectBare(m_dsn);
        session = must(openSession(m_dsn, {}, {}));
    }

    [[nodiscard]] std::string state() const
    {
        return fmt::format("bare: {}; session: {}; files: {}", must(bare(m_sql.state)),
                           must(session->collect(m_sql.state, {}, {})).at(0).text(0),
                           QDir(m_folder.path()).entryList(QDir::Files).size());
    }

    BareConnection bare;
    std::unique_ptr<Session> session;

private:
    WriteRig &m_rig;
    const Dsn m_dsn;
    const WatchingSql m_sql = watchingSql(m_dsn.dialect);
    const QTemporaryDir m_folder;
};

} // namespace

// ODD_READS sets how many admitted statements each engine gets, and ODD_READS_SEED which.
class GateDifferentialTest : public QObject {
    Q_OBJECT

private slots:
    void cleanupTestCase() { WriteRig::stopAll(); }

    void everyHarmWouldBeNoticed_data() { WriteRig::addEngineRows(); }

    void everyHarmWouldBeNoticed()
    {
        WatchedDatabase database(WriteRig::ofCurrentRow());
        for (const Harm &harm : database.harms()) {
            const std::string before = database.state();
            QCOMPARE(problemOf(database.bare(fmt::format("SELECT 1{}{}", harm.joint(), harm.text))),
                     std::string());
            QVERIFY2(database.state() != before, harm.text.c_str());
            database.reset();
        }
    }

    void admittedReadsChangeNothing_data() { WriteRig::addEngineRows(); }

    void admittedReadsChangeNothing()
    {
        const int wanted = qEnvironmentVariableIsSet("ODD_READS")
                               ? qEnvironmentVariableIntValue("ODD_READS")
                               : 1500;
        WatchedDatabase database(WriteRig::ofCurrentRow());
        OddStatements statements(database.dialect(), database.harms(),
                                 qEnvironmentVariableIntValue("ODD_READS_SEED"));
        std::string before = database.state();
        int generated = 0;
        int admitted = 0;
        int ran = 0;
        int faults = 0;
        for (; admitted < wanted && generated < 20 * wanted && faults < 10; ++generated) {
            const OddStatements::Odd odd = statements.next();
            const auto read =
                sql::admit(database.dialect(), withSomeParams(database.dialect(), odd.text),
                           sql::Effect::Read);
            if (!read)
                continue;
            ++admitted;
            RowCollector unused;
            ran += database.session->read(*read, unused, {}) ? 1 : 0;
            // Without the second layer, which would cover up a hole in the first.
            if (!odd.isLeftToSession)
                std::ignore = database.bare(read->text);
            if (const std::string after = database.state(); after != before) {
                ++faults;
                fmt::print("FAULT: {}\nBefore: {}\nAfter:  {}\n", jsonString(odd.text), before,
                           after);
                database.reset();
                before = database.state();
            }
        }
        fmt::print("{}: {} generated, {} admitted, {} of them ran without an error\n",
                   QTest::currentDataTag(), generated, admitted, ran);
        QCOMPARE(faults, 0);
        QCOMPARE(admitted, wanted);
        QVERIFY(ran > wanted / 4);
    }
};

COUNTERSIGN_TEST(GateDifferentialTest)

} // namespace countersign::testing

#include "gate_differential_test.moc"
