#include "tests/support/testing.h"
#include "ui/approval/datum_text.h"
#include "ui/approval/sql_listing.h"
#include "ui/widgets/visible_text.h"

namespace countersign::testing {

// How values and SQL are put into words.
class ApprovalTextTest : public QObject {
    Q_OBJECT

private slots:
    void showsNumberedParametersInTheirPlaces()
    {
        const sql::Statement statement{"UPDATE t SET a = $2 WHERE j ? $1 AND b = $2", {"k", 7}};
        QCOMPARE(ui::SqlListing::of(sql::Dialect::PostgreSql, {&statement, 1}).text(),
                 "UPDATE t SET a = 7 WHERE j ? 'k' AND b = 7");
    }

    void tellsValuesApart()
    {
        using enum Datum::Kind;
        const std::string start(500, 'x');
        const std::tuple<Datum, Datum, const char *> changes[] = {
            {{}, {Text, ""}, "NULL → empty text"},
            {{Text, "NULL"}, {Text, "'NULL'"}, "'NULL' → ''NULL''"},
            {{Text, "a"}, {Text, "a "}, "a → 'a '"},
            {{Number, "1"}, {Text, "1"}, "1 → '1'"},
            {{Binary, "\x01\xFF"}, {Text, "\\x01ff"}, "\\x01ff → '\\x01ff'"},
            {{Text, "a\nb"}, {Text, "a\r\n\u200Bb"}, "a↵b → a‹U+000D›↵‹U+200B›b"},
            {{Number, "2"}, {Unconverted, "2.5"}, "2 → ≈ 2.5"},
            {{}, {SetAtCommit, "now()"}, "NULL → set at commit: now()"},
            {{Text, start + "äöüßé1"}, {Text, start + "äöüßè1"}, "…äöüßé1 → …äöüßè1"},
            {{Binary, start + "a"}, {Binary, start + "b"}, "\\x…787861 → \\x…787862"}};
        for (const auto &[before, after, shown] : changes)
            QCOMPARE(ui::CellText::brief({{before}, {after}}, 0).joined(), shown);
    }

    void reveals_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("shown");
        QTest::newRow("plain") << "Zoë\t東京 😀\r\nb" << "Zoë\t東京 😀\nb";
        QTest::newRow("a lone CR") << "a\rb" << "a‹U+000D›b";
        QTest::newRow("direction") << QString(QChar(0x2066)) + QChar(0x200F) << "‹U+2066›‹U+200F›";
        QTest::newRow("no width") << "a\u200B\uFEFF\u00AD\u3164b"
                                  << "a‹U+200B›‹U+FEFF›‹U+00AD›‹U+3164›b";
        QTest::newRow("false spaces and breaks")
            << "\u00A0\u2028\u0085" << "‹U+00A0›‹U+2028›‹U+0085›";
        QTest::newRow("tags") << "\U000E0041" << "‹U+E0041›";
        QTest::newRow("stacked marks")
            << "e\u0301\u0301\u0301\u0301" << "e\u0301\u0301\u0301‹U+0301›";
    }

    void reveals()
    {
        QFETCH(QString, text);
        QFETCH(QString, shown);
        QCOMPARE(ui::revealed(text.toStdString()), shown);
    }

    void showsValuesAsTheyWillAct()
    {
        const std::vector<sql::Statement> statements{
            {"UPDATE t SET n = n-?,\r\nm = 7/?, s = ?", {-5, 2.0, "a\r\nb"}}};
        QCOMPARE(ui::SqlListing::of(sql::Dialect::Sqlite, statements).text(),
                 "UPDATE t SET n = n-(-5),\nm = 7/2.0, s = 'a‹U+000D›\nb'");
    }

    void revealsALeadingByteOrderMarkInAValue()
    {
        const std::vector<sql::Statement> statements{
            {"DELETE FROM t WHERE a = ? AND \uFEFFb", {"\uFEFFx"}}};
        QCOMPARE(ui::SqlListing::of(sql::Dialect::Sqlite, statements).text(),
                 "DELETE FROM t WHERE a = '‹U+FEFF›x' AND ‹U+FEFF›b");
        QCOMPARE(ui::revealed("\uFEFFx"), "‹U+FEFF›x");
    }
};

COUNTERSIGN_TEST(ApprovalTextTest)

} // namespace countersign::testing

#include "approval_text_test.moc"
