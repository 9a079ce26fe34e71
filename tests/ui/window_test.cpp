#include "mcp/base/crypto.h"
#include "mcp/settings/settings_file.h"
#include "tests/support/sqlite_database.h"
#include "tests/ui/window_fixture.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLineEdit>
#include <QListView>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <QTabBar>
#include <QTableView>
#include <QTcpServer>
#include <QTreeView>

namespace countersign::testing {

class WindowTest : public WindowFixture {
    Q_OBJECT

    void runQuery(const QString &sql) const
    {
        named<QPlainTextEdit>(window(), "Query")->setPlainText(sql);
        press(window(), "Run");
    }

private slots:
    void takesANewcomerToAConnectedAgent()
    {
        open();
        press(window(), "Use the demo shop");
        VERIFY_SHOWS(window(), "You have demo.");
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

    void addsEditsAndRemovesAConnectionWithoutARestart()
    {
        SqliteDatabase database;
        database.run("CREATE TABLE t (id)");
        open();
        const QByteArray token = createToken();
        press(window(), "Add connection");
        type(window(), "Database file", m_folder->filePath("typo.db"));
        press(window(), "Test");
        VERIFY_SHOWS(window(), "typo.db does not exist");
        type(window(), "Database file", " " + database.path() + " ");
        press(window(), "Test");
        VERIFY_SHOWS(window(), "SQLite 3.");
        QCOMPARE(unnamedControls(window()), QStringList());
        press(window(), "Save");
        VERIFY_SHOWS(window(), "Reachable");
        QCOMPARE(call(token, "list_connections").rows(),
                 Json::parse(R"([["test","sqlite","production",false,null]])"));

        press(window(), "Edit");
        type(window(), "Name", "orders");
        named<QComboBox>(window(), "Access")->setCurrentIndex(1);
        named<QComboBox>(window(), "Environment")->setCurrentText("Staging");
        press(window(), "Save");
        QTRY_COMPARE(call(token, "list_connections").rows(),
                     Json::parse(R"([["orders","sqlite","staging",true,null]])"));

        press(window(), "Remove this connection");
        press(window(), "Remove");
        VERIFY_SHOWS(window(), "No connections yet");
        QCOMPARE(call(token, "list_connections").rows(), Json::array());
        QVERIFY(QFile::exists(database.path()));
    }

    void aPastedDsnFillsTheFormAndNeverReachesTheFile()
    {
        open();
        press(window(), "Add connection");
        type(window(), "Paste a DSN, or fill in the form",
             "postgresql+psycopg://ann:p%40s%23%2F%3B%27%20%25@[::1]:1/shop?sslmode=require");

        QCOMPARE(named<QLineEdit>(window(), "Host or socket")->text(), "::1");
        QCOMPARE(named<QLineEdit>(window(), "Password")->text(), "p@s#/;' %");
        QCOMPARE(named<QLineEdit>(window(), "Password")->echoMode(), QLineEdit::Password);
        QCOMPARE(named<QComboBox>(window(), "TLS")->currentText(), "Required, not verified");
        VERIFY_SHOWS(window(), "kept only until Countersign quits");
        QCOMPARE(unnamedControls(window()), QStringList());
        type(window(), "Host or socket", m_folder->path());
        press(window(), "Save");

        VERIFY_SHOWS(window(), "Not reachable");
        QVERIFY(!readFile(settingsFile()).contains("ann"));
        press(window(), "Edit");
        QCOMPARE(named<QLineEdit>(window(), "Password")->text(), "p@s#/;' %");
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

    void theConsoleShowsWhatAnAgentWouldGet()
    {
        open(R"({"version": 1, "port": 0})", true);
        const QByteArray token = createToken();
        press(window(), "Connections");
        const QString sql = "SELECT NULL, '', 'NULL', 9007199254740993, '<b>' FROM order_items";
        runQuery(sql);

        VERIFY_SHOWS(window(), "Only the first 1000 rows");
        QAbstractItemModel *model = named<QTableView>(window(), "Result")->model();
        const QAbstractItemModelTester tester(model);
        const auto look = [model](int column) {
            return QVariantList{model->index(0, column).data(),
                                model->index(0, column).data(Qt::FontRole)};
        };
        QVERIFY(look(0) != look(1) && look(0) != look(2));
        QCOMPARE(model->index(0, 3).data(), "9007199254740993");
        QVERIFY(model->index(0, 4).data(Qt::ToolTipRole).toString().contains("&lt;b&gt;"));
        named<QTabBar>(window(), "Show the result as")->setCurrentIndex(1);
        QCOMPARE(named<QPlainTextEdit>(window(), "The reply as an agent gets it")
                     ->toPlainText()
                     .remove('\n'),
                 qt(call(token, "execute_query", {{"query", sql.toStdString()}}).text));

        runQuery("DELETE FROM orders");
        VERIFY_SHOWS(window(), "DELETE changes data");
        runQuery(
            "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n FROM s) SELECT count(*) FROM s");
        press(window(), "Stop");
        VERIFY_SHOWS(window(), "The call was cancelled");
    }

    void browsesTheSchema()
    {
        open(R"({"version": 1, "port": 0})", true);
        press(window(), "Connections");
        const QAbstractItemModelTester listTester(
            named<QListView>(window(), "Connections")->model());
        auto *tree = named<QTreeView>(window(), "Tables");
        QCOMPARE(tree->model()->rowCount(), 6);

        type(window(), "Find a table", "PROD");
        const QModelIndex products = tree->model()->index(0, 0);
        tree->expand(products);

        QTRY_COMPARE(tree->model()->rowCount(products), 6);
        const QAbstractItemModelTester treeTester(tree->model());
        QCOMPARE(tree->model()->index(1, 0, products).data(), "sku");
        tree->setCurrentIndex(products);
        QTest::keyClick(tree, Qt::Key_Return);
        VERIFY_SHOWS(window(), "80 rows");
    }

    void aClickOnAPageFocusesNoneOfItsControls()
    {
        open(R"({"version": 1, "port": 0})", true);
        press(window(), "Connections");
        named<QPlainTextEdit>(window(), "Query")->setFocus();

        press(window(), "Clients");

        QCOMPARE(window()->focusWidget(), window());
    }

    void theKeyboardReachesEveryControlAndEachHasAName()
    {
        open(R"({"version": 1, "port": 0})", true);
        createToken();
        for (const Qt::Key page : {Qt::Key_1, Qt::Key_2, Qt::Key_3, Qt::Key_4, Qt::Key_5}) {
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
};

COUNTERSIGN_TEST(WindowTest)

} // namespace countersign::testing

#include "window_test.moc"
