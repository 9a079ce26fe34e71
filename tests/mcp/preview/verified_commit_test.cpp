#include "tests/mcp/preview/write_rig.h"

#include <thread>

namespace countersign::testing {

// A second writer gets in between the preview and the commit.
class VerifiedCommitTest : public QObject {
    Q_OBJECT

    static Decision forAnyRows()
    {
        return {.kind = Decision::Kind::Approved, .takesAnyRows = true};
    }

    static bool waitUntilBlocked(const WriteRig &rig)
    {
        const char *waiting = rig.engine() == "postgresql"
                                  ? "SELECT count(*) FROM pg_locks WHERE NOT granted"
                                  : "SELECT VARIABLE_VALUE FROM information_schema.GLOBAL_STATUS "
                                    "WHERE VARIABLE_NAME = 'INNODB_ROW_LOCK_CURRENT_WAITS'";
        return QTest::qWaitFor([&] { return rig.run(waiting) != "0"; }, 15'000);
    }

private slots:
    void cleanupTestCase() { WriteRig::stopAll(); }

    void asksAgainWithTheDifference_data()
    {
        QTest::addColumn<QString>("engine");
        QTest::addColumn<QString>("sql");
        QTest::addColumn<QString>("rival");
        QTest::addColumn<QString>("difference");
        const char *rename = "UPDATE track SET name = upper(name) WHERE artist_id = 1";
        const char *cases[][4] = {
            {"a row comes", rename, "UPDATE track SET artist_id = 1 WHERE id = 3",
             "you approved 2 rows, and now there are 3: id=3 name='three'→'THREE' (Now part of the "
             "write)"},
            {"a row goes", rename, "DELETE FROM track WHERE id = 2",
             "now there are 1: id=2 name='two'→'TWO' (No longer part of the write)"},
            {"as many rows, but others", rename,
             "UPDATE track SET artist_id = 3 - artist_id WHERE id IN (2, 3)",
             "id=2 name='two'→'TWO' (No longer part of the write); id=3 name='three'→'THREE' (Now "
             "part of the write)"},
            {"an old value differs only in case", rename,
             "UPDATE track SET name = 'Two' WHERE id = 2",
             "id=2 name='Two'→'TWO' (You saw name 'two' → 'TWO')"},
            {"a subquery gives another value",
             "UPDATE track SET name = (SELECT name FROM artist WHERE id = 2) WHERE id = 1",
             "UPDATE artist SET name = 'Zed' WHERE id = 2",
             "name='one'→'Zed' (You saw name 'one' → 'Bo')"},
            {"a cascade grows", "DELETE FROM artist WHERE id = 3",
             "INSERT INTO track (id, artist_id) VALUES (9, 3)", "the warnings changed"}};
        for (const char *engine : WriteRig::engines) {
            for (const auto &[name, sql, rival, difference] : cases)
                QTest::addRow("%s: %s", engine, name) << engine << sql << rival << difference;
        }
    }

    void asksAgainWithTheDifference()
    {
        QFETCH(QString, sql);
        QFETCH(QString, rival);
        QFETCH(QString, difference);
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic();
        WriteRig::Waiting write = rig.ask(sql.toStdString());
        const ScriptedApprover::Asked first = write.asked;
        rig.run(rival.toStdString());
        const Printout asTheRivalLeftIt = rig.printout();

        // Not offered the first time, so it does not count.
        QVERIFY(!first.preview->offersAnyRows);
        QVERIFY(!rig.approve(write, forAnyRows()));
        first.approve();

        const Preview again = write.preview();
        QCOMPARE(write.asked.request->id, first.request->id);
        QVERIFY(again.offersAnyRows);
        VERIFY_CONTAINS(again.difference->headline + ": " + gridOf(*again.difference),
                        difference.toStdString());
        QCOMPARE(textOf(rig.printout()), textOf(asTheRivalLeftIt));
        QCOMPARE(rig.approve(write)->status(), "committed");
        QCOMPARE(rig.undo(first.request->id).reply.status(), "committed");
        QCOMPARE(textOf(rig.printout()), textOf(asTheRivalLeftIt));
    }

    void letsWhatWasNotShownChange_data() { WriteRig::addEngineRows(); }

    void letsWhatWasNotShownChange()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic();
        WriteRig::Waiting write = rig.ask("UPDATE track SET name = 'x' WHERE id = 1");
        rig.run("UPDATE track SET price = 7");

        QCOMPARE(rig.approve(write).value().status(), "committed");
    }

    void takesWhicheverRowsMatchOnceThatIsApproved_data() { WriteRig::addEngineRows(); }

    void takesWhicheverRowsMatchOnceThatIsApproved()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic();
        WriteRig::Waiting write = rig.ask("DELETE FROM play WHERE id > 1");
        rig.run("INSERT INTO play VALUES (3, 1)");
        QVERIFY(!rig.approve(write));
        rig.run("INSERT INTO play VALUES (4, 1)");

        QCOMPARE(rig.approve(write, forAnyRows()).value().json["row_count"], Json(3));
        QCOMPARE(rig.undo(write.asked.request->id).reply.status(), "committed");
        QCOMPARE(rig.run("SELECT count(*) FROM play"), "4");
    }

    void waitsForAWriterThatIsUnderWay_data()
    {
        WriteRig::addEngineRows({"postgresql", "mariadb"});
    }

    void waitsForAWriterThatIsUnderWay()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic();
        WriteRig::Waiting write = rig.ask("UPDATE track SET price = price + 1 WHERE id = 1");
        for (const bool takesAnyRows : {false, true}) {
            const auto rival = rig.beginRival("UPDATE track SET price = price + 10 WHERE id = 1");
            auto outcome = std::async([&] {
                return rig.approve(write,
                                   takesAnyRows ? forAnyRows() : Decision::approvedByPerson());
            });
            QVERIFY(waitUntilBlocked(rig));
            must(rival->commit({}));

            QCOMPARE(outcome.get().has_value(), takesAnyRows);
        }
        QCOMPARE(rig.run("SELECT price FROM track WHERE id = 1"), "22.00");
    }

    void boundsItsWaitForALock_data() { WriteRig::addEngineRows(); }

    void boundsItsWaitForALock()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic();
        TestServer server(rig.dsn());
        server.settings.connections[0].queryTimeoutSeconds = 2;
        server.apply();
        const auto rival = rig.beginRival("UPDATE track SET name = 'held'");

        const ToolReply reply =
            server.write({{"query", "UPDATE track SET price = 0 WHERE id = 1"}});

        QCOMPARE(reply.status(), "failed");
        VERIFY_CONTAINS(reply.error(), "lock");
    }

    // Whatever the timing, each commit writes the very value that was shown.
    void commitsOnlyWhatWasShownUnderABusyWriter_data()
    {
        WriteRig::addEngineRows({"postgresql", "mariadb"});
    }

    void commitsOnlyWhatWasShownUnderABusyWriter()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic("CREATE TABLE rate (n int); INSERT INTO rate VALUES (0)");
        std::jthread rival([&rig](const std::stop_token &stop) {
            for (int i = 0; i < 5000 && !stop.stop_requested(); ++i) {
                rig.run("UPDATE rate SET n = n + 1");
                std::this_thread::sleep_for(std::chrono::milliseconds(i % 8 * (i / 8 + 4)));
            }
        });
        int askedAgain = 0;
        for (int i = 0; i < 15 || askedAgain == 0; ++i) {
            WriteRig::Waiting write = rig.ask(fmt::format(
                "UPDATE artist SET name = (SELECT n FROM rate) WHERE id = 1 AND {0} = {0}", i));
            while (!rig.approve(write))
                ++askedAgain;
            QCOMPARE(rig.run("SELECT name FROM artist WHERE id = 1"),
                     write.preview().sections.at(0).sample.at(0).after.at(1).text);
            QVERIFY(i < 200);
        }
    }

    void showsWhatATriggerReallyStored_data()
    {
        QTest::addColumn<QString>("engine");
        QTest::addColumn<QString>("trigger");
        const QString function = "CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS "
                                 "'BEGIN UPDATE artist SET name = upper(name) WHERE id = NEW.id "
                                 "AND name <> upper(name); RETURN NULL; END';";
        QTest::newRow("sqlite") << "sqlite"
                                << "CREATE TRIGGER shout AFTER UPDATE ON artist BEGIN UPDATE "
                                   "artist SET name = upper(name) WHERE id = NEW.id; END";
        QTest::newRow("postgresql, deferred")
            << "postgresql"
            << function
                   + "CREATE CONSTRAINT TRIGGER shout AFTER UPDATE ON artist INITIALLY DEFERRED "
                     "FOR EACH ROW EXECUTE FUNCTION shout()";
        QTest::newRow("mariadb") << "mariadb"
                                 << "CREATE TRIGGER shout BEFORE UPDATE ON artist FOR EACH ROW SET "
                                    "NEW.name = upper(NEW.name)";
    }

    void showsWhatATriggerReallyStored()
    {
        QFETCH(QString, trigger);
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic(trigger.toStdString());
        WriteRig::Waiting write = rig.ask("UPDATE artist SET name = 'Eve' WHERE id = 1");

        QVERIFY(!rig.approve(write));

        QCOMPARE(rig.run("SELECT name FROM artist WHERE id = 1"), "Ada");
        VERIFY_CONTAINS(write.preview().difference->headline, "stores other values");
        QCOMPARE(gridOf(write.preview().sections.at(0)), "id=1 name='Ada'→'EVE'");
        QCOMPARE(rig.approve(write).value().status(), "committed");
    }

    void failsAtTheAccountsOwnLimitForLocks_data()
    {
        WriteRig::addEngineRows({"postgresql", "mariadb"});
    }

    void failsAtTheAccountsOwnLimitForLocks()
    {
        QFETCH(QString, engine);
        WriteRig rig(engine.toStdString());
        rig.resetToMusic();
        rig.run(engine == "mariadb" ? "SET GLOBAL innodb_lock_wait_timeout = 1"
                                    : "ALTER ROLE CURRENT_USER SET lock_timeout = '50ms'");
        WriteRig::Waiting write = rig.ask("UPDATE artist SET name = 'Eve' WHERE id = 1");
        const auto rival = rig.beginRival("UPDATE artist SET name = 'Flo' WHERE id = 1");

        const ToolReply reply = rig.approve(write).value();

        QCOMPARE(reply.status(), "failed");
        VERIFY_CONTAINS(lowered(reply.error()), "lock");
    }

    void marksWhatATriggerStoresAnewEachTime()
    {
        WriteRig &rig = WriteRig::of("mariadb");
        rig.resetToMusic("CREATE TABLE log (note text); CREATE TRIGGER stamp BEFORE INSERT ON log "
                         "FOR EACH ROW SET NEW.note = uuid()");
        WriteRig::Waiting write = rig.ask("INSERT INTO log VALUES ('x')");

        QVERIFY(!rig.approve(write));
        QVERIFY(!rig.approve(write));

        QCOMPARE(gridOf(write.preview().sections.at(0)), "+note=<another value each time>");
        QCOMPARE(rig.approve(write).value().status(), "committed");
    }

    // As many rows, and the foreseen one would have kept its value anyway.
    void noticesThatAnotherRowWasTaken_data()
    {
        QTest::addColumn<QString>("engine");
        QTest::addColumn<QString>("view");
        QTest::newRow("postgresql") << "postgresql"
                                    << "CREATE VIEW v_pick AS SELECT CASE WHEN current_query() "
                                       "LIKE 'UPDATE%' THEN 2 ELSE 1 END AS n";
        QTest::newRow("mariadb")
            << "mariadb"
            << "CREATE VIEW v_pick AS SELECT IF(INFO LIKE 'UPDATE%', 2, 1) AS n FROM "
               "information_schema.PROCESSLIST WHERE ID = CONNECTION_ID()";
    }

    void noticesThatAnotherRowWasTaken()
    {
        QFETCH(QString, view);
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic(view.toStdString());
        WriteRig::Waiting write =
            rig.ask("UPDATE artist SET name = 'Ada' WHERE id = (SELECT n FROM v_pick)");
        QCOMPARE(gridOf(write.preview().sections.at(0)), "id=1 name='Ada'");

        QVERIFY(!rig.approve(write));

        QCOMPARE(rig.run("SELECT name FROM artist WHERE id = 2"), "Bo");
        VERIFY_CONTAINS(write.preview().sections.at(0).whyUnavailable, "changed other rows");
        QCOMPARE(rig.approve(write, Decision::deniedByPerson({}))->status(), "denied");
    }

    void keepsItsWordOnUndoForWhicheverRows()
    {
        WriteRig &rig = WriteRig::of("sqlite");
        rig.resetToMusic();
        WriteRig::Waiting write = rig.ask("DELETE FROM play WHERE id > 1");
        rig.run("INSERT INTO play VALUES (3, 1)");
        QVERIFY(!rig.approve(write));
        rig.run("CREATE TRIGGER late AFTER DELETE ON play BEGIN SELECT 1; END");

        QVERIFY(!rig.approve(write, forAnyRows()));

        QVERIFY(write.preview().undo == Preview::Undo::Impossible);
        QCOMPARE(rig.approve(write, forAnyRows()).value().status(), "committed");
    }

    void stopsShowingRowsThatATriggerSkips()
    {
        WriteRig &rig = WriteRig::of("sqlite");
        rig.resetToMusic("CREATE TRIGGER spare BEFORE DELETE ON track WHEN OLD.id = 2 BEGIN SELECT "
                         "RAISE(IGNORE); END");
        WriteRig::Waiting write = rig.ask("DELETE FROM track WHERE id IN (2, 4)");

        QVERIFY(!rig.approve(write));

        QCOMPARE(rig.run("SELECT count(*) FROM track"), "4");
        VERIFY_CONTAINS(write.preview().sections.at(0).whyUnavailable, "changed other rows");
        QCOMPARE(rig.approve(write).value().json["row_count"], Json(1));
    }

    void findsOutADependenceThatAFunctionHides()
    {
        WriteRig &rig = WriteRig::of("postgresql");
        rig.resetToMusic("CREATE FUNCTION plays() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT "
                         "count(*) FROM play'");
        WriteRig::Waiting write = rig.ask(std::vector<std::string>{
            "DELETE FROM play WHERE id = 1", "UPDATE artist SET name = plays() WHERE id = 1"});

        QVERIFY(!rig.approve(write));

        QCOMPARE(rig.run("SELECT count(*) FROM play"), "2");
        VERIFY_CONTAINS(write.preview().sections.at(1).whyUnavailable, "earlier statement");
        QCOMPARE(rig.approve(write).value().status(), "committed");
    }
};

COUNTERSIGN_TEST(VerifiedCommitTest)

} // namespace countersign::testing

#include "verified_commit_test.moc"
