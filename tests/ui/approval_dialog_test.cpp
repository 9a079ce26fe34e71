#include "tests/ui/widget_queries.h"
#include "ui/approval/approval_dialog.h"
#include "ui/approval/sql_listing.h"
#include "ui/widgets/visible_text.h"

#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScreen>
#include <QScrollBar>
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
                                "{} {}{};", id, decision.name(),
                                decision.explanation.ends_with("why") ? " with note" : "");
                        });
        QCoreApplication::processEvents();
    }

    void focusAndWait() const
    {
        m_dialog->activateWindow();
        std::ignore = named<QPushButton>(m_dialog.get(), "Approve");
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
        for (const char *text :
             {"Rows are not previewed", "extension's words", "Book it", "TEA-001"})
            VERIFY_SHOWS(m_dialog.get(), text);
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
        QCOMPARE(sql->horizontalScrollBar()->maximum(), 0);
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
            named<QTextEdit>(m_dialog.get(), "In the agent's words, which nobody has checked")
                ->toPlainText();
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
