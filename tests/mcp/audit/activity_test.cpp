#include "mcp/audit/audit_export.h"
#include "mcp/base/text.h"
#include "tests/mcp/audit/log_fixture.h"

#include <QRandomGenerator>

namespace countersign::testing {

class ActivityTest : public QObject {
    Q_OBJECT

    using Show = AuditFilter::Show;

    static std::vector<long long> idsFound(AuditStore &store, const AuditFilter &filter)
    {
        std::vector<long long> ids{std::numeric_limits<long long>::max()};
        for (size_t before = 0; std::exchange(before, ids.size()) < ids.size();) {
            for (const Activity &activity : must(findActivities(store, filter, 300, ids.back())))
                ids.push_back(activity.id);
        }
        return {ids.rbegin(), ids.rend() - 1};
    }

private slots:
    void readsAWriteAsOneLine()
    {
        const ScratchLog log;
        log.add({loggedStep("", "checked", "DELETE FROM t"), loggedStep("w_1", "joined"),
                 loggedStep("w_1", "asked", "DELETE FROM t"), loggedStep("w_1", "previewed"),
                 loggedRead("SELECT 1")});
        QCOMPARE(listed(log.path), "ok SELECT 1\nwaiting DELETE FROM t\n");

        log.add({loggedStep("w_1", "approved"), loggedStep("w_1", "ok", "DELETE FROM t"),
                 loggedStep("w_1", "committing"), loggedStep("w_1", "committed"),
                 loggedStep("w_1", "joined"), loggedStep("", "refused", "DROP TABLE t")});

        QCOMPARE(listed(log.path), "refused DROP TABLE t\ncommitted DELETE FROM t\nok SELECT 1\n");
        QCOMPARE(listed(log.path, {.text = "delete"}), "committed DELETE FROM t\n");
        QCOMPARE(listed(log.path, {.show = Show::Reads}), "ok SELECT 1\n");
        QCOMPARE(listed(log.path, {.show = Show::Problems}), "refused DROP TABLE t\n");
        QCOMPARE(listed(log.path, {.show = Show::Changes}), "");
        const ActivityDetails details = must(detailsOf(*log.store, {.writeId = "w_1"}));
        QCOMPARE(details.sql, "DELETE FROM t");
        QCOMPARE(details.steps.size(), size_t(8));
    }

    void listsTheStartOfALongStatement()
    {
        for (const char *filler : {"é", "\"", "\x01", "😀"}) {
            const ScratchLog log;
            for (size_t shift = 0; shift < 6; ++shift) {
                const std::string query =
                    std::string(shift, 'x') + QByteArray(filler).repeated(500).toStdString();
                log.add({loggedRead(query)});
                const std::string gist = must(findActivities(*log.store, {}, 1)).at(0).gist;
                QVERIFY2(gist.size() > 50 && query.starts_with(gist), gist.c_str());
            }
        }
    }

    void findsWhatAPlainScanWould()
    {
        QRandomGenerator random(5);
        const auto pick = [&random](std::initializer_list<const char *> all) {
            return std::string(all.begin()[random.bounded(int(all.size()))]);
        };
        const ScratchLog log;
        const auto start = std::chrono::floor<std::chrono::seconds>(AuditEntry::Clock::now());
        std::vector<std::string> queries;
        std::vector<AuditEntry> entries;
        for (int i = 0; i < 3000; ++i) {
            queries.push_back(fmt::format(
                "SELECT {} FROM {}", random.generate(),
                pick({"\"Track\"", "a_b", "aXb", "100%", "x\ny", "Zoë", "back\\slash", "2^8"})));
            AuditEntry &entry = entries.emplace_back(
                loggedRead(queries.back(), i % 997 == 0 ? "rare" : pick({"ann", "bob"})));
            entry.time = start + std::chrono::seconds(i);
            if (i % 3 == 0)
                entry.approvalId = fmt::format("#{}#", i);
            if (i % 601 == 0)
                entry.ended("failed", "disk on fire");
        }
        log.add(entries);
        QVERIFY(!must(indexForSearch(*log.store, 10'000)));
        QCOMPARE(must(log.store->value("SELECT count(*) FROM blocks")).toInt(), 4);

        for (int round = 0; round < 80; ++round) {
            const QString query = qt(queries[random.bounded(3000)]);
            const int from = random.bounded(7, int(query.size()));
            const QString part = query.mid(from, random.bounded(2, 12));
            AuditFilter filter{.text = round % 8 == 0
                                           ? pick({"ON FIRE", "RAR", "absent", "#9#", ""})
                                           : uppered(part.toStdString()),
                               .client = pick({"", "", "ann", "rare"}),
                               .connection = pick({"", "db"})};
            if (round % 5 == 0)
                filter.show = Show::Problems;
            if (round % 3 == 0)
                filter.since = start + std::chrono::seconds(random.bounded(3000));

            const std::string wanted = lowered(filter.text);
            std::vector<long long> expected;
            for (size_t i = 0; i < entries.size(); ++i) {
                const AuditEntry &entry = entries[i];
                const std::string text =
                    fmt::format("{}|{}|{}|{}|{}|{}|params", queries[i], entry.client, entry.detail,
                                entry.tool, entry.outcome, entry.approvalId);
                if (lowered(text).find(wanted) != std::string::npos
                    && (filter.client.empty() || filter.client == entry.client)
                    && (filter.show == Show::Everything || entry.outcome == "failed")
                    && entry.time >= filter.since.value_or(start))
                    expected.push_back(std::int64_t(i) + 1);
            }
            const std::vector<long long> found = idsFound(*log.store, filter);
            // A lone y or backslash is also part of the JSON that holds a statement.
            if (wanted.size() > 1)
                QVERIFY2(found == expected, filter.text.c_str());
            QVERIFY2(std::ranges::includes(found, expected), filter.text.c_str());
        }
    }

    void countsCallsOverTime()
    {
        using namespace std::chrono_literals;
        const ScratchLog log;
        const AuditEntry::Clock::time_point noon = std::chrono::sys_days(2030y / 1 / 1) + 12h;
        const auto at = [noon](std::chrono::minutes age, AuditEntry entry) {
            entry.time = noon - age;
            return entry;
        };
        log.add({at(48h, loggedRead("a")), at(2min, loggedRead("b"))});
        log.add({at(2min, loggedRead("c")), at(2min, loggedStep("", "refused")),
                 at(0min, loggedStep("", "checked")), at(0min, loggedStep("w_1", "ok"))});

        const CallCounts hour = must(countCalls(*log.store, noon - 1h, noon));
        QCOMPARE(hour.bars.size(), size_t(61));
        QCOMPARE(hour.bars[58].reads, 2);
        QCOMPARE(hour.bars[58].problems, 1);
        QCOMPARE(hour.bars[60].writes, 1);
        QCOMPARE(hour.bars[60].total(), 1);
        const CallCounts all = must(countCalls(*log.store, {}, noon));
        QVERIFY(all.start == noon - 48h && all.step == 30min);
        QCOMPARE(all.bars.front().reads, 1);
    }

    void noCellBecomesAFormula_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("cell");
        for (const QString sign : {"=", "+", "-", "@", "＝"})
            QTest::newRow(qUtf8Printable(sign)) << sign + "1" << "'" + sign + "1";
        QTest::newRow("after blanks") << "\t =1" << "\t '=1";
        QTest::newRow("after another separator") << "a;=1\r@b" << "a;'=1\r'@b";
        QTest::newRow("after a quote") << "a;\"=1" << "a;\"\"'=1";
        QTest::newRow("plain SQL") << "SET a = -1, b=2" << "SET a = -1, b=2";
    }

    void noCellBecomesAFormula()
    {
        QFETCH(QString, text);
        QFETCH(QString, cell);
        QCOMPARE(qt(csvCell(text.toStdString())), '"' + cell + '"');
    }

    void exportsWhatMatchesWithTheRestOfEachWrite()
    {
        const ScratchLog log;
        log.add({loggedRead("=cmd()"), loggedRead("SELECT 2"), loggedStep("w_1", "asked", "cmd"),
                 loggedStep("w_1", "denied")});
        const QString file = log.folder.filePath("out");

        QCOMPARE(must(exportEntries(*log.store, {.text = "cmd"}, ExportFormat::Csv, file)), 3);
        VERIFY_CONTAINS(readFile(file).toStdString(), ",\"execute_query\",\"'=cmd()\",\"ok\",");
        QCOMPARE(QFile::permissions(file) & 0x77, QFile::Permissions());

        QCOMPARE(must(exportEntries(*log.store, {}, ExportFormat::JsonLines, file)), 4);
        const QByteArrayList lines = readFile(file).trimmed().split('\n');
        QCOMPARE(Json::parse(lines.at(3).toStdString()).at("outcome"), Json("denied"));
        VERIFY_CONTAINS(problemOf(exportEntries(*log.store, {}, ExportFormat::Csv, file + "/x")),
                        "cannot be written");
    }
};

COUNTERSIGN_TEST(ActivityTest)

} // namespace countersign::testing

#include "activity_test.moc"
