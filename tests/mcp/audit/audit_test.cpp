#include "mcp/audit/audit_store.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

class AuditTest : public QObject {
    Q_OBJECT

    static Result<long long> verify(const QString &path)
    {
        return must(AuditStore::open(path, AuditStore::Access::Read))->verify();
    }

private slots:
    void holdsEveryCallOnce()
    {
        const SqliteDatabase database;
        TestServer server(database.dsn());
        QVERIFY(!server.query("SELECT 1 UNION SELECT 2").isError);
        QVERIFY(server.query("VACUUM").isError);
        QVERIFY(server.call("execute_query").isError);
        QVERIFY(server.call("no_such_tool").isError);
        QVERIFY(!server.call("list_connections").isError);
        QVERIFY(!server.call("list_tables").isError);

        std::string summary;
        for (const Json &entry : server.stopAndReadAuditLog())
            summary += fmt::format("{} {} {} {}\n", stringMember(entry, "client"),
                                   stringMember(entry, "tool"), stringMember(entry, "outcome"),
                                   entry.at("rows").dump());

        QCOMPARE(
            summary,
            "agent execute_query ok 2\nagent execute_query refused 0\nagent execute_query failed "
            "0\n"
            "agent no_such_tool failed 0\nagent list_connections ok 0\nagent list_tables ok 0\n");
        QCOMPARE(QFile::permissions(server.home.auditFile()) & 0x77, QFile::Permissions());
    }

    void showsAlteration_data()
    {
        QTest::addColumn<QString>("alteration");
        QTest::newRow("a changed field") << "UPDATE entries SET rows = 9 WHERE id = 2";
        QTest::newRow("a removed entry") << "DELETE FROM entries WHERE id = 2";
    }

    void showsAlteration()
    {
        QFETCH(QString, alteration);
        const QTemporaryDir folder;
        const QString path = folder.filePath("audit.db");
        // Opened anew for each, as after a restart.
        for (const std::string &detail :
             {std::string("a\0b", 3), std::string("\xEF\xBB\xBF"), std::string("\xFF")})
            must(must(AuditStore::open(path, AuditStore::Access::Append))
                     ->append(std::vector<AuditEntry>{{.statements = "[]", .detail = detail}}));
        QCOMPARE(must(verify(path)), 3);

        SqliteDatabase(path).run(alteration.toStdString());

        VERIFY_CONTAINS(problemOf(verify(path)), "after 1 sound");
    }

    void leavesANewerStoreAlone()
    {
        SqliteDatabase newer;
        newer.run("PRAGMA user_version = 99");
        VERIFY_CONTAINS(problemOf(AuditStore::open(newer.path(), AuditStore::Access::Append)),
                        "newer Countersign");
        QCOMPARE(newer.run("PRAGMA user_version"), "99");
    }
};

COUNTERSIGN_TEST(AuditTest)

} // namespace countersign::testing

#include "audit_test.moc"
