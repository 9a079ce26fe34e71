#include "mcp/audit/audit_log.h"
#include "mcp/audit/retention.h"
#include "mcp/base/crypto.h"
#include "tests/mcp/audit/log_fixture.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

class AuditTest : public QObject {
    Q_OBJECT

    static Result<long long> verify(const QString &path)
    {
        return must(AuditStore::open(path, AuditStore::Access::Read))->verify();
    }

    static std::string changesIn(const std::vector<Json> &log)
    {
        std::string lines;
        for (const Json &entry : log)
            lines += fmt::format("{}: {}\n", stringMember(entry, "outcome"),
                                 stringMember(entry, "detail"));
        return lines;
    }

    static void pruneFully(const ScratchLog &log, const Retention &retention,
                           AuditEntry::Clock::time_point now = AuditEntry::Clock::now())
    {
        while (must(prune(*log.store, retention, 64, now))) {
        }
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
        QTest::addColumn<QString>("finding");
        QTest::newRow("a changed field") << "UPDATE entries SET rows = 9 WHERE id = 3"
                                         << "after 2 sound";
        QTest::newRow("a changed read") << "UPDATE reads SET client = 'x' WHERE id = 4"
                                        << "after 3 sound";
        QTest::newRow("a changed first entry") << "UPDATE reads SET rows = 9 WHERE id = 2"
                                               << "at entry 2";
        QTest::newRow("a removed entry") << "DELETE FROM entries WHERE id = 3"
                                         << "after 3 sound";
        QTest::newRow("a removed start") << "DELETE FROM entries WHERE id = 1"
                                         << "at entry 3";
        QTest::newRow("the end of one chain") << "DELETE FROM entries WHERE id = 5"
                                              << "entry 5 is missing";
        QTest::newRow("all of one chain") << "DELETE FROM entries"
                                          << "entry 5 is missing";
    }

    void showsAlteration()
    {
        QFETCH(QString, alteration);
        QFETCH(QString, finding);
        const QTemporaryDir folder;
        const QString path = folder.filePath("audit.db");
        // Opened anew for each, as after a restart.
        for (const std::string &detail :
             {std::string("a\0b", 3), std::string("\xEF\xBB\xBF"), std::string("\xFF")})
            must(must(AuditStore::open(path, AuditStore::Access::Append))
                     ->append(std::vector<AuditEntry>{{.statements = "[]", .detail = detail},
                                                      loggedRead(detail)}));
        QCOMPARE(must(verify(path)), 6);

        SqliteDatabase(path).run(alteration.toStdString());

        VERIFY_CONTAINS(problemOf(verify(path)), finding.toStdString());
    }

    void opensFormatOneWhole()
    {
        SqliteDatabase old;
        old.run("PRAGMA application_id = 1129539438; PRAGMA journal_mode = WAL; "
                "CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, time_us INTEGER NOT "
                "NULL, client TEXT, user TEXT, connection TEXT, tool TEXT, statements TEXT, "
                "outcome TEXT, detail TEXT, approval_id TEXT, rows INTEGER, duration_us INTEGER, "
                "hash TEXT NOT NULL); PRAGMA user_version = 1");
        std::string hash;
        std::string oldExport;
        int id = 0;
        for (const auto &[outcome, approval] :
             {std::pair("ok", ""), {"asked", "w_1"}, {"approved", "w_1"}, {"committing", "w_1"}}) {
            const std::string statements = R"([{"query":"SELECT 1","params":[]}])";
            const std::string json = fmt::format(
                R"({{"id":{},"time":"2001-09-09T01:46:40.000007Z","client":"ci","connection":"db",)"
                R"("tool":"t","statements":{},"outcome":"{}",{}"rows":1,"duration_us":5)",
                ++id, statements, outcome, *approval != 0 ? R"("approval_id":"w_1",)" : "");
            hash = sha256Hex(hash.append(json).append("}"));
            oldExport += fmt::format(R"({},"hash":"{}"}})", json, hash);
            old.run(fmt::format("INSERT INTO entries VALUES ({}, 1000000000000007, 'ci', '', 'db', "
                                "'t', '{}', '{}', '', '{}', 1, 5, '{}')",
                                id, statements, outcome, approval, hash));
        }
        QCOMPARE(must(verify(old.path())), 4);
        QCOMPARE(old.run("PRAGMA user_version"), "1");

        {
            const auto log = must(AuditLog::open(old.path()));
            log->apply({}, {});
            must(log->recordNow(loggedRead("SELECT 2")));
            must(log->recordNow(loggedRead("SELECT 3")));
        }

        std::string newExport;
        must(must(AuditStore::open(old.path(), AuditStore::Access::Read))
                 ->exportLines([&](std::string_view line) { newExport += line; }));
        QCOMPARE(newExport.substr(0, oldExport.size()), oldExport);
        QCOMPARE(must(verify(old.path())), 7);
        QCOMPARE(listed(old.path()), "ok SELECT 3\nok SELECT 2\nunknown SELECT 1\nok SELECT 1\n");
    }

    void aFloodOfReadsPushesOutOnlyReads()
    {
        const ScratchLog log;
        const Retention retention{std::chrono::days(90), 100'000};
        log.add({loggedStep("w_1", "asked", "DELETE FROM t"), loggedStep("w_1", "denied")});
        const auto flood = [&] {
            for (int round = 0; round < 10; ++round) {
                log.add(std::vector(300, loggedRead("SELECT 1")));
                must(indexForSearch(*log.store, 1000));
                pruneFully(log, retention);
            }
            return must(log.store->value("PRAGMA page_count")).toInt();
        };

        const int pages = flood();

        QVERIFY(flood() < pages * 5 / 4);
        const long long kept = must(verify(log.path));
        QVERIFY2(kept > 400 && kept < 500, qPrintable(QString::number(kept)));
        QCOMPARE(listed(log.path, {.show = AuditFilter::Show::Writes}), "denied DELETE FROM t\n");
        must(log.store->run("DELETE FROM reads WHERE id = (SELECT min(id) FROM reads)"));
        VERIFY_CONTAINS(problemOf(verify(log.path)), "was altered");
    }

    void aShorterRetentionCountsADayLater()
    {
        using std::chrono::days;
        const ScratchLog log;
        const auto now = AuditEntry::Clock::now();
        for (const int age : {40, 20, 1}) {
            for (AuditEntry entry :
                 {loggedRead(fmt::format("read {}", age)),
                  loggedStep(fmt::format("w_{}", age), "denied", fmt::format("write {}", age))}) {
                entry.time = now - days(age);
                log.add({entry});
            }
        }
        const auto left = [&] { return listed(log.path, {.client = "agent"}); };

        pruneFully(log, {days(30)}, now);
        VERIFY_CONTAINS(left(), "denied write 40\nok read 40\n");
        pruneFully(log, {days(30)}, now + days(1));
        QCOMPARE(left(), "denied write 1\nok read 1\ndenied write 20\nok read 20\n");
        QCOMPARE(must(verify(log.path)), 6);

        pruneFully(log, {days(29)}, now + days(1));
        pruneFully(log, {days(1)}, now + days(3));
        VERIFY_CONTAINS(left(), "read 20");
        pruneFully(log, {days(1)}, now + days(4));
        QCOMPARE(left(), "");
        log.add({loggedRead("after all had gone")});
        QCOMPARE(problemOf(verify(log.path)), "");
    }

    void recordsChangesWithoutSecrets()
    {
        TestServer server("sqlite:///shop.db");
        Settings &settings = server.settings;
        settings.connections.front().mode = QueryMode::Admin;
        settings.clients.front().tokenSha256 = sha256Hex("new token");
        settings.connections.push_back({.name = "new"});
        settings.extensions.push_back({.module = "orders", .config = R"({"key":"hunter2"})"});
        server.apply();
        server.apply();
        settings.extensions.front().scopes.emplace_back("a, b");
        settings.clients.clear();
        settings.auditRetentionDays = 1;
        server.service->apply(settings, {"db"});

        QCOMPARE(changesIn(server.stopAndReadAuditLog()),
                 "changed: Changed the client agent. Another token.\n"
                 "changed: Changed the connection db. Access: read-write → admin.\n"
                 "added: Added the connection new. Environment: production. Access: read-only.\n"
                 "added: Added the extension orders. Scopes: db:read. With a config.\n"
                 "removed: Removed the client agent. Scopes: mcp:read, mcp:write. With a token.\n"
                 "changed: Changed the connection db. Another DSN in the keychain.\n"
                 "changed: Changed the extension orders. Scopes: db:read → db:read, \"a, b\".\n"
                 "changed: Changed the settings. Days that the log keeps: its default → 1.\n");
        const QByteArray file = readFile(server.home.auditFile());
        QVERIFY(file.contains("orders"));
        QVERIFY(!file.contains("hunter2") && !file.contains(sha256Hex("new token").c_str()));
    }

    void noticesEditsMadeWhileItWasNotRunning()
    {
        TestServer server("sqlite:///shop.db");
        server.service.reset();
        server.settings.clients.front().scopes = {"mcp:admin"};

        server.service = must(Service::open(server.home, {server.approver}));
        server.service->apply({}); // As while the keychain is locked.
        server.apply();

        QCOMPARE(changesIn(server.stopAndReadAuditLog()),
                 "changed: Changed the client agent. Scopes: mcp:read, mcp:write → mcp:admin. "
                 "Noticed at the start.\n");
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
