#include "mcp/preview/preview.h"
#include "tests/ui/widget_queries.h"
#include "ui/approval/approval_dialog.h"
#include "ui/approval/datum_text.h"
#include "ui/approval/sql_listing.h"
#include "ui/widgets/visible_text.h"

#include <QAbstractItemModelTester>
#include <QAbstractTextDocumentLayout>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScreen>
#include <QScrollBar>
#include <QTableView>
#include <QTextBlock>

namespace countersign::testing {

class ApprovalDialogTest : public QObject {
    Q_OBJECT

    std::unique_ptr<ui::WaitingApprovals> m_waiting;
    std::unique_ptr<ui::ApprovalDialog> m_dialog;
    std::string m_decisions;

    void ask(const std::string &id, ApprovalRequest request = {.statements = {{"DELETE FROM t"}}})
    {
        request.id = id;
        request.client = "client-" + id;
        request.target = {"shop", Environment::Production, sql::Dialect::Sqlite, "/data/shop.db"};
        request.deadline = std::chrono::steady_clock::now() + std::chrono::minutes(10);
        m_waiting->show(std::make_shared<ApprovalRequest>(std::move(request)),
                        [this, id](const Decision &decision) {
                            m_decisions += fmt::format(
                                "{} {}{}{}{};", id, decision.name(),
                                decision.takesAnyRows ? " any rows" : "",
                                decision.grantsAllowance ? " allowance" : "",
                                decision.explanation.ends_with("why") ? " with note" : "");
                        });
        QCoreApplication::processEvents();
    }

    void askWithPreview(const std::string &id, Preview preview)
    {
        ask(id, {.statements = {{"UPDATE t SET name = 'b'"}}, .awaitsPreview = true});
        fillIn(id, std::move(preview));
    }

    void fillIn(const std::string &id, Preview preview) const
    {
        m_waiting->fillIn(id, std::make_shared<Preview>(std::move(preview)));
        QCoreApplication::processEvents();
    }

    static Data pair(int id, const std::string &name)
    {
        return {{Datum::Kind::Number, std::to_string(id)}, {Datum::Kind::Text, name}};
    }

    static Preview::Section sectionOf(std::string headline, std::vector<Preview::Row> sample)
    {
        const long long count = std::ssize(sample);
        return {std::move(headline), {}, {{"id", true}, {"name"}}, std::move(sample), count};
    }

    [[nodiscard]] QTableView *grid() const { return named<QTableView>(m_dialog.get(), "Rows"); }

    [[nodiscard]] QStringList gridLines() const
    {
        QStringList lines;
        const QAbstractItemModel *model = grid()->model();
        for (int i = 0; i < model->rowCount(); ++i)
            lines << model->index(i, 0).data(Qt::AccessibleTextRole).toString();
        return lines;
    }

    void focusAndWait(const QString &button = "Approve") const
    {
        m_dialog->activateWindow();
        std::ignore = named<QPushButton>(m_dialog.get(), button);
    }

    void key(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::keyClick(m_dialog->windowHandle(), key, modifiers);
    }

private slots:
    void init()
    {
        m_dialog.reset();
        m_waiting = std::make_unique<ui::WaitingApprovals>();
        m_dialog = std::make_unique<ui::ApprovalDialog>(*m_waiting);
        m_decisions.clear();
    }

    void showsAllOfTheRequestAsText()
    {
        ask("1", {.tool = "execute_write_query",
                  .description = "<b>Safe</b>\u202E",
                  .statements = {{"UPDATE t SET a = ?, b = '?' WHERE c = ?", {"o'k", {}}}}});

        QVERIFY(m_dialog->windowTitle().startsWith("Approve write"));
        for (const char *text : {"client-1 wants to write to shop", "Production", "agent's words",
                                 "<b>Safe</b>‹U+202E›", "/data/shop.db",
                                 "UPDATE t SET a = 'o''k', b = '?' WHERE c = NULL", "Expires in "})
            VERIFY_SHOWS(m_dialog.get(), text);
        for (const QLabel *label : m_dialog->findChildren<QLabel *>())
            QCOMPARE(label->textFormat(), Qt::PlainText);
        QCOMPARE(unnamedControls(m_dialog.get()), QStringList());
    }

    void showsNumberedParametersInTheirPlaces()
    {
        const sql::Statement statement{"UPDATE t SET a = $2 WHERE j ? $1 AND b = $2", {"k", 7}};
        QCOMPARE(ui::SqlListing::of(sql::Dialect::PostgreSql, {&statement, 1}).text(),
                 "UPDATE t SET a = 7 WHERE j ? 'k' AND b = 7");
    }

    void saysThatAnExtensionsRowsAreNotPreviewed()
    {
        ask("1",
            {.extension = "restock", .description = "Book it", .details = {{"SKU", "TEA-001"}}});
        for (const char *text : {"Rows are not previewed", "extension's words", "Book it",
                                 "TEA-001", "at most 10,000 rows"})
            VERIFY_SHOWS(m_dialog.get(), text);
    }

    void showsThePreview()
    {
        Preview::Section updates = sectionOf("Updates t", {{{pair(1, "a"), pair(1, "<b>")}}});
        updates.rowCount = 1'000'000;
        askWithPreview("1", {.headline = "Changes <i>three</i> tables",
                             .sections = {updates,
                                          sectionOf("Deletes from u", {{{pair(2, "c"), {}}}}),
                                          sectionOf("Inserts into v", {{{{}, pair(3, "d")}}}),
                                          sectionOf("Deletes no rows", {}),
                                          {"Statement 5", "Its WHERE is volatile."}},
                             .warnings = {"It fires a trigger."},
                             .undoNote = "The table has no key."});

        for (const char *text :
             {"Changes <i>three</i> tables", "It fires a trigger.", "showing 3 of 1,000,002",
              "No preview for 1 of the 5", "Cannot be undone. The table has no key.",
              "UPDATE t SET name = 'b'"})
            VERIFY_SHOWS(m_dialog.get(), text);
        QCOMPARE(gridLines(), QStringList({"Updates t", "id, name", "Row, id: 1, name: a → <b>",
                                           "… and 999,999 more, not shown", "Deletes from u",
                                           "id, name", "Delete, id: 2, name: c", "Inserts into v",
                                           "id, name", "Insert, id: 3, name: d", "Deletes no rows",
                                           "Statement 5", "Its WHERE is volatile."}));
        const QAbstractItemModelTester tester(grid()->model());
        for (const QLabel *label : m_dialog->findChildren<QLabel *>())
            QCOMPARE(label->textFormat(), Qt::PlainText);
        QCOMPARE(unnamedControls(m_dialog.get()), QStringList());
        QVERIFY(!visibleText(m_dialog.get()).contains("To approve, type"));
    }

    void growsToShowTheRows()
    {
        askWithPreview("1", {.sections = {sectionOf("", {6, {{pair(1, "a"), {}}}})}});
        QTRY_COMPARE(grid()->verticalScrollBar()->maximum(), 0);
        QCOMPARE(grid()->visibleRegion().boundingRect(), grid()->rect());
    }

    void saysWhyThereIsNoPreview()
    {
        askWithPreview("1",
                       {.headline = "No preview", .sections = {{"No preview", "It is a view."}}});
        VERIFY_SHOWS(m_dialog.get(), "It is a view.");
        QVERIFY(!m_dialog->findChild<QTableView *>());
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

    void showsARowInFullByKeyboard()
    {
        const std::string start(1990, 'x');
        askWithPreview(
            "1", {.sections = {sectionOf("", {{{pair(1, start + "a"), pair(1, start + "b")}}})}});
        focusAndWait();
        for (int i = 0; i < 10 && !grid()->hasFocus(); ++i)
            key(Qt::Key_Tab);
        key(Qt::Key_Down);
        const auto *detail = named<QTextEdit>(m_dialog.get(), "The selected row in full");
        QVERIFY(detail->toPlainText().contains(qt(start + "a → b")));
        QVERIFY(detail->verticalScrollBar()->value() > 0);
    }

    void fitsTheScreenWhenCrowded()
    {
        Preview::Section wide{.headline = std::string(5000, 'h')};
        Preview::Row row;
        for (int i = 0; i < 500; ++i) {
            wide.columns.push_back({fmt::format("column_{}", i)});
            row.before.push_back({Datum::Kind::Text, "value"});
        }
        wide.sample.assign(maxSampleRows, row);
        Preview preview{.headline = wide.headline,
                        .sections = {1000, sectionOf("Deletes", {{{pair(1, "a"), {}}}})},
                        .warnings = {1000, "It deletes every row."},
                        .offersAnyRows = true,
                        .offersAllowance = true};
        preview.sections.front() = wide;
        askWithPreview("1", preview);

        for (const char *text : {"1,000 warnings", "More columns", "More below"})
            VERIFY_SHOWS(m_dialog.get(), text);
        const QSize screen = m_dialog->screen()->availableSize();
        QVERIFY(m_dialog->width() <= screen.width() && m_dialog->height() <= screen.height());
        grid()->scrollToBottom();
        QTRY_COMPARE(grid()->horizontalScrollBar()->maximum(), 0);
    }

    void approveWaitsForThePreviewAndThenASecondMore()
    {
        for (const char *id : {"1", "2"})
            ask(id, {.statements = {{"DELETE FROM t"}}, .awaitsPreview = true});
        focusAndWait("Deny");
        key(Qt::Key_A, Qt::AltModifier);
        key(Qt::Key_Escape);
        QCOMPARE(m_decisions, "1 denied;");

        focusAndWait("Deny");
        fillIn("2", {.headline = "Deletes no rows"});
        key(Qt::Key_A, Qt::AltModifier);
        QCOMPARE(m_decisions, "1 denied;");
        focusAndWait();
        key(Qt::Key_A, Qt::AltModifier);
        QCOMPARE(m_decisions, "1 denied;2 approved;");
    }

    void offersStartUntickedForEachRequest()
    {
        Preview again{.sections = {sectionOf("Deletes 1 row", {{{pair(1, "a"), {}}}})},
                      .difference = sectionOf("Another writer got there first",
                                              {{{pair(2, "b"), {}}, "No longer matches"}}),
                      .offersAnyRows = true,
                      .offersAllowance = true};
        askWithPreview("1", again);
        askWithPreview("2", again);
        VERIFY_SHOWS(m_dialog.get(), "Another writer got there first");
        QCOMPARE(gridLines().at(2), "Delete, id: 2, name: b, No longer matches");
        focusAndWait();
        key(Qt::Key_W, Qt::AltModifier);
        key(Qt::Key_L, Qt::AltModifier);
        QTRY_VERIFY(
            std::ranges::all_of(m_dialog->findChildren<QCheckBox *>(), &QCheckBox::isChecked));
        key(Qt::Key_A, Qt::AltModifier);
        focusAndWait();
        key(Qt::Key_A, Qt::AltModifier);
        QCOMPARE(m_decisions, "1 approved any rows allowance;2 approved;");
    }

    void takesTheTypedName()
    {
        askWithPreview("1", {.headline = "Drops the table Orders", .nameToType = "Orders"});
        focusAndWait("Deny");
        for (const char *keys : {"", "Order"}) {
            QTest::keyClicks(m_dialog->focusWidget(), keys);
            key(Qt::Key_A, Qt::AltModifier);
            QCOMPARE(m_decisions, "");
        }
        QTest::keyClicks(m_dialog->focusWidget(), "s");
        key(Qt::Key_A, Qt::AltModifier);
        QCOMPARE(m_decisions, "1 approved;");
    }

    void aRefusedUndoCanOnlyBeClosed()
    {
        ask("1", {.awaitsPreview = true, .undoes = "w_1"});
        fillIn("1", {.headline = "This write cannot be undone",
                     .difference =
                         sectionOf("1 row has changed since", {{{pair(1, "a"), pair(1, "b")}}}),
                     .isRefused = true});

        QVERIFY(m_dialog->windowTitle().startsWith("Approve write: undo"));
        VERIFY_SHOWS(m_dialog.get(), "You are undoing a write to shop");
        VERIFY_SHOWS(m_dialog.get(), "1 row has changed since");
        QCOMPARE(gridLines().back(), "Row, id: 1, name: a → b");
        focusAndWait("Close");
        key(Qt::Key_A, Qt::AltModifier);
        press(m_dialog.get(), "Close");
        QCOMPARE(m_decisions, "1 denied;");
    }

    void answers_data()
    {
        QTest::addColumn<int>("answer");
        QTest::addColumn<QString>("decision");
        QTest::newRow("Alt+A") << int(Qt::Key_A) << "1 approved;";
        QTest::newRow("Escape") << int(Qt::Key_Escape) << "1 denied;";
        QTest::newRow("Enter, even on Approve") << int(Qt::Key_Return) << "1 denied;";
    }

    void answers()
    {
        QFETCH(int, answer);
        QFETCH(QString, decision);
        ask("1");
        focusAndWait();
        QCOMPARE(m_dialog->focusWidget(), named(m_dialog.get(), "Deny"));
        named(m_dialog.get(), "Approve")->setFocus();

        key(Qt::Key(answer), answer == Qt::Key_A ? Qt::AltModifier : Qt::NoModifier);

        QCOMPARE(qt(m_decisions), decision);
        QVERIFY(!m_dialog->isVisible());
    }

    void isInertAgainForEachRequestInTheQueue()
    {
        for (const char *id : {"1", "2", "3"})
            ask(id);
        VERIFY_SHOWS(m_dialog.get(), "1 of 3 waiting");
        focusAndWait();
        QWidget *approve = named(m_dialog.get(), "Approve");
        key(Qt::Key_N, Qt::AltModifier);
        QTest::keyClicks(m_dialog->focusWidget(), "why");
        key(Qt::Key_Return);

        key(Qt::Key_A, Qt::AltModifier);
        key(Qt::Key_Escape);
        key(Qt::Key_Space);
        QTest::mouseClick(approve, Qt::LeftButton);
        m_dialog->close();
        QCOMPARE(m_decisions, "1 denied with note;");
        VERIFY_SHOWS(m_dialog.get(), "client-2");

        focusAndWait();
        QKeyEvent held(QEvent::KeyPress, Qt::Key_A, Qt::AltModifier, "a", true);
        QApplication::sendEvent(m_dialog->focusWidget(), &held);
        m_dialog->close();
        QCOMPARE(m_decisions, "1 denied with note;2 denied;");
        QVERIFY(m_dialog->isVisible());
    }

    void anAnswerNeverReachesTheRequestThatTookAnothersPlace()
    {
        ask("1");
        ask("2");
        focusAndWait();
        QWidget *approve = named(m_dialog.get(), "Approve");
        QTest::mousePress(approve, Qt::LeftButton);

        m_waiting->dismiss("1");
        QCoreApplication::processEvents();
        key(Qt::Key_A, Qt::AltModifier);
        focusAndWait();
        QTest::mouseRelease(approve, Qt::LeftButton);

        QCOMPARE(m_decisions, "");
    }

    void saysWhenSqlIsOutOfView_data()
    {
        QTest::addColumn<QString>("padding");
        QTest::newRow("blank lines") << QString(500, '\n');
        QTest::newRow("spaces") << QString(100'000, ' ');
        QTest::newRow("one long word") << "/*" + QString(100'000, 'x') + "*/";
    }

    void saysWhenSqlIsOutOfView()
    {
        QFETCH(QString, padding);
        ask("1",
            {.statements = {{"DELETE FROM t WHERE id = 1" + padding.toStdString() + "OR 1 = 1"}}});

        const auto *sql = named<QPlainTextEdit>(m_dialog.get(), "SQL that will run");
        VERIFY_SHOWS(m_dialog.get(), "More below");
        QVERIFY(sql->toPlainText().remove('\n').endsWith("OR 1 = 1"));
        // Not the scroll bar's range: newer Qt lets a line of nothing but spaces widen that.
        for (QTextBlock block = sql->document()->begin(); block.isValid(); block = block.next()) {
            sql->document()->documentLayout()->blockBoundingRect(block); // Lays it out.
            if (!block.text().trimmed().isEmpty())
                QVERIFY(block.layout()->lineAt(0).naturalTextWidth() <= sql->viewport()->width());
        }
        QVERIFY(m_dialog->height() <= m_dialog->screen()->availableGeometry().height());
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

    void keepsRightToLeftValuesInTheirOrder()
    {
        ask("1", {.statements = {{"INSERT INTO t VALUES ('\u05D0', ?, 7)", {"\u05D1"}}}});
        const QTextBlock block =
            named<QPlainTextEdit>(m_dialog.get(), "SQL that will run")->document()->firstBlock();
        QTRY_COMPARE(block.layout()->lineCount(), 1);
        const auto xOf = [&block](char16_t letter) {
            return block.layout()->lineAt(0).cursorToX(int(block.text().indexOf(letter)),
                                                       QTextLine::Trailing);
        };

        QVERIFY(xOf(0x05D0) < xOf(0x05D1));
        QVERIFY(xOf(0x05D1) < xOf(u'7'));
    }

    void showsValuesAsTheyWillAct()
    {
        const std::vector<sql::Statement> statements{
            {"UPDATE t SET n = n-?,\r\nm = 7/?, s = ?", {-5, 2.0, "a\r\nb"}}};
        QCOMPARE(ui::SqlListing::of(sql::Dialect::Sqlite, statements).text(),
                 "UPDATE t SET n = n-(-5),\nm = 7/2.0, s = 'a‹U+000D›\nb'");
    }

    void breaksAVeryLongReasonIntoParagraphs()
    {
        ask("1", {.description = QString("a\x7F").repeated(2000).toStdString(),
                  .statements = {{"DELETE FROM t"}}});
        const QString shown =
            named<QTextEdit>(m_dialog.get(), "In the agent's words, unchecked")->toPlainText();
        QCOMPARE(shown.count("‹U+007F›"), 2000);
        QVERIFY(shown.indexOf('\n') < 2000 && shown.contains('\n'));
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

COUNTERSIGN_TEST(ApprovalDialogTest)

} // namespace countersign::testing

#include "approval_dialog_test.moc"
