#include "tests/ui/window_fixture.h"

#include <QAbstractButton>
#include <QDialog>
#include <QFileDialog>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTableView>

namespace countersign::testing {

class KeyboardTest : public WindowFixture {
    Q_OBJECT

    static constexpr Qt::Key pageKeys[] = {Qt::Key_1, Qt::Key_2, Qt::Key_3, Qt::Key_4, Qt::Key_5};

    static void key(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(QApplication::focusWindow(), key, modifiers);
    }

    void openDemo()
    {
        open(R"({"version": 1, "port": 0})", true);
        QTRY_VERIFY(m_window->isActiveWindow());
    }

private slots:
    void aClickOnAPageFocusesNoneOfItsControls()
    {
        openDemo();
        press(window(), "Connections");
        named<QPlainTextEdit>(window(), "Query")->setFocus();

        press(window(), "Clients");

        QCOMPARE(window()->focusWidget(), window());
    }

    void theKeyboardReachesEveryControlAndEachHasAName()
    {
        openDemo();
        createToken();
        for (const Qt::Key page : pageKeys) {
            QTest::keyClick(window(), page, Qt::ControlModifier);
            QTest::qWait(100);
            QCOMPARE(unnamedControls(window()), QStringList());
            QSet<QWidget *> reached;
            for (int tab = 0; tab < 40; ++tab) {
                QTest::keyClick(m_window->windowHandle(), Qt::Key_Tab);
                reached.insert(QApplication::focusWidget());
            }
            for (QWidget *widget : window()->findChildren<QWidget *>()) {
                // Arrow keys move within the group of pages.
                const bool isStop =
                    widget->isVisible() && (widget->focusPolicy() & Qt::TabFocus) != 0
                    && !widget->focusProxy() && !widget->property("checkable").toBool();
                QVERIFY2(!isStop || reached.contains(widget),
                         qPrintable(widget->accessibleName() + widget->metaObject()->className()));
            }
        }
    }

    void enterPressesTheButtonThatHasTheFocus()
    {
        openDemo();
        createToken();
        named(window(), "Change the rights of My agent")->setFocus();
        key(Qt::Key_Return);
        type(window(), "Name", "Renamed");
        QWidget *cancel = named(window(), "Cancel");

        QKeyEvent held(QEvent::KeyPress, Qt::Key_Return, {}, {}, true);
        QApplication::sendEvent(cancel, &held);
        QVERIFY(cancel->isVisible());
        QTest::keyClick(cancel, Qt::Key_Return);

        QTRY_VERIFY(!window()->findChild<QDialog *>());
        QCOMPARE(m_state->settings().clients.at(0).name, "My agent");
    }

    void aPagesKeyLeadsToWhereItsWorkIs()
    {
        openDemo();
        key(Qt::Key_2, Qt::ControlModifier);
        QCOMPARE(window()->focusWidget(), named(window(), "Query"));
        key(Qt::Key_F, Qt::ControlModifier);
        QCOMPARE(window()->focusWidget(), named(window(), "Find a table"));
        std::ignore = named(window(), "Tables");

        key(Qt::Key_5, Qt::ControlModifier);
        auto *log = named<QTableView>(window(), "Calls and changes");
        QCOMPARE(window()->focusWidget(), log);
        QTRY_VERIFY(log->model()->rowCount() > 1);
        key(Qt::Key_Down);
        QCOMPARE(log->currentIndex().row(), 0);
        std::ignore = named(window(), "Details");
    }

    void tabEntersTheSidebarAtTheOpenPage()
    {
        openDemo();
        key(Qt::Key_3, Qt::ControlModifier);
        key(Qt::Key_Tab);
        QCOMPARE(window()->focusWidget(), named<QPushButton>(window(), "Extensions"));
        key(Qt::Key_Down);
        VERIFY_SHOWS(window(), "Your clients");
    }

    void eachControlShowsThatItHasTheFocus()
    {
        openDemo();
        createToken();
        press(window(), "Connections");
        named<QPlainTextEdit>(window(), "Query")->setPlainText("SELECT 1");
        press(window(), "Run");
        std::ignore = named(window(), "Result");
        std::ignore = named(window(), "Tables");
        for (const Qt::Key page : pageKeys) {
            key(page, Qt::ControlModifier);
            if (page == Qt::Key_5)
                QTRY_VERIFY(named<QTableView>(window(), "Calls and changes")->model()->rowCount()
                            > 0);
            for (int tab = 0; tab < 25; ++tab) {
                key(Qt::Key_Tab);
                QWidget *control = window()->focusWidget();
                const QImage focused = control->grab().toImage();
                window()->setFocus();
                QVERIFY2(
                    control->grab().toImage() != focused,
                    qPrintable(control->accessibleName() + control->metaObject()->className()));
                control->setFocus();
            }
        }
    }

    void noTwoButtonsShareALetter()
    {
        openDemo();
        QList<QWidget *> pages;
        for (const char *name : {"Start", "Connections", "Extensions", "Clients", "Activity"}) {
            press(window(), name);
            for (QWidget *child : window()->findChildren<QWidget *>(Qt::FindDirectChildrenOnly)) {
                if (child->accessibleName() == name)
                    pages << child;
            }
        }
        QCOMPARE(pages.size(), 5);
        // Hidden ones too: a notice can come on any page.
        for (const QWidget *page : pages) {
            QSet<QKeySequence> taken;
            for (const QAbstractButton *button : window()->findChildren<QAbstractButton *>()) {
                const bool isElsewhere = std::ranges::any_of(pages, [&](const QWidget *other) {
                    return other != page && other->isAncestorOf(button);
                });
                if (isElsewhere || button->shortcut().isEmpty())
                    continue;
                QVERIFY2(!taken.contains(button->shortcut()), qPrintable(button->text()));
                taken << button->shortcut();
            }
        }
    }

    void opensTheFileChooser()
    {
        openDemo();
        key(Qt::Key_N, Qt::ControlModifier);
        QWidget *file = named(window(), "Database file");
        file->activateWindow();
        file->setFocus();
        QTRY_VERIFY(file->hasFocus());
        key(Qt::Key_O, Qt::ControlModifier);
        QVERIFY(window()->findChild<QFileDialog *>());
    }
};

COUNTERSIGN_TEST(KeyboardTest)

} // namespace countersign::testing

#include "keyboard_test.moc"
