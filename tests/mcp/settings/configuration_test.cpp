#include "tests/mcp/settings/configured_home.h"

#include <QSignalSpy>

using namespace countersign;
using namespace countersign::testing;
using Names = std::vector<std::string>;

// The file's side of Configuration, in a session with no bus at all.
class ConfigurationTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_empty;

private slots:
    void initTestCase()
    {
        qputenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=" + m_empty.filePath("bus").toUtf8());
    }

    void startsOnDefaultsAndWritesNothing()
    {
        ConfiguredHome app;
        QCOMPARE(app->keychainState(), KeychainState::Absent);
        QVERIFY(app->effective() == Settings());
        QVERIFY(!QFile::exists(app.home.settingsFile()));
    }

    void followsEveryWayOfSaving()
    {
        ConfiguredHome app;
        const QSignalSpy changes(app.operator->(), &Configuration::changed);
        for (const int port : {1001, 1002}) {
            app.editFile([port](Settings &settings) { settings.port = port; });
            waitFor([&] { return app->effective().port == port; });
        }
        writeFile(app.home.settingsFile(), R"({"version": 1, "port": 1003})");
        waitFor([&] { return app->effective().port == 1003; });
        QFile::remove(app.home.settingsFile());
        waitFor([&] { return app->effective() == Settings(); });
        QVERIFY(changes.size() >= 4);
    }

    void wrongFileIsKeptAndSoAreTheLastSoundSettings()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        const QByteArray sound = readFile(app.home.settingsFile());
        const QByteArray wrong = "{\n\"version\": 1,\n}";
        writeFile(app.home.settingsFile(), wrong);
        VERIFY_CONTAINS(app.edit([](Settings &settings) { settings.port = 1; }), "line 3");
        VERIFY_CONTAINS(app.save({}, {.name = "crm"}, markedDsn()), "line 3");
        VERIFY_CONTAINS(app->fileProblem(), "line 3");
        QCOMPARE(readFile(app.home.settingsFile()), wrong);
        QVERIFY(app->effective().client("agent"));

        writeFile(app.home.settingsFile(), sound);
        waitFor([&] { return app->fileProblem().empty(); });
        QCOMPARE(app.waiting(), "");
    }

    void editKeepsAnOutsideChangeThatWasNotNoticedYet()
    {
        ConfiguredHome app;
        app.editFile([](Settings &settings) { settings.port = 1234; });
        QCOMPARE(app.edit([](Settings &settings) { settings.approvalWaitSeconds = 7; }), "");
        QCOMPARE(app.onDisk().port, 1234);
        QCOMPARE(app.onDisk().approvalWaitSeconds, 7);
    }

    void refusesAnEditThatWouldNotLoad()
    {
        ConfiguredHome app;
        VERIFY_CONTAINS(app.edit([](Settings &s) { s.clients = {{.name = "no token"}}; }), "token");
        QVERIFY(!app.edit([](Settings &s) { s.extensions = {{"orders", "{broken"}}; }).empty());
        VERIFY_CONTAINS(app.save({}, {.name = "a/b"}, markedDsn()), "A name has");
        VERIFY_CONTAINS(app.save({}, {.name = "shop"}, {}), "Enter the DSN");
        VERIFY_CONTAINS(app.save("gone", {.name = "shop"}, markedDsn()), "removed meanwhile");
        QVERIFY(app->written() == Settings());
        QVERIFY(!QFile::exists(app.home.settingsFile()));
    }

    void connectionGoesToTheChosenClientsOnly()
    {
        ConfiguredHome app;
        app.editOutside([](Settings &settings) {
            settings.connections = {{.name = "old", .dsn = "sqlite:///old.db"}};
            settings.clients = {clientNamed("chosen"), clientNamed("unlisted"),
                                clientNamed("early", {"new"})};
            settings.clients[1].connections.reset();
        });
        QCOMPARE(app.save({}, {.name = " new "}, Dsn{.database = "/new.db"}, {"chosen"}), "");
        const Settings saved = app.onDisk();
        QCOMPARE(saved.clients[0].connections, Names{"new"});
        QCOMPARE(saved.clients[1].connections, Names{"old"});
        QCOMPARE(saved.clients[2].connections, Names());
        QCOMPARE(must(app.readDsn("new")).database, "/new.db");
    }

    void writesTheListOfAClientThatItChanges()
    {
        ConfiguredHome app;
        app.editOutside([](Settings &settings) {
            settings.connections = {{.name = "file", .dsn = "sqlite:///a.db"}};
            settings.clients = {{.name = "a", .tokenEnv = "A"}, {.name = "b", .tokenEnv = "B"}};
        });
        QCOMPARE(app.edit([](Settings &settings) { settings.clients[0].scopes.clear(); }), "");
        QCOMPARE(app.onDisk().clients[0].connections, Names{"file"});
        QVERIFY(!app.onDisk().clients[1].connections);
    }

    void guardsDsnsInMemoryToo()
    {
        ConfiguredHome app;
        const auto addClient = [](Settings &s) { s.clients.push_back(clientNamed("x", {"shop"})); };
        app.addAgentAndShop();
        app.editOutside(addClient);
        QVERIFY(!app->effective().client("x"));
        app.editOutside([](Settings &settings) { settings.connections.clear(); });
        QCOMPARE(app.edit([](Settings &settings) { settings.port = 1; }), "");
        app.editOutside([](Settings &settings) { settings.connections = {{.name = "shop"}}; });
        QVERIFY(!app.lookUp("shop"));
        QCOMPARE(app.confirm(app->unconfirmed()), "");
        QVERIFY(app->effective().client("x"));
        QVERIFY(app.lookUp("shop"));
    }
};

COUNTERSIGN_TEST(ConfigurationTest)
#include "configuration_test.moc"
