#include "mcp/base/text.h"
#include "tests/extensions/extension_fixture.h"
#include "tests/support/faulty_proxy.h"
#include "tests/support/mariadb_server.h"
#include "tests/support/postgresql_server.h"

namespace countersign::testing {

// An agent that takes an unknown outcome for a failure writes it all again.
class DoubtfulCommitTest : public QObject {
    Q_OBJECT

    static std::string errorOf(const std::string &dsn, const QByteArray &afterTheWrite)
    {
        ExtensionFixture it(dsn);
        it.write("mine.py", "import os\n"
                            "from countersign.extension_api import get_database\n"
                            "def register(server, config):\n"
                            "  @server.tool\n"
                            "  async def add():\n"
                            "    tx = await get_database().transaction().begin()\n"
                            "    await tx.write('INSERT INTO t VALUES (1)')\n    "
                                + afterTheWrite);
        it.enable("mine");
        return it.callApproved("add").error();
    }

private slots:
    void aLostCommitIsNoFailure()
    {
        PostgreSqlServer database;
        database.run("CREATE TABLE t (id int)");
        const FaultyProxy proxy(database.port(), QByteArray("COMMIT\0", 7));

        const std::string error = errorOf(
            replaced(database.dsn(), fmt::format(":{}/", database.port()),
                     fmt::format(":{}/", proxy.port())),
            "try: await tx.commit()\n"
            "    except Exception as error: raise RuntimeError(error, await tx.rollback())\n");

        QCOMPARE(database.run("SELECT count(*) FROM t"), "1");
        VERIFY_CONTAINS(error, "outcome is unknown");
        VERIFY_CONTAINS(error, "'success': False");
        VERIFY_CONTAINS(error, "may or may not have committed");
    }

    void aCrashSaysWhatCouldNotBeRolledBack()
    {
        MariaDbServer database;
        database.run("CREATE TABLE t (id int) ENGINE = MyISAM");

        const std::string error = errorOf(database.dsn(), "os._exit(1)\n");

        QCOMPARE(database.run("SELECT count(*) FROM t"), "1");
        VERIFY_CONTAINS(error, "may or may not have committed");
    }
};

COUNTERSIGN_TEST(DoubtfulCommitTest)

} // namespace countersign::testing

#include "doubtful_commit_test.moc"
