#include "tests/support/sqlite_database.h"
#include "tests/ui/window_fixture.h"
#include "ui/activity/activity_model.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLineEdit>
#include <QListView>
#include <QPlainTextEdit>
#include <QTabBar>
#include <QTableView>
#include <QTreeView>

namespace countersign::testing {

class ConnectionsPageTest : public WindowFixture {
    Q_OBJECT

    void runQuery(const QString &sql) const
    {
        named<QPlainTextEdit>(window(), "Query")->setPlainText(sql);
        press(window(), "Run");
    }

private slots:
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

    void dropsATestsFindingsWhenTheAccessChanges()
    {
        open(R"({"version": 1, "port": 0})", true);
        press(window(), "Connections");
        press(window(), "Edit");
        std::ignore = named(window(), "Database file");
        press(window(), "Test");
        VERIFY_SHOWS(window(), "SQLite 3.");

        named<QComboBox>(window(), "Access")->setCurrentText("Read-only");

        QVERIFY(!visibleText(window()).contains("SQLite 3."));
    }

    void readsTheTablesOfANewConnectionOnce()
    {
        SqliteDatabase database;
        database.run("CREATE TABLE t (id)");
        open();
        press(window(), "Add connection");
        type(window(), "Database file", database.path());
        press(window(), "Save");
        std::ignore = named(window(), "Tables");
        runQuery("SELECT 7");
        VERIFY_SHOWS(window(), "1 row");

        press(window(), "Activity");
        const QAbstractItemModel *log = named<QTableView>(window(), "Calls and changes")->model();
        QTRY_COMPARE(log->index(0, ui::ActivityModel::What).data(), "SELECT 7");
        QCOMPARE(log->index(1, ui::ActivityModel::What).data(), "list_tables");
        QVERIFY(log->index(2, ui::ActivityModel::What)
                    .data()
                    .toString()
                    .startsWith("Added the connection test."));
    }

    void alignsNumbersAndTheirHeadingsRight()
    {
        SqliteDatabase database;
        database.run("CREATE TABLE t (n INTEGER, price DECIMAL(5, 2), name TEXT);"
                     "INSERT INTO t VALUES (NULL, NULL, 'a'), (1, NULL, 'b')");
        open();
        press(window(), "Add connection");
        type(window(), "Database file", database.path());
        press(window(), "Save");
        runQuery("SELECT * FROM t");

        const QAbstractItemModel *model = named<QTableView>(window(), "Result")->model();
        for (int column = 0; column < 3; ++column) {
            const QVariant alignment = model->index(0, column).data(Qt::TextAlignmentRole);
            QCOMPARE((alignment.toInt() & Qt::AlignRight) != 0, column < 2);
            QCOMPARE(model->headerData(column, Qt::Horizontal, Qt::TextAlignmentRole), alignment);
        }
    }
};

COUNTERSIGN_TEST(ConnectionsPageTest)

} // namespace countersign::testing

#include "connections_page_test.moc"
