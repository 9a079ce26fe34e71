#include "mcp/base/text.h"
#include "tests/mcp/preview/write_rig.h"

#include <QRegularExpression>

namespace countersign::testing {

class PreviewTest : public QObject {
    Q_OBJECT

    using Lines = QList<std::pair<QString, QString>>;

    static std::vector<std::string> valuesOf(const Lines &lines, const QStringList &keys)
    {
        std::vector<std::string> values;
        for (const auto &[key, value] : lines) {
            if (keys.contains(key))
                values.push_back(value.toStdString());
        }
        return values;
    }

    static std::string numbersTo(const WriteRig &rig, int last)
    {
        if (rig.engine() == "postgresql")
            return fmt::format("SELECT generate_series(1, {}) AS n", last);
        if (rig.engine() == "mariadb")
            return fmt::format("SELECT seq AS n FROM seq_1_to_{}", last);
        return fmt::format("WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE "
                           "n < {}) SELECT n FROM up",
                           last);
    }

private slots:
    void cleanupTestCase() { WriteRig::stopAll(); }

    void showsAndUndoes_data()
    {
        QTest::addColumn<QString>("engine");
        QTest::addColumn<Lines>("lines");
        const QRegularExpression head(R"(^(.*) \[(\w+)\])");
        const QRegularExpression entry(R"(\n(no undo|\w+) (.*(?:\n .*)*))");
        for (const QString &text :
             QString(readFile(testFile("data/previews.txt"))).split("\n== ").mid(1)) {
            Lines lines;
            for (const auto &match : entry.globalMatch(text))
                lines.append({match.captured(1), match.captured(2)});
            for (const char *engine : WriteRig::engines) {
                if (head.match(text).captured(2).contains(engine[0]))
                    QTest::addRow("%s: %s", engine, qPrintable(head.match(text).captured(1)))
                        << engine << lines;
            }
        }
    }

    void showsAndUndoes()
    {
        QFETCH(Lines, lines);
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic(joined(valuesOf(lines, {"given"}), ";"));
        const Printout before = rig.printout();
        const auto statements = valuesOf(lines, {"write"});
        const auto params = valuesOf(lines, {"params"});

        WriteRig::Waiting write =
            params.empty() ? rig.ask(statements) : rig.ask(statements[0], Json::parse(params[0]));
        const Preview preview = write.preview();
        const Printout whileWaiting = rig.printout();
        const std::optional<ToolReply> reply = rig.approve(write);
        if (!reply)
            std::ignore = rig.approve(write, Decision::deniedByPerson({}));

        QVERIFY2(preview.sections.size() == statements.size(), preview.headline.c_str());
        QCOMPARE(textOf(whileWaiting), textOf(before));
        const auto grids = valuesOf(lines, {"rows", "cannot"});
        const auto reasons = valuesOf(lines, {"cannot"});
        for (size_t i = 0; i < preview.sections.size(); ++i) {
            const Preview::Section &section = preview.sections[i];
            if (!grids.empty() && contains(reasons, grids.at(i)))
                VERIFY_CONTAINS(section.whyUnavailable, grids[i]);
            else
                QCOMPARE(section.whyUnavailable + (grids.empty() ? "" : gridOf(section)),
                         grids.empty() ? "" : grids[i]);
        }
        for (const std::string &headline : valuesOf(lines, {"says"}))
            QCOMPARE(preview.headline, headline);
        const auto warnings = valuesOf(lines, {"warns"});
        QVERIFY2(preview.warnings.size() == warnings.size(), joined(preview.warnings).c_str());
        for (size_t i = 0; i < warnings.size(); ++i)
            VERIFY_CONTAINS(preview.warnings[i], warnings[i]);

        QVERIFY2(reply, gridOf(write.preview().difference.value_or(Preview::Section())).c_str());
        if (const auto failure = valuesOf(lines, {"fails"}); !failure.empty()) {
            VERIFY_CONTAINS(reply->error(), failure[0]);
            QCOMPARE(textOf(rig.printout()), textOf(before));
            return;
        }
        QVERIFY2(reply->status() == "committed", reply->text.c_str());
        const WriteRig::Undoing undoing = rig.undo(write.asked.request->id);
        if (const auto why = valuesOf(lines, {"no undo"}); !why.empty()) {
            QVERIFY(preview.undo == Preview::Undo::Impossible);
            VERIFY_CONTAINS(preview.undoNote, why[0]);
            VERIFY_CONTAINS(undoing.reply.error(), "no undo record");
            return;
        }
        QVERIFY2(preview.undo
                     == (reasons.empty() ? Preview::Undo::Possible : Preview::Undo::Likely),
                 preview.undoNote.c_str());
        QVERIFY2(undoing.reply.status() == "committed", undoing.reply.text.c_str());
        QCOMPARE(textOf(rig.printout()), textOf(before));
    }

    void keepsTheReplyOfAnInsertWhoseKeysItAsksFor_data() { WriteRig::addEngineRows(); }

    void keepsTheReplyOfAnInsertWhoseKeysItAsksFor()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic("CREATE TABLE note (id COUNTER, n int)");

        const ToolReply plain =
            rig.server().write({{"query", "INSERT INTO note (n) VALUES (5), (6) -- two"}});
        const ToolReply returning = rig.server().write(
            {{"query", "INSERT INTO note (n) VALUES (?) RETURNING n"}, {"params", {7}}});

        VERIFY_CONTAINS(plain.text, R"("columns":[],"column_types":[],"rows":[],"row_count":2,)");
        QCOMPARE(returning.json["columns"], Json({"n"}));
        QCOMPARE(returning.rows(), Json::parse("[[7]]"));
    }

    void movesNoSequenceFiresNoTriggerAndLocksNoRow()
    {
        WriteRig &rig = WriteRig::of("postgresql");
        rig.resetToMusic(
            "CREATE SEQUENCE s; CREATE FUNCTION tick() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN "
            "PERFORM nextval('s'); RETURN NEW; END$$;"
            "CREATE TRIGGER ticks BEFORE UPDATE ON track FOR EACH ROW EXECUTE FUNCTION tick()");

        WriteRig::Waiting write = rig.ask("UPDATE track SET price = nextval('s') WHERE id < 3");

        QCOMPARE(rig.run("SELECT is_called FROM s"), "f");
        // A row lock, even one that has ended, leaves its mark in xmax.
        QCOMPARE(rig.run("SELECT count(*) FROM track WHERE id = 2 AND xmax::text <> '0'"), "0");
        QCOMPARE(rig.run("SELECT count(*) FROM pg_locks WHERE relation = 'track'::regclass"), "0");
        QCOMPARE(rig.approve(write)->status(), "committed");
    }

    void isNotHeldUpByAnotherWritersLocks_data()
    {
        WriteRig::addEngineRows({"postgresql", "mariadb"});
    }

    void isNotHeldUpByAnotherWritersLocks()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic();
        const auto rival = rig.beginRival("UPDATE track SET name = 'held'");

        WriteRig::Waiting write = rig.ask("DELETE FROM artist WHERE id = 3");

        QCOMPARE(write.preview().headline, "Deletes 1 of 3 rows from artist");
        QCOMPARE(rig.approve(write, Decision::deniedByPerson({}))->status(), "denied");
    }

    void countsALargeWriteAndItsCascades_data() { WriteRig::addEngineRows(); }

    void countsALargeWriteAndItsCascades()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic(
            fmt::format("CREATE INDEX by_track ON play (track_id);"
                        "INSERT INTO track (id, artist_id) SELECT n + 100, 3 FROM ({0}) numbers;"
                        "INSERT INTO play SELECT id, id FROM track WHERE id BETWEEN 101 AND 107",
                        numbersTo(rig, 12'000)));
        for (const char *sql :
             {"DELETE FROM artist WHERE id = 3", "DELETE FROM track WHERE id > 100"}) {
            WriteRig::Waiting write = rig.ask(sql);
            const Preview preview = write.preview();
            const bool isDirect = preview.sections.at(0).rowCount == 12'000;
            const ToolReply reply = *rig.approve(write, isDirect ? Decision::approvedByPerson()
                                                                 : Decision::deniedByPerson({}));

            QCOMPARE(joined(preview.warnings, " "),
                     std::string("Foreign keys also update 7 rows in play.")
                         + (isDirect ? "" : " Foreign keys also delete 12,001 rows from track."));
            QCOMPARE(preview.sections[0].sample.size(), isDirect ? maxSampleRows : 1);
            VERIFY_CONTAINS(preview.undoNote, "more than 10,000 rows");
            QCOMPARE(reply.status(), isDirect ? "committed" : "denied");
        }
        QCOMPARE(rig.run("SELECT count(*) FROM track"), "4");
    }

    void estimatesTheSizeOfALargeTable()
    {
        WriteRig &rig = WriteRig::of("postgresql");
        rig.resetToMusic("INSERT INTO track (id) SELECT generate_series(5, 3503); ANALYZE track");
        WriteRig::Waiting write = rig.ask("UPDATE track SET name = 'x' WHERE id <= 12");
        QCOMPARE(write.preview().headline, "Updates 12 of about 3,500 rows in track");
        QCOMPARE(rig.approve(write)->status(), "committed");
    }

    void showsWhereALongValueChanges()
    {
        WriteRig &rig = WriteRig::of("sqlite");
        rig.resetToMusic("UPDATE artist SET name = printf('%.*c', 50000, 'é') || 'old'");
        WriteRig::Waiting write =
            rig.ask("UPDATE artist SET name = replace(name, 'old', 'new') WHERE id = 1");
        const Preview::Row row = write.preview().sections.at(0).sample.at(0);

        QVERIFY(row.before[1].text.ends_with("éold… (100,003 bytes in all)"));
        QVERIFY(row.after[1].text.ends_with("énew… (100,003 bytes in all)"));
        QVERIFY(row.after[1].text.starts_with("…é"));
        QCOMPARE(rig.approve(write)->status(), "committed");
    }

    void givesUpAtItsTimeLimit()
    {
        WriteRig &rig = WriteRig::of("sqlite");
        rig.resetToMusic();
        TestServer server(rig.dsn());
        server.settings.connections[0].queryTimeoutSeconds = 1;
        server.apply();

        const PendingCall call = server.startTool(
            "execute_write_query",
            {{"query", "DELETE FROM play WHERE id IN (WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL "
                       "SELECT n + 1 FROM up) SELECT max(n) FROM up)"}});

        QCOMPARE(server.approver.next().preview->sections.at(0).whyUnavailable,
                 "Finding its rows took more than 1 s.");
    }

    void saysThatOdbcHasNoPreview()
    {
        WriteRig &rig = WriteRig::of("postgresql");
        rig.resetToMusic();
        TestServer server(rig.odbcDsn());
        PendingCall call = server.startTool("execute_write_query", {{"query", "DELETE FROM play"}});
        const auto asked = server.approver.next();
        asked.approve();

        VERIFY_CONTAINS(asked.preview->sections.at(0).whyUnavailable, "ODBC");
        QCOMPARE(call.reply().status(), "committed");
    }

    void followsRowSecurity()
    {
        WriteRig &rig = WriteRig::of("postgresql");
        rig.resetToMusic();
        rig.useClerk();
        rig.run("GRANT ALL ON ALL TABLES IN SCHEMA public TO clerk; ALTER TABLE track ENABLE ROW "
                "LEVEL SECURITY;"
                "CREATE POLICY own ON track USING (id <> 2)");
        const auto previewOf = [&rig](const char *sql) {
            WriteRig::Waiting write = rig.ask(sql);
            std::ignore = rig.approve(write, Decision::deniedByPerson({}));
            return write.preview();
        };

        QCOMPARE(gridOf(previewOf("UPDATE track SET name = 'x' WHERE id < 3").sections.at(0)),
                 "id=1 name='one'→'x'");
        const Preview parent = previewOf("DELETE FROM artist WHERE id = 1");
        QCOMPARE(joined(parent.warnings),
                 "Foreign keys may cascade to rows of track that this account cannot see.");
        QVERIFY(parent.undo == Preview::Undo::Impossible);
        rig.run("CREATE POLICY more ON track FOR UPDATE USING (true)");
        VERIFY_CONTAINS(previewOf("UPDATE track SET name = 'x'").sections.at(0).whyUnavailable,
                        "policies");
    }

    void knowsWhatAMariaDbAccountCannotSee()
    {
        WriteRig &rig = WriteRig::of("mariadb");
        rig.resetToMusic(
            "CREATE DATABASE other; CREATE TABLE other.fan (artist_id int REFERENCES shop.artist "
            "(id) ON DELETE CASCADE);"
            "CREATE TRIGGER ticks BEFORE UPDATE ON play FOR EACH ROW SET NEW.id = NEW.id");
        const auto previewOf = [&rig](const char *grants, const char *sql) {
            rig.useClerk();
            rig.run(grants);
            WriteRig::Waiting write = rig.ask(sql);
            std::ignore = rig.approve(write, Decision::deniedByPerson({}));
            return write.preview();
        };
        const char *usual = "GRANT SELECT, INSERT, UPDATE, DELETE ON shop.* TO clerk";
        const char *seesAll = "GRANT SELECT, INSERT, UPDATE, DELETE ON shop.* TO clerk; GRANT "
                              "REFERENCES ON *.* TO clerk";

        VERIFY_CONTAINS(previewOf(usual, "DELETE FROM artist WHERE id = 3").undoNote,
                        "GRANT REFERENCES");
        QVERIFY(previewOf(usual, "UPDATE artist SET name = 'x' WHERE id = 3").undo
                == Preview::Undo::Possible);
        VERIFY_CONTAINS(
            joined(previewOf(usual, "UPDATE play SET track_id = 2 WHERE id = 1").warnings),
            "trigger ticks");
        VERIFY_CONTAINS(previewOf(seesAll, "DELETE FROM artist WHERE id = 3").undoNote,
                        "rows of fan");
        QVERIFY(previewOf(seesAll, "DELETE FROM track WHERE id = 4").undo
                == Preview::Undo::Possible);
        VERIFY_CONTAINS(
            previewOf("GRANT SELECT, DELETE ON shop.* TO clerk", "DELETE FROM play WHERE id = 1")
                .undoNote,
            "lacks a right");
    }

    void promisesNoUndoThatAnIndexedColumnWouldPrevent_data()
    {
        QTest::addColumn<QString>("column");
        QTest::newRow("set on update") << "timestamp DEFAULT '2001-01-01' ON UPDATE now()";
        QTest::newRow("generated") << "int AS (n * 2) STORED";
    }

    void promisesNoUndoThatAnIndexedColumnWouldPrevent()
    {
        QFETCH(QString, column);
        WriteRig &rig = WriteRig::of("mariadb");
        rig.reset(fmt::format("CREATE TABLE note (id int PRIMARY KEY, n int, follows {}, KEY "
                              "(follows)); INSERT INTO note (id, n) VALUES (1, 1)",
                              column.toStdString()));
        rig.useClerk();
        rig.run("GRANT ALL ON shop.* TO clerk");

        WriteRig::Waiting write = rig.ask("UPDATE note SET n = 2 WHERE id = 1");

        QCOMPARE(rig.approve(write).value().status(), "committed");
        QCOMPARE(rig.undo(write.asked.request->id).reply.status(), "failed");
        VERIFY_CONTAINS(write.preview().undoNote, "GRANT REFERENCES");
    }

    void insertsForAnAccountThatMayNotRead_data()
    {
        WriteRig::addEngineRows({"postgresql", "mariadb"});
    }

    void insertsForAnAccountThatMayNotRead()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        rig.resetToMusic();
        rig.useClerk();
        rig.run("GRANT INSERT ON artist TO clerk");

        WriteRig::Waiting write = rig.ask("INSERT INTO artist VALUES (4, 'Di')");

        QCOMPARE(gridOf(write.preview().sections.at(0)), "+id=4 name='Di'");
        VERIFY_CONTAINS(write.preview().undoNote, "may not read");
        QCOMPARE(rig.approve(write)->status(), "committed");
    }
};

COUNTERSIGN_TEST(PreviewTest)

} // namespace countersign::testing

#include "preview_test.moc"
