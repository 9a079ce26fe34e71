#include "mcp/base/crypto.h"
#include "tests/mcp/settings/configured_home.h"
#include "tests/support/keyring.h"

#include <QSignalSpy>

using namespace countersign;
using namespace countersign::testing;
using Names = std::vector<std::string>;

namespace {

void addIntruder(Settings &settings)
{
    settings.clients.push_back(clientNamed("intruder", {"shop"}));
}

void raiseMode(Settings &settings)
{
    settings.connections.at(0).mode = QueryMode::Admin;
}

void letAgentWrite(Settings &settings)
{
    settings.clients.at(0).scopes = {"mcp:read", "mcp:write"};
}

void letAgentOnlyRead(Settings &settings)
{
    settings.clients.at(0).scopes = {"mcp:read"};
}

} // namespace

// Changes outside the app, over time. rights_review_test has the kinds of change.
class ConfirmationTest : public QObject {
    Q_OBJECT

    Keyring m_keyring;

private slots:
    void initTestCase() { m_keyring.useInThisProcess(); }

    void init()
    {
        m_keyring.start();
        m_keyring.unlock();
    }

    void firstDsnConfirmsWhatIsInEffect()
    {
        ConfiguredHome app;
        app.editOutside([](Settings &settings) { settings.clients = {clientNamed("early")}; });
        QVERIFY(app->effective().client("early"));
        VERIFY_CONTAINS(app->confirmedByFirstDsn().at(0), "\"early\"");

        bool isSaved = false;
        app->saveConnection({}, {.name = "shop"}, markedDsn(), {},
                            [&](const Result<> &outcome) { isSaved = outcome.has_value(); });
        waitFor([&] { return !m_keyring.keysOf(app.home.path()).isEmpty(); });
        app.editFile(addIntruder);
        waitFor([&] { return isSaved; });
        app.restart();
        QVERIFY(app->effective().client("early"));
        QVERIFY(!app->effective().client("intruder"));
        QCOMPARE(app->confirmedByFirstDsn(), Names());
    }

    void raisedRightsWaitAcrossRestartsUntilConfirmed()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        const Settings before = app->effective();
        app.editFile(addIntruder);
        waitFor([&] { return !app->unconfirmed().empty(); });
        app.quit();
        app.editFile(raiseMode);
        app.restart();
        QCOMPARE(app->unconfirmed().size(), 2U);
        QVERIFY(app->effective() == before);
        QCOMPARE(app.confirm(app->unconfirmed()), "");
        QVERIFY(app->effective() == app.onDisk());
        app.restart();
        QVERIFY(app->effective() == app.onDisk());
    }

    void oauthAndALaterExpiryWaitForTheWindow()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        const Instant soon = currentInstant() + std::chrono::days(1);
        QCOMPARE(app.edit([&](Settings &s) { s.clients.at(0).expiry = soon; }), "");
        app.editOutside([](Settings &settings) {
            settings.clients.at(0).expiry.reset();
            settings.oauth = {"https://id.example", "https://db.example/mcp", {}, {"shop"}, false};
        });
        QCOMPARE(app.edit(letAgentWrite), "");
        app.restart();
        QVERIFY(!app->effective().oauth && app->effective().clients.at(0).expiry == soon);

        QCOMPARE(app.confirm(app->unconfirmed()), "");
        QCOMPARE(app.edit([&](Settings &s) { s.clients.at(0).expiry = soon; }), "");
        QCOMPARE(app.edit([](Settings &s) { s.clients.at(0).expiry.reset(); }), "");
        QCOMPARE(app.save("shop", {.name = "store"}, {}, {"agent"}), "");
        app.restart();
        QCOMPARE(app.waiting(), "");
        QCOMPARE(app->effective().oauth->connections, Names{"store"});

        const Settings confirmed = app.onDisk();
        app.editOutside([](Settings &s) { s.oauth->issuer = "https://other.example"; });
        QVERIFY(!app->effective().oauth);
        QCOMPARE(app.discard(), "");
        QVERIFY(app.onDisk() == confirmed && app->effective() == confirmed);
    }

    void confirmsOnlyWhatWasShown()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        app.editOutside(addIntruder);
        const Names shown = app->unconfirmed();
        app.editFile([](Settings &s) { s.clients.at(1).tokenSha256 = sha256Hex("swapped"); });
        VERIFY_CONTAINS(app.confirm(shown), "changed meanwhile");
        QVERIFY(!app->effective().client("intruder"));
    }

    void discardPutsTheFileBack()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        app.edit([](Settings &s) { s.extensions = {{"orders", R"({"b": 1, "a": 2})"}}; });
        Settings before = app.onDisk();
        app.editOutside([](Settings &settings) {
            addIntruder(settings);
            raiseMode(settings);
            letAgentWrite(settings);
            settings.connections[0].dsn = "sqlite:///elsewhere.db";
            settings.extensions[0].config = "{}";
            settings.port = 1234;
        });
        QVERIFY(!app.lookUp("shop"));
        QVERIFY(!app.readDsn("shop"));
        QCOMPARE(app.discard(), "");
        before.port = 1234;
        QVERIFY(app.onDisk() == before);
        QCOMPARE(app.waiting(), "");
        QVERIFY(app.lookUp("shop"));
    }

    void editInTheWindowConfirmsOnlyItself()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        app.editOutside([](Settings &settings) {
            addIntruder(settings);
            raiseMode(settings);
            letAgentWrite(settings);
            settings.clients[0].connections->emplace_back("demo");
        });
        QCOMPARE(app.edit([](Settings &settings) {
            settings.clients[0].scopes.emplace_back("orders:read");
            settings.clients[0].name = "helper";
            settings.clients[1].name = "innocent";
            settings.clients.push_back(clientNamed("mine", {"shop"}));
            settings.connections.push_back({.name = "demo", .dsn = "sqlite:///demo.db"});
        }),
                 "");
        ConnectionSettings form = app->written().connections.at(0);
        form.name = "store";
        form.environment = Environment::Staging;
        QCOMPARE(app.save("shop", form, markedDsn("other"), {"helper", "innocent", "mine"}), "");

        app.restart();
        const Settings &served = app->effective();
        QCOMPARE(served.connections.size(), 2U);
        QVERIFY(served.connections[0].mode == QueryMode::ReadOnly);
        QVERIFY(served.connections[0].environment == Environment::Staging);
        QCOMPARE(served.clients.size(), 2U);
        QCOMPARE(served.clients[0].scopes, (Names{"mcp:read", "orders:read"}));
        QCOMPARE(served.clients[0].connections, Names{"store"});
        QVERIFY(served.clients[1] == clientNamed("mine", {"store"}));
    }

    void removingTheLastDsnConfirmsNothing()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        app.editOutside(addIntruder);
        QCOMPARE(app.remove("shop"), "");
        app.restart();
        QVERIFY(!app->effective().client("intruder"));
        QCOMPARE(app.discard(), "");
        QCOMPARE(m_keyring.keysOf(app.home.path()), QStringList());
        app.editOutside(addIntruder);
        QVERIFY(app->effective().client("intruder"));
    }

    void loweredRightCannotBeRaisedAgain()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        app.edit(letAgentWrite);
        app.editOutside(letAgentOnlyRead);
        QCOMPARE(app->effective().clients.at(0).scopes, Names{"mcp:read"});
        QCOMPARE(app.edit([](Settings &) {}), "");
        app.quit();
        app.editFile(letAgentWrite);
        app.restart();
        QCOMPARE(app.waiting(), R"(Client "agent" gains the scope "mcp:write".)");
    }

    void rightLoweredWhileLockedIsRecordedLater()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        app.edit(letAgentWrite);
        m_keyring.lock();
        const int prompts = m_keyring.promptCount();
        QCOMPARE(app.edit(letAgentOnlyRead), "");
        QCOMPARE(m_keyring.promptCount(), prompts);
        m_keyring.unlock();
        waitFor([&] { return app->keychainState() == KeychainState::Available; });
        app.confirm({"nothing"});
        app.quit();
        app.editFile(letAgentWrite);
        app.restart();
        QCOMPARE(app->effective().clients.at(0).scopes, Names{"mcp:read"});
    }

    void guardFollowsTheKeychainNotTheFile_data()
    {
        QTest::addColumn<bool>("isDeleted");
        QTest::newRow("connections taken out") << false;
        QTest::newRow("file deleted") << true;
    }

    void guardFollowsTheKeychainNotTheFile()
    {
        QFETCH(bool, isDeleted);
        ConfiguredHome app;
        app.addAgentAndShop();
        app.quit();
        if (isDeleted)
            QFile::remove(app.home.settingsFile());
        else
            app.editFile([](Settings &settings) { settings.connections.clear(); });
        app.restart();
        QCOMPARE(app.edit([](Settings &settings) { settings.port = 1; }), "");
        app.editOutside(addIntruder);
        QVERIFY(!app->effective().client("intruder"));
        app.editOutside([](Settings &settings) { settings.connections = {{.name = "shop"}}; });
        app.restart();
        QVERIFY(!app->effective().client("intruder"));
        VERIFY_CONTAINS(problemOf(app.lookUp("shop")), "outside Countersign");
        QCOMPARE(app.confirm(app->unconfirmed()), "");
        QVERIFY(app.lookUp("shop"));
    }

    void fileThatIsBrokenAtStartCostsNoConfirmation()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        const QByteArray sound = readFile(app.home.settingsFile());
        writeFile(app.home.settingsFile(), "");
        app.restart();
        QVERIFY(app->effective() == Settings());
        QVERIFY(!app.lookUp("shop"));
        writeFile(app.home.settingsFile(), sound);
        app.restart();
        QVERIFY(app->effective() == app.onDisk());
    }

    void dsnsWithoutARecordConfirmNothing()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        m_keyring.erase(app.home.path(), "confirmed rights");
        app.restart();
        QCOMPARE(app->unconfirmed().size(), 2U);
        QVERIFY(!app.lookUp("shop"));
    }

    void anotherEnvironmentOrOtherCodeWaits()
    {
        qputenv("TEST_TOKEN", "mine");
        qputenv("TEST_DSN", "sqlite:///mine.db");
        ConfiguredHome app;
        app.addAgentAndShop();
        app.edit([](Settings &settings) {
            settings.clients.push_back({.name = "ci", .tokenEnv = "TEST_TOKEN"});
            settings.connections.push_back({.name = "env", .dsnEnv = "TEST_DSN"});
            settings.extensions.push_back({"orders"});
        });
        qunsetenv("TEST_TOKEN");
        qunsetenv("TEST_DSN");
        app.restart();
        QCOMPARE(app.waiting(), "");

        qputenv("TEST_TOKEN", "theirs");
        qputenv("TEST_DSN", "sqlite:///theirs.db");
        app.code = "0ther";
        app.restart();
        QCOMPARE(app->unconfirmed().size(), 3U);
        QVERIFY(!app->effective().client("ci") && !app->effective().connection("env"));
        QVERIFY(app->effective().extensions.empty());
        QCOMPARE(app.discard(), "");
        QVERIFY(app.onDisk() == app->effective());
        QCOMPARE(app.waiting(), "");
    }

    void lockedAtStartServesNothingUntilUnlocked()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        app.editFile(addIntruder);
        m_keyring.lock();
        app.restart();
        QVERIFY(app->isWaitingForKeychain());
        QCOMPARE(app->keychainState(), KeychainState::Locked);
        QVERIFY(app->effective() == Settings());
        VERIFY_CONTAINS(problemOf(app.lookUp("shop")), "locked");
        VERIFY_CONTAINS(app.edit(raiseMode), "locked");

        m_keyring.unlock();
        waitFor([&] { return !app->isWaitingForKeychain(); });
        QVERIFY(app->effective().client("agent") && !app->effective().client("intruder"));
        QVERIFY(app.lookUp("shop"));
    }

    void silentAtStartServesNothingUntilItAnswers()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        app.quit();
        m_keyring.setPaused(true);
        Configuration configuration(app.home, {});
        const QSignalSpy changes(&configuration, &Configuration::changed);
        configuration.start();
        waitFor([&] { return !changes.isEmpty(); });
        m_keyring.setPaused(false);
        QCOMPARE(configuration.keychainState(), KeychainState::Unknown);
        QVERIFY(configuration.effective() == Settings());
        waitFor([&] { return configuration.effective() == app.onDisk(); });
    }

    void whileItStaysSilentOnlyWhatThePersonConfirmsIsServed()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        app.quit();
        app.editFile(addIntruder);
        const Settings written = app.onDisk();
        m_keyring.setPaused(true);
        auto resume = qScopeGuard([this] { m_keyring.setPaused(false); });
        app.restart();
        QVERIFY(app->isWaitingForKeychain());
        QVERIFY(app->effective() == Settings());
        QCOMPARE(app->unconfirmed().size(), 3U);
        VERIFY_CONTAINS(app.discard(), "does not answer");
        QVERIFY(app.onDisk() == written);

        QCOMPARE(app.confirm(app->unconfirmed()), "");
        QVERIFY(!app->isWaitingForKeychain());
        QVERIFY(app->effective() == written);
        VERIFY_CONTAINS(problemOf(app.lookUp("shop")), "does not answer");
        VERIFY_CONTAINS(app.remove("shop"), "does not answer");
        app.editOutside(letAgentWrite);
        QCOMPARE(app->effective().clients.at(0).scopes, Names{"mcp:read"});

        const Limits admittedWithoutTheRecord;
        resume.dismiss();
        m_keyring.setPaused(false);
        waitFor([&] { return !app->effective().client("intruder"); });
        VERIFY_CONTAINS(problemOf(app.lookUp("shop", admittedWithoutTheRecord)), "Call again");
        QCOMPARE(app->unconfirmed().size(), 2U);
        QVERIFY(app.lookUp("shop"));
    }

    void aHomeWithoutDsnsIsUsableWhileItStaysSilent()
    {
        m_keyring.setPaused(true);
        auto resume = qScopeGuard([this] { m_keyring.setPaused(false); });
        ConfiguredHome app;
        QVERIFY(!app->isWaitingForKeychain());
        QCOMPARE(app.edit([](Settings &s) { s.clients.push_back(clientNamed("agent")); }), "");
        QCOMPARE(app.save({}, {.name = "shop"}, Dsn{.database = "/data/a.db"}, {"agent"}), "");
        QVERIFY(app->effective() == app.onDisk());
        app.editOutside(addIntruder);
        QVERIFY(app->effective().client("agent") && !app->effective().client("intruder"));

        resume.dismiss();
        m_keyring.setPaused(false);
        waitFor([&] { return app->effective() == app.onDisk(); });
        QCOMPARE(m_keyring.keysOf(app.home.path()), QStringList());
    }

    void keychainThatComesLaterBringsItsRecord_data()
    {
        QTest::addColumn<bool>("hasDsnInMemory");
        QTest::newRow("no guard till then") << false;
        QTest::newRow("a record in memory till then") << true;
    }

    void keychainThatComesLaterBringsItsRecord()
    {
        QFETCH(bool, hasDsnInMemory);
        ConfiguredHome app;
        app.addAgentAndShop();
        app.quit();
        m_keyring.stop();
        app.editFile(addIntruder);
        app.restart();
        if (hasDsnInMemory)
            QCOMPARE(app.save({}, {.name = "crm"}, markedDsn("crm")), "");
        QVERIFY(!app.lookUp("shop"));

        const Limits admittedWithoutGuard;
        m_keyring.start();
        VERIFY_CONTAINS(problemOf(app.lookUp("shop", admittedWithoutGuard)), "Call again");
        QVERIFY(!app->effective().client("intruder"));
        QVERIFY(app.lookUp("shop"));
    }
};

COUNTERSIGN_TEST(ConfirmationTest)
#include "confirmation_test.moc"
