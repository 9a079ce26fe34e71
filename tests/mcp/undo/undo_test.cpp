#include "mcp/undo/undo_store.h"
#include "tests/mcp/preview/write_rig.h"
#include "tests/support/sqlite_database.h"

#include <QDateTime>
#include <QDir>

namespace countersign::testing {

class UndoTest : public QObject {
    Q_OBJECT

    static std::string commit(const WriteRig &rig, const std::string &sql)
    {
        WriteRig::Waiting write = rig.ask(sql);
        return rig.approve(write).value().json.value("approval_id", "");
    }

    static QString fileOf(const WriteRig &rig, const std::string &id)
    {
        return rig.server().home.undoFolder() + "/" + qt(id) + ".undo";
    }

private slots:
    void cleanupTestCase() { WriteRig::stopAll(); }

    void showsEachTableAndWorksOnce_data() { WriteRig::addEngineRows(); }

    void showsEachTableAndWorksOnce()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic();
        const std::string id = commit(rig, "DELETE FROM artist WHERE id = 2");

        const WriteRig::Undoing undoing = rig.undo(id);

        QCOMPARE(undoing.preview->headline, "Inserts 2 rows and updates 1 in 3 tables");
        QCOMPARE(gridOf(undoing.preview->sections.at(0)), "+id=2 name='Bo'");
        QCOMPARE(gridOf(undoing.preview->sections.at(2)), "id=2 track_id=NULL→3");
        QCOMPARE(undoing.reply.status(), "committed");
        VERIFY_CONTAINS(rig.undo(id).reply.error(), "no undo record");
    }

    void refusesAndShowsWhatHasChanged_data()
    {
        QTest::addColumn<QString>("engine");
        QTest::addColumn<QString>("sql");
        QTest::addColumn<QString>("later");
        QTest::addColumn<bool>("comesAfterThePreview");
        QTest::addColumn<QString>("shown");
        const char *rename = "UPDATE artist SET name = 'x' WHERE id > 1";
        const char *cases[][4] = {
            {"a value, in case alone", rename, "UPDATE artist SET name = 'X' WHERE id = 3",
             "table='artist' row='id = 3' column='name' value='x'→'X' (Changed since)"},
            {"a row is gone", rename, "DELETE FROM artist WHERE id = 3",
             "row='id = 3' column='every one' value='the whole row' (Deleted since)"},
            {"a key is taken", "DELETE FROM play WHERE id = 1", "INSERT INTO play VALUES (1, 4)",
             "table='play' row='id = 1'"},
            {"a nulled row", "DELETE FROM track WHERE id = 1",
             "UPDATE play SET track_id = 2 WHERE id = 1", "value=NULL→2"},
            {"a new row has a child", "INSERT INTO artist VALUES (4, 'Di')",
             "INSERT INTO track (id, artist_id) VALUES (9, 4)", "table='track' row='id = 9'"},
            {"a new key has a child", "UPDATE artist SET id = 4 WHERE id = 3",
             "UPDATE track SET artist_id = 4 WHERE id = 1", "table='track' row='id = 1'"},
            {"a column", rename, "ALTER TABLE artist ADD born int",
             "columns or the key of artist have changed"}};
        for (const char *engine : WriteRig::engines) {
            for (const auto &[name, sql, later, shown] : cases)
                QTest::addRow("%s: %s", engine, name) << engine << sql << later << false << shown;
            QTest::addRow("%s: while the dialog is open", engine)
                << engine << cases[4][1] << cases[4][2] << true << cases[4][3];
        }
    }

    void refusesAndShowsWhatHasChanged()
    {
        QFETCH(QString, sql);
        QFETCH(QString, later);
        QFETCH(bool, comesAfterThePreview);
        QFETCH(QString, shown);
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic();
        const std::string id = commit(rig, sql.toStdString());
        Printout asChanged;
        const std::function<void()> change = [&] {
            rig.run(later.toStdString());
            asChanged = rig.printout();
        };
        if (!comesAfterThePreview)
            change();

        const WriteRig::Undoing undoing = rig.undo(id, comesAfterThePreview ? change : nullptr);

        QVERIFY(undoing.preview->isRefused);
        VERIFY_CONTAINS(undoing.preview->difference->headline
                            + gridOf(*undoing.preview->difference),
                        shown.toStdString());
        QCOMPARE(textOf(rig.printout()), textOf(asChanged));
    }

    void restoresNothingIfOneRowCannotGoBack_data() { WriteRig::addEngineRows(); }

    void restoresNothingIfOneRowCannotGoBack()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic("CREATE UNIQUE INDEX by_name ON track (name)");
        const std::string id = commit(rig, "DELETE FROM artist WHERE id = 1");
        rig.run("UPDATE track SET name = 'two' WHERE id = 4");
        const Printout before = rig.printout();

        QCOMPARE(rig.undo(id).reply.status(), "failed");
        QCOMPARE(textOf(rig.printout()), textOf(before));

        rig.run("UPDATE track SET name = 'four' WHERE id = 4");
        QCOMPARE(rig.undo(id).reply.status(), "committed");
    }

    void withdrawsAPromiseThatTheDatabaseWouldNotKeep_data()
    {
        QTest::addColumn<QString>("engine");
        QTest::addColumn<QString>("given");
        QTest::newRow("sqlite: an orphan")
            << "sqlite" << "PRAGMA foreign_keys = OFF; UPDATE play SET track_id = 99 WHERE id = 1";
        QTest::newRow("mariadb: an orphan")
            << "mariadb"
            << "SET foreign_key_checks = 0; UPDATE play SET track_id = 99 WHERE id = 1; SET "
               "foreign_key_checks = 1";
        QTest::newRow("postgresql: a later check")
            << "postgresql" << "ALTER TABLE play ADD CHECK (id > 1) NOT VALID";
    }

    void withdrawsAPromiseThatTheDatabaseWouldNotKeep()
    {
        QFETCH(QString, given);
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic();
        rig.run(given.toStdString());
        WriteRig::Waiting write = rig.ask("DELETE FROM play WHERE id = 1");

        QVERIFY(!rig.approve(write));

        QCOMPARE(rig.run("SELECT count(*) FROM play"), "2");
        QVERIFY(write.preview().undo == Preview::Undo::Impossible);
        VERIFY_CONTAINS(write.preview().undoNote, "would not take the old rows back");
        QCOMPARE(rig.approve(write).value().status(), "committed");
        QCOMPARE(rig.run("SELECT count(*) FROM play"), "1");
    }

    void takesBackAsManyRowsAsItPromises_data() { WriteRig::addEngineRows(); }

    void takesBackAsManyRowsAsItPromises()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic("CREATE TABLE digit (n int); INSERT INTO digit VALUES (0), (1), (2), (3), "
                         "(4), (5), (6), (7), (8), (9);"
                         "CREATE TABLE many (id int, name varchar(9), PRIMARY KEY (id, name));"
                         "INSERT INTO many SELECT a.n + 10 * b.n + 100 * c.n + 1000 * d.n, 'x' "
                         "FROM digit a, digit b, digit c, digit d");
        const std::string id = commit(rig, "DELETE FROM many");

        QCOMPARE(rig.undo(id).reply.status(), "committed");
        QCOMPARE(rig.run("SELECT sum(id) FROM many"), "49995000");
    }

    void keepsRecordsFromOthersAndForAWeek()
    {
        WriteRig &rig = WriteRig::of("sqlite");
        rig.resetToMusic();
        const std::string id = commit(rig, "DELETE FROM play WHERE id = 1");
        UndoStore &store = rig.server().service->undoRecords();
        QFile file(fileOf(rig, id));
        const auto age = [&file](int hours) {
            return file.setFileTime(QDateTime::currentDateTime().addSecs(-hours * 3600LL),
                                    QFile::FileModificationTime);
        };
        constexpr auto others = QFile::Permissions(0x77);
        QCOMPARE(file.permissions() & others, 0);
        QCOMPARE(QFile::permissions(rig.server().home.undoFolder()) & others, 0);

        QVERIFY(file.open(QFile::ReadOnly) && age(7 * 24 - 2));
        store.removeExpired();
        QVERIFY(store.has(id));
        QVERIFY(age(7 * 24 + 2));
        VERIFY_CONTAINS(rig.undo(id).reply.error(), "7 days");
        store.removeExpired();
        QVERIFY(!file.exists());
    }

    void refusesADamagedRecord()
    {
        WriteRig &rig = WriteRig::of("sqlite");
        rig.resetToMusic();
        const std::string id = commit(rig, "DELETE FROM artist WHERE id = 1");
        writeFile(fileOf(rig, id), readFile(fileOf(rig, id)).chopped(20));

        VERIFY_CONTAINS(rig.undo(id).reply.error(), "damaged");
        QCOMPARE(rig.run("SELECT count(*) FROM artist"), "2");
    }

    void staysWithTheDatabaseThatWasWritten()
    {
        SqliteDatabase other;
        WriteRig rig("sqlite");
        rig.resetToMusic();
        const std::string id = commit(rig, "DELETE FROM play WHERE id = 1");
        rig.server().settings.connections.clear();
        rig.server().addConnection("db", other.dsn());
        rig.server().apply();

        VERIFY_CONTAINS(rig.undo(id).reply.error(), "now leads to");
    }

    void commitsNothingIfTheRecordCannotBeSaved()
    {
        WriteRig rig("sqlite");
        rig.resetToMusic();
        writeFile(rig.server().home.undoFolder(), "a file in the folder's place");
        WriteRig::Waiting write = rig.ask("DELETE FROM play WHERE id = 1");

        VERIFY_CONTAINS(rig.approve(write).value().error(), "undo record cannot be saved");
        QCOMPARE(rig.run("SELECT count(*) FROM play"), "2");
    }
};

COUNTERSIGN_TEST(UndoTest)

} // namespace countersign::testing

#include "undo_test.moc"
