#include "mcp/base/crypto.h"
#include "mcp/settings/settings_file.h"
#include "tests/support/sqlite_database.h"
#include "tests/ui/window_fixture.h"

#include <QPlainTextEdit>
#include <QPushButton>
#include <QScreen>
#include <QTabBar>
#include <QTcpServer>

namespace countersign::testing {

class WindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void takesANewcomerToAConnectedAgent()
    {
        open();
        press(window(), "Use the demo shop");
        VERIFY_SHOWS(window(), "Your connections: demo.");
        const QByteArray token = createToken();
        VERIFY_SHOWS(window(), "Has not called yet");

        QCOMPARE(call(token, "execute_query", {{"query", "SELECT count(*) FROM orders"}}).rows(),
                 Json::parse("[[1200]]"));

        VERIFY_SHOWS(window(), "Connected");
        QVERIFY(!readFile(settingsFile()).contains(token));
        for (const int jsonClient : {1, 2, 3}) {
            named<QTabBar>(window(), "Client")->setCurrentIndex(jsonClient);
            const std::string snippet = named<QPlainTextEdit>(window(), "Configuration to copy")
                                            ->toPlainText()
                                            .toStdString();
            VERIFY_CONTAINS(toJsonText(must(parseJson(snippet))), token.toStdString());
        }
        press(window(), "Revoke the token of My agent");
        press(window(), "Revoke");
        QTRY_VERIFY(!visibleText(window()).contains(token));
        VERIFY_CONTAINS(call(token, "list_tables").error(), "does not know this token");
    }

    void tryItSendsARealWrite()
    {
        open(R"({"version": 1, "port": 0, "approval_wait_seconds": 0})");
        press(window(), "Try it");
        QTRY_COMPARE(m_state->approvals().entries().size(), size_t(1));
        SqliteDatabase demo(m_state->home().demoFile());
        const std::string price = "SELECT price_cents FROM products WHERE sku = 'TEA-001'";
        QCOMPARE(demo.run(price), "690");

        m_state->approvals().decide(m_state->approvals().entries().front().request->id,
                                    Decision::approvedByPerson());

        VERIFY_SHOWS(window(), "You approved");
        QCOMPARE(demo.run(price), "740");
        QVERIFY(must(loadSettings(settingsFile())).clients.empty());
    }

    void offersAnotherPortWhenItsOwnIsBusy()
    {
        QTcpServer other;
        QVERIFY(other.listen(QHostAddress::LocalHost));
        const int port = other.serverPort();
        open(QString(R"({"version": 1, "port": %1})").arg(port).toUtf8());
        VERIFY_SHOWS(window(), QString("Port %1 is in use").arg(port));

        other.close();
        press(window(), "Use this port");

        QCOMPARE(m_state->http().port, port);
        VERIFY_SHOWS(window(), "The server is running");
    }

    void leavesAWrongFileAlone()
    {
        open();
        const QByteArray wrong = R"({"version": 1, "prot": 0})";
        writeFile(settingsFile(), wrong);
        VERIFY_SHOWS(window(), "prot is not a setting");

        press(window(), "Use the demo shop");
        QTRY_VERIFY(visibleText(window()).count("prot is not a setting") > 1);

        QCOMPARE(readFile(settingsFile()), wrong);
    }

    void rightsRaisedInTheFileWaitForTheWindow()
    {
        open();
        press(window(), "Add connection");
        type(window(), "Paste a DSN, or fill in the form",
             "postgresql:///shop?host=" + m_folder->path());
        press(window(), "Save");
        VERIFY_SHOWS(window(), "Not reachable");
        Settings edited = must(loadSettings(settingsFile()));
        edited.clients.push_back(
            {.name = "intruder", .tokenSha256 = sha256Hex("guess"), .connections = {{"shop"}}});

        must(saveSettings(settingsFile(), edited));

        VERIFY_SHOWS(window(), "Rights were raised outside this window");
        VERIFY_CONTAINS(call("guess", "list_connections").error(), "does not know this token");
        press(window(), "Review…");
        VERIFY_SHOWS(window(), "intruder");
        press(window(), "Confirm");
        QTRY_COMPARE(call("guess", "list_connections").rows().size(), size_t(1));
    }

    void fitsASmallScreen()
    {
        constexpr int titleBar = 40;
        open(R"({"version": 1, "port": 0})", true);
        const ui::MainWindow fresh(*m_state);
        QVERIFY(fresh.height() + titleBar <= fresh.screen()->availableSize().height());

        // 1920 by 1080 at twice the size.
        const QSize small(960, 540 - titleBar);
        m_window->resize(small);
        QTRY_COMPARE(m_window->size(), small);
        for (const char *page : {"Start", "Connections", "Extensions", "Clients", "Activity"}) {
            press(window(), page);
            QCoreApplication::processEvents();
            for (const QWidget *control : window()->findChildren<QWidget *>()) {
                const bool hasWords = control->inherits("QTabBar")
                                      || (control->inherits("QPushButton")
                                          && !control->property("text").toString().isEmpty());
                if (control->isVisible() && hasWords)
                    QVERIFY2(control->width() >= control->sizeHint().width(),
                             qPrintable(page + control->accessibleName()));
            }
        }
    }
};

COUNTERSIGN_TEST(WindowTest)

} // namespace countersign::testing

#include "window_test.moc"
