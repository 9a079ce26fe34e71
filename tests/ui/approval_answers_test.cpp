#include "tests/ui/approval_fixture.h"
#include "ui/widgets/visible_text.h"

#include <QCheckBox>

namespace countersign::testing {

// Which keys and clicks decide a request, and when.
class ApprovalAnswersTest : public ApprovalFixture {
    Q_OBJECT

private slots:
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
};

COUNTERSIGN_TEST(ApprovalAnswersTest)

} // namespace countersign::testing

#include "approval_answers_test.moc"
