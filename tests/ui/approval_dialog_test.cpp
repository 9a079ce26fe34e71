#include "tests/ui/approval_fixture.h"
#include "ui/approval/request_view.h"
#include "ui/widgets/visible_text.h"

#include <QAbstractItemModelTester>
#include <QAbstractTextDocumentLayout>
#include <QLabel>
#include <QLayout>
#include <QPlainTextEdit>
#include <QScreen>
#include <QScrollBar>
#include <QTableView>
#include <QTextBlock>

namespace countersign::testing {

// What the dialog shows.
class ApprovalDialogTest : public ApprovalFixture {
    Q_OBJECT

private slots:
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

    void tightensOnAShortScreen()
    {
        // 1920 by 1080 at twice the size, less a title bar.
        constexpr int room = 500;
        askWithPreview("1", {.headline = "Deletes all 9 rows",
                             .sections = {sectionOf("", {9, {{pair(1, "a"), {}}}})},
                             .warnings = {5, "Foreign keys delete more."},
                             .offersAllowance = true});
        auto *view =
            dynamic_cast<ui::RequestView *>(m_dialog->findChild<QPlainTextEdit *>()->parent());
        const auto spareHeight = [this] {
            m_dialog->layout()->invalidate();
            m_dialog->layout()->activate();
            return room - m_dialog->layout()->minimumHeightForWidth(820);
        };
        QVERIFY(spareHeight() < 0);

        view->fit(772, spareHeight);

        QVERIFY(spareHeight() >= 0);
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

    void breaksAVeryLongReasonIntoParagraphs()
    {
        ask("1", {.description = QString("a\x7F").repeated(2000).toStdString(),
                  .statements = {{"DELETE FROM t"}}});
        const QString shown =
            named<QTextEdit>(m_dialog.get(), "In the agent's words, unchecked")->toPlainText();
        QCOMPARE(shown.count("‹U+007F›"), 2000);
        QVERIFY(shown.indexOf('\n') < 2000 && shown.contains('\n'));
    }
};

COUNTERSIGN_TEST(ApprovalDialogTest)

} // namespace countersign::testing

#include "approval_dialog_test.moc"
