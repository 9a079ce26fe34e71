#include "mcp/settings/settings_file.h"
#include "tests/ui/window_fixture.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>
#include <QScrollArea>

namespace countersign::testing {

class ClientsPageTest : public WindowFixture {
    Q_OBJECT

    // The apps' files go into a home of the test's own.
    void openPage()
    {
        QDir().mkpath(m_folder->filePath("user/.cursor"));
        qputenv("HOME", m_folder->filePath("user").toUtf8());
        open(QFile::exists(settingsFile()) ? readFile(settingsFile())
                                           : "{\"version\": 1, \"port\": 0}",
             true);
        press(window(), "Clients");
    }

    [[nodiscard]] QString cursorFile() const { return m_folder->filePath("user/.cursor/mcp.json"); }
    [[nodiscard]] QString cursorStatus() const
    {
        return named(window(), "Connect Cursor")->accessibleDescription();
    }

    [[nodiscard]] QByteArray confirmConnecting() const
    {
        press(window(), "Connect");
        if (!QTest::qWaitFor([this] { return !window()->findChild<QDialog *>(); }, 20'000))
            qWarning("%s", qPrintable(visibleText(window())));
        return QRegularExpression("cs_[0-9a-f]{48}")
            .match(readFile(cursorFile()))
            .captured()
            .toUtf8();
    }

private slots:
    void connectsAnAppAndThenReplacesItsToken()
    {
        openPage();
        const QByteArray before = "{\n  \"mcpServers\": {\"other\": {}}\n}\n";
        writeFile(cursorFile(), before);
        QTRY_COMPARE(cursorStatus(), "Connect");
        QTRY_COMPARE(named(window(), "Connect Codex")->accessibleDescription(), "Not found");
        QTest::keyClick(named(window(), "Connect Cursor"), Qt::Key_Return);
        VERIFY_SHOWS(window(), "The change to ~/.cursor/mcp.json");
        QCOMPARE(unnamedControls(window()), QStringList());
        press(window(), "Cancel");
        QCOMPARE(readFile(cursorFile()), before);
        QVERIFY(m_state->settings().clients.empty());

        press(window(), "Connect Cursor");
        named<QCheckBox>(window(), "Ask to write")->setChecked(false);
        const QByteArray first = confirmConnecting();

        VERIFY_SHOWS(window(), "Cursor is set up");
        VERIFY_SHOWS(window(), "Reads: demo");
        QTRY_COMPARE(cursorStatus(), "✓ Set up");
        QCOMPARE(call(first, "list_connections").rows().size(), size_t(1));
        QVERIFY(!readFile(settingsFile()).contains(first));

        press(window(), "Connect Cursor");
        VERIFY_SHOWS(window(), "its old one stops working");
        QVERIFY(!visibleText(window()).contains(first));
        const QByteArray second = confirmConnecting();

        QCOMPARE(m_state->settings().clients.size(), size_t(1));
        VERIFY_SHOWS(window(), "Reads: demo");
        QVERIFY(call(first, "list_connections").isError
                && !call(second, "list_connections").isError);
    }

    void makesNoTokenForAFileThatItCannotChange()
    {
        openPage();
        press(window(), "Connect Cursor");
        VERIFY_SHOWS(window(), "The new file");
        type(window(), "Name", "<b>");
        press(window(), "Connect");
        VERIFY_SHOWS(window(), "A name has");
        QVERIFY(!QFile::exists(cursorFile()));

        type(window(), "Name", "Editor");
        writeFile(cursorFile(), "{\n oops");
        press(window(), "Connect");
        VERIFY_SHOWS(window(), "not valid JSON at line 2");
        QVERIFY(m_state->settings().clients.empty());

        VERIFY_SHOWS(window(), "Would go into");
        writeFile(cursorFile(), "{}");
        press(window(), "Look again");
        QVERIFY(!call(confirmConnecting(), "list_connections").isError);
        QVERIFY(m_state->settings().client("Editor"));
    }

    void changesRightsWithoutANewToken()
    {
        openPage();
        const QByteArray token = createToken();
        press(window(), "Change the rights of My agent");
        type(window(), "Name", "Night job");
        type(window(), "Other scopes", "orders:read, orders:ship");
        named<QCheckBox>(window(), "Ask to change the schema (admin)")->setChecked(true);
        named<QCheckBox>(window(), "demo")->setChecked(false);
        named<QComboBox>(window(), "Expires")->setCurrentText("In a week");
        press(window(), "Save");

        VERIFY_SHOWS(window(), "Expires in 7 days");
        const ClientSettings saved = must(loadSettings(settingsFile())).clients.at(0);
        QCOMPARE(saved.name, "Night job");
        QCOMPARE(Json(saved.scopes),
                 Json::array({"mcp:read", "mcp:write", "mcp:admin", "orders:read", "orders:ship"}));
        QCOMPARE(call(token, "list_connections").rows(), Json::array());

        press(window(), "Change the rights of Night job");
        press(window(), "Save");
        QVERIFY(must(loadSettings(settingsFile())).clients.at(0) == saved);
    }

    void scrollingALongFormChangesNothingAndHidesNoProblem()
    {
        Settings many{.port = 0, .clients = {{.name = "ci", .tokenEnv = "UNSET"}}};
        for (int i = 0; i < 60; ++i)
            many.connections.push_back({.name = "db" + std::to_string(i), .dsnEnv = "UNSET"});
        must(saveSettings(settingsFile(), many));
        openPage();
        press(window(), "Change the rights of ci");
        auto *expiry = named<QComboBox>(window(), "Expires");
        QTRY_VERIFY(!expiry->visibleRegion().isEmpty());
        QWheelEvent scroll({}, {}, {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(expiry, &scroll);
        QCOMPARE(expiry->currentText(), "Never");

        type(window(), "Name", "no/name");
        expiry->window()->findChild<QScrollArea *>()->ensureWidgetVisible(
            named<QCheckBox>(window(), "db59"));
        QVERIFY(expiry->visibleRegion().isEmpty());
        press(window(), "Save");

        const QList<QLabel *> labels = expiry->window()->findChildren<QLabel *>();
        QTRY_VERIFY(std::ranges::any_of(labels, [](const QLabel *label) {
            return label->text().startsWith("A name has") && !label->visibleRegion().isEmpty();
        }));
    }

    void expiryWithdrawsWhatWaits()
    {
        openPage();
        PendingCall write(
            m_state->http().port, "/mcp", createToken(), "tools/call",
            {{"name", "execute_write_query"},
             {"arguments", {{"query", "UPDATE products SET stock = 0 WHERE id = 1"}}}});
        QTRY_COMPARE_WITH_TIMEOUT(m_state->approvals().entries().size(), size_t(1), 20'000);

        m_state->configuration().edit(
            [](Settings &settings) {
                settings.clients.at(0).expiry = currentInstant() + std::chrono::seconds(2);
            },
            {});

        QCOMPARE(write.reply().status(), "cancelled");
        VERIFY_SHOWS(window(), "Expired");
        QTRY_VERIFY(m_state->approvals().entries().empty());
    }

    void remembersTheLastCallOverARestart()
    {
        openPage();
        QVERIFY(!call(createToken(), "list_connections").isError);
        VERIFY_SHOWS(window(), "Connected");
        m_window.reset();
        m_state.reset();

        openPage();

        VERIFY_SHOWS(window(), "Seen 1 minute ago");
    }

    void theKeyboardReachesEveryControl()
    {
        openPage();
        createToken();
        QCOMPARE(unnamedControls(window()), QStringList());
        QStringList reached;
        for (int tab = 0; tab < 40; ++tab) {
            QTest::keyClick(m_window->windowHandle(), Qt::Key_Tab);
            reached << QApplication::focusWidget()->accessibleName();
        }
        for (const char *name : {"Connect Claude Code", "Connect Codex", "Copy only the token",
                                 "Change the rights of My agent", "Revoke the token of My agent"})
            QVERIFY2(reached.contains(name), name);
    }
};

COUNTERSIGN_TEST(ClientsPageTest)

} // namespace countersign::testing

#include "clients_page_test.moc"
