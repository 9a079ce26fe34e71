#include "tests/ui/window_fixture.h"
#include "ui/start/autostart.h"

#include <QCheckBox>

namespace countersign::testing {

class AutostartTest : public WindowFixture {
    Q_OBJECT

    [[nodiscard]] static QString entry()
    {
        return QDir::homePath() + "/.config/autostart/countersign.desktop";
    }

    [[nodiscard]] QCheckBox *toggle() const { return named<QCheckBox>(window(), "Start at login"); }

private slots:
    void theSwitchWritesAndRemovesTheEntry()
    {
        open();
        QVERIFY(!toggle()->isChecked());

        QTest::keyClick(toggle(), Qt::Key_Space);

        QVERIFY(toggle()->isChecked());
        VERIFY_CONTAINS(readFile(entry()).toStdString(),
                        fmt::format("\nExec=\"{}\" --hidden --home \"{}\"\n",
                                    QCoreApplication::applicationFilePath().toStdString(),
                                    m_state->home().path().toStdString()));

        m_window = std::make_unique<ui::MainWindow>(*m_state);
        m_window->show();
        QVERIFY(toggle()->isChecked());
        QTest::keyClick(toggle(), Qt::Key_Space);

        QVERIFY(!toggle()->isChecked());
        QVERIFY(!QFile::exists(entry()));
    }

    void aFailureIsShownAndLeavesTheSwitchOff()
    {
        QVERIFY(QDir().mkpath(entry()));
        const auto tidy = qScopeGuard([] { QDir().rmdir(entry()); });
        open();

        QTest::keyClick(toggle(), Qt::Key_Space);

        VERIFY_SHOWS(window(), entry() + " cannot be written");
        QVERIFY(!toggle()->isChecked());
    }

    void anyHomeIsOneArgument()
    {
        const Home home = must(Home::open(m_folder->filePath("é 100% \"a\" $b `c` \\1\nd")));

        must(ui::setStartsAtLogin(home, true));

        VERIFY_CONTAINS(readFile(entry()).toStdString(),
                        "/é 100%% \\\\\"a\\\\\" \\\\$b \\\\`c\\\\` \\\\\\\\1\\nd\"\n");
        QVERIFY(ui::startsAtLogin(home));
        QVERIFY(!ui::startsAtLogin(must(Home::open(m_folder->path()))));
    }

    void anEntryThatTheDesktopTurnedOffIsOff()
    {
        const Home home = must(Home::open(m_folder->path()));
        for (const char *line : {"Hidden=true\n", "X-GNOME-Autostart-enabled=false\n"}) {
            must(ui::setStartsAtLogin(home, true));
            QVERIFY(ui::startsAtLogin(home));

            writeFile(entry(), readFile(entry()) + line);

            QVERIFY(!ui::startsAtLogin(home));
        }
    }
};

COUNTERSIGN_TEST(AutostartTest)

} // namespace countersign::testing

#include "autostart_test.moc"
