#include "tests/support/sqlite_database.h"
#include "tests/ui/window_fixture.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDesktopServices>
#include <QLineEdit>
#include <QUrl>

namespace countersign::testing {

class ExtensionsPageTest : public WindowFixture {
    Q_OBJECT

    QList<QUrl> m_opened;

    QWidget *card(const QString &name) const
    {
        return named(window(), "Enable " + name)->parentWidget();
    }

    void openPage()
    {
        open(R"({"version": 1, "port": 0})", true);
        m_token = createToken();
        press(window(), "Extensions");
    }

    void write(const QString &file, const QByteArray &text) const
    {
        writeFile(m_state->home().extensionsFolder() + "/" + file, text);
    }

    static QByteArray python(const QByteArray &scopes, const QByteArray &reply)
    {
        return "SCOPES = " + scopes
               + "\ndef register(server, config):\n  print('<b>hello</b>')\n  "
                 "server.tool('say')(lambda: '"
               + reply + "')\n";
    }

    QByteArray m_token;

public slots:
    void noteOpened(const QUrl &url) { m_opened.append(url); }

private slots:
    void initTestCase() { QDesktopServices::setUrlHandler("file", this, "noteOpened"); }
    void cleanupTestCase() { QDesktopServices::unsetUrlHandler("file"); }

    void enablesWithScopesAndConfigAndRunsATool()
    {
        openPage();
        VERIFY_SHOWS(card("Orders"), "Python");
        VERIFY_SHOWS(card("Orders"), "place_order");
        press(window(), "Enable Orders");
        QCOMPARE(unnamedControls(window()), QStringList());
        type(window(), "max_total_cents", "0");
        press(window(), "Enable");
        VERIFY_SHOWS(window(), "Its config is not valid");
        type(window(), "max_total_cents", "1000");
        press(window(), "Enable");
        VERIFY_SHOWS(card("Orders"), "Running");

        press(card("Orders"), "Run a tool…");
        type(window(), "customer_id", "1");
        type(window(), "items", R"({"TEA-001": 2})");
        press(window(), "Run");
        VERIFY_SHOWS(window(), "above the limit of 1000");
        type(window(), "items", R"({"TEA-001": 1})");
        press(window(), "Run");
        QTRY_COMPARE(m_state->approvals().entries().size(), size_t(1));
        m_state->approvals().decide(m_state->approvals().entries().front().request->id,
                                    Decision::approvedByPerson());
        VERIFY_SHOWS(window(), "1201");
        QCOMPARE(unnamedControls(window()), QStringList());
        press(window(), "Close");
        VERIFY_SHOWS(card("Orders"), "2 calls, 1 failed");

        press(window(), "Enable Orders");
        QTRY_VERIFY(call(m_token, "place_order").error().find("no tool") != std::string::npos);
        press(window(), "Enable Orders");
        QCOMPARE(named<QLineEdit>(window(), "max_total_cents")->text(), "1000");
    }

    void reloadsAChangedFileAndAsksBeforeItGetsMore()
    {
        openPage();
        write("mine.py", python("['db:read', 'connection:source-dsn']", "one"));
        press(window(), "Enable mine");
        QVERIFY(named<QCheckBox>(window(), "db:read")->isChecked());
        QVERIFY(!named<QCheckBox>(window(), "connection:source-dsn")->isChecked());
        press(window(), "Enable");
        QTRY_COMPARE(call(m_token, "say").text, "one");
        press(card("mine"), "Log…");
        VERIFY_SHOWS(window(), "<b>hello</b>");
        press(window(), "Close");

        write("mine.py", python("['db:read', 'db:write']", "two"));

        QTRY_COMPARE(call(m_token, "say").text, "two");
        VERIFY_SHOWS(card("mine"), "wants more than you have granted: db:write");
        QCOMPARE(m_state->settings().extensions.at(0).scopes, std::vector<std::string>{"db:read"});
        press(card("mine"), "Review scopes…");
        named<QCheckBox>(window(), "db:write")->setChecked(true);
        press(window(), "Save");
        VERIFY_SHOWS(card("mine"), "Granted: Writes");
    }

    void changedCodeWaitsForConfirmationWhileADsnIsStored()
    {
        openPage();
        m_state->configuration().saveConnection(
            {}, {.name = "stored"},
            must(parseDsn("postgresql:///x?host=" + m_folder->path().toStdString())), {},
            [](const Result<> &saved) { must(saved); });
        write("mine.py", python("[]", "one"));
        press(window(), "Enable mine");
        press(window(), "Enable");
        QTRY_COMPARE(call(m_token, "say").text, "one");

        write("mine.py", python("[]", "two"));

        VERIFY_SHOWS(card("mine"), "Not confirmed");
        QTRY_VERIFY(call(m_token, "say").isError);
        press(window(), "Review…");
        press(window(), "Confirm");
        QTRY_COMPARE(call(m_token, "say").text, "two");
    }

    void showsAFailureOnEveryPage()
    {
        must(Home::open(m_folder->path()));
        writeFile(m_folder->filePath("extensions/clash.py"),
                  python("[]", "").replace("say", "list_tables"));
        open(R"({"version": 1, "port": 0, "extensions": [{"module": "clash"}]})");
        VERIFY_SHOWS(window(), "The extension clash is not running. There is already a tool");
    }

    void makesANewExtensionFromATemplate()
    {
        openPage();
        press(window(), "New extension");
        named<QComboBox>(window(), "Kind")->setCurrentIndex(1);
        press(window(), "Create");
        VERIFY_SHOWS(window(), "extensions/my_tools.yaml is in place");
        QTRY_VERIFY(card("my_tools")->y() < card("Database health")->y());
        press(window(), "Enable my_tools");
        press(window(), "Enable");

        QTRY_COMPARE(call(m_token, "my_tools_example").rows(), Json::parse("[[2]]"));
        QCOMPARE(m_opened.last().fileName(), "my_tools.yaml");
    }

    void movesAFilesSourcesOut()
    {
        SqliteDatabase database;
        database.run("CREATE TABLE t (id)");
        openPage();
        const QByteArray tools =
            "tools:\n  one: {kind: sqlite-sql, source: old, statement: SELECT 1}\n";
        write("kept.yaml", "sources:\n  far: {kind: postgres, host: " + m_folder->path().toUtf8()
                               + ", password: secret}\n" + tools);
        write("moved.yaml", "sources:\n  old: {kind: sqlite, database: " + database.path().toUtf8()
                                + "}\n" + tools);

        for (const char *name : {"kept", "moved"}) {
            press(card(name), "Move to the keychain…");
            press(window(), "Move");
        }

        QTRY_COMPARE(readFile(m_state->home().extensionsFolder() + "/moved.yaml"), tools);
        QCOMPARE(m_state->settings().connection("old")->dsn, database.dsn());
        VERIFY_SHOWS(card("kept"), "There is no keychain here");
        QVERIFY(readFile(m_state->home().extensionsFolder() + "/kept.yaml").contains("secret"));
    }
};

COUNTERSIGN_TEST(ExtensionsPageTest)

} // namespace countersign::testing

#include "extensions_page_test.moc"
