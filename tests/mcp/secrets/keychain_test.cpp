#include "mcp/secrets/keychain.h"
#include "tests/mcp/settings/configured_home.h"
#include "tests/support/keyring.h"

#include <QTimer>

#include <future>

using namespace countersign;
using namespace countersign::testing;
using Names = std::vector<std::string>;

class KeychainTest : public QObject {
    Q_OBJECT

    [[nodiscard]] QString keys(const ConfiguredHome &app) const
    {
        return m_keyring.keysOf(app.home.path()).join(", ");
    }

    Keyring m_keyring;

private slots:
    void initTestCase()
    {
        m_keyring.useInThisProcess();
        // Where QtKeychain, left alone, would prefer KWallet.
        qputenv("XDG_CURRENT_DESKTOP", "KDE");
        qputenv("KDE_SESSION_VERSION", "5");
    }

    void init()
    {
        m_keyring.start();
        m_keyring.unlock();
    }

    void storesAcrossRestartsAndInNoFile()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        QCOMPARE(keys(app), "confirmed rights, shop");
        QCOMPARE(app.newDsns, Names{"shop"});
        QCOMPARE(qgetenv("KDE_SESSION_VERSION"), "5");
        QVERIFY(app.anyFileHolds("shop"));
        QVERIFY(!app.anyFileHolds("marker"));

        app.quit();
        m_keyring.stop();
        m_keyring.start();
        app.restart();
        QCOMPARE(app->keychainState(), KeychainState::Available);
        QVERIFY(!app->isInMemoryOnly("shop"));
        QVERIFY(app->effective() == app->written());
        QCOMPARE(must(app.lookUp("SHOP")), formatDsn(markedDsn()));
        QCOMPARE(must(app.readDsn("shop")).password, markerPassword);
    }

    void anotherHomeCannotReachIt()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        ConfiguredHome copy;
        writeFile(copy.home.settingsFile(), readFile(app.home.settingsFile()));
        copy.restart();
        VERIFY_CONTAINS(problemOf(copy.lookUp("shop")), "holds no DSN");
    }

    void replacesTheDsnOnlyWhenGivenOne()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        app.newDsns.clear();
        QCOMPARE(app.save("shop", {.name = "shop", .maxRows = 5}, {}), "");
        QCOMPARE(app.save("shop", {.name = "Shop"}, markedDsn()), "");
        QCOMPARE(app.newDsns, Names());
        QCOMPARE(app.save("Shop", {.name = "shop"}, markedDsn("other")), "");
        QCOMPARE(app.newDsns, Names{"shop"});
        QCOMPARE(must(app.readDsn("shop")).database, "other");
    }

    void renameMovesTheEntryAndAllReferences()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        app.edit([](Settings &s) { s.extensions = {{.module = "orders", .connection = "shop"}}; });
        QCOMPARE(app.save("shop", {.name = "Läden 2"}, {}, {"agent"}), "");
        QCOMPARE(keys(app), "confirmed rights, läden 2");
        app.restart();
        QCOMPARE(app.waiting(), "");
        QCOMPARE(app->effective().clients.at(0).connections, Names{"Läden 2"});
        QCOMPARE(app->effective().extensions.at(0).connection, "Läden 2");
        QCOMPARE(must(app.lookUp("Läden 2")), formatDsn(markedDsn()));
    }

    void renameOntoAnotherConnectionIsRefused()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        QCOMPARE(app.save({}, {.name = "crm"}, markedDsn("crm")), "");
        VERIFY_CONTAINS(app.save("shop", {.name = "CRM"}, {}), "already");
        VERIFY_CONTAINS(app.save({}, {.name = "crm"}, markedDsn()), "already");
        QCOMPARE(must(app.readDsn("crm")).database, "crm");
    }

    void deleteLeavesNothingBehind()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        QCOMPARE(app.save({}, {.name = "crm"}, markedDsn("crm")), "");
        QCOMPARE(app.remove("shop"), "");
        QCOMPARE(keys(app), "confirmed rights, crm");
        QCOMPARE(app.onDisk().clients.at(0).connections, Names());
        QCOMPARE(app.save("crm", {.name = "crm"}, Dsn{.database = "/data/crm.db"}), "");
        QCOMPARE(app.onDisk().connections.at(0).dsn, "sqlite:///data/crm.db");
        QCOMPARE(keys(app), "");
    }

    void failedSaveOfTheFileLosesNoDsn()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        for (const char *name : {"shop", "renamed"}) {
            VERIFY_CONTAINS(app.save("shop", {.name = name, .maxRows = 0}, markedDsn("other")),
                            "max_rows");
            QCOMPARE(keys(app), "confirmed rights, shop");
            QCOMPARE(must(app.readDsn("shop")).database, "shop");
        }
        app.editOutside([](Settings &settings) { settings.connections.clear(); });
        VERIFY_CONTAINS(app.save({}, {.name = "shop", .maxRows = 0}, markedDsn()), "max_rows");
        writeFile(app.home.settingsFile(), "{");
        VERIFY_CONTAINS(app.remove("shop"), "Mend");
        QCOMPARE(keys(app), "confirmed rights, shop");
    }

    void lockedIsNeverMissingAndChangesNothing()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        const Settings before = app.onDisk();
        m_keyring.lock();
        VERIFY_CONTAINS(problemOf(app.lookUp("shop")), "locked");
        QCOMPARE(app->keychainState(), KeychainState::Locked);
        VERIFY_CONTAINS(app.remove("shop"), "locked");
        VERIFY_CONTAINS(app.save("shop", {.name = "renamed"}, {}), "locked");
        VERIFY_CONTAINS(app.save("shop", {.name = "shop"}, markedDsn("other")), "locked");
        VERIFY_CONTAINS(app.save({}, {.name = "crm"}, markedDsn("crm")), "locked");
        QVERIFY(app.onDisk() == before);
        m_keyring.unlock();
        QCOMPARE(must(app.lookUp("shop")), formatDsn(markedDsn()));
        QCOMPARE(app->keychainState(), KeychainState::Available);
    }

    void lockedDeleteIsNoSuccess()
    {
        Keychain keychain("test", [](KeychainState) {});
        std::optional<Result<>> outcome;
        const auto keep = [&](const Result<> &result) { outcome.emplace(result); };
        keychain.write("key", "secret", Prompt::Never, keep);
        waitFor([&] { return outcome.has_value(); });
        QCOMPARE(problemOf(*outcome), "");
        outcome.reset();
        m_keyring.lock();
        keychain.remove("key", keep);
        waitFor([&] { return outcome.has_value(); });
        VERIFY_CONTAINS(problemOf(*outcome), "locked");
    }

    void missingEntryIsNamedAndCanBeEnteredAgain()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        m_keyring.erase(app.home.path(), "shop");
        VERIFY_CONTAINS(problemOf(app.lookUp("shop")), "holds no DSN");
        QCOMPARE(app.save("shop", {.name = "shop"}, markedDsn()), "");
        QVERIFY(app.lookUp("shop"));
    }

    void promptsAtStartOnlyIfADsnIsStored()
    {
        ConfiguredHome used;
        used.addAgentAndShop();
        m_keyring.lock();
        const int prompts = m_keyring.promptCount();
        ConfiguredHome fresh;
        QCOMPARE(fresh.save({}, {.name = "file"}, Dsn{.database = "/data/a.db"}), "");
        QVERIFY(fresh->effective().connection("file"));
        QCOMPARE(fresh->keychainState(), KeychainState::Locked);
        QCOMPARE(m_keyring.promptCount(), prompts);

        used.restart();
        const int promptsAfterStart = m_keyring.promptCount();
        QVERIFY(promptsAfterStart > prompts);
        used->retryKeychain();
        waitFor([&] { return m_keyring.promptCount() > promptsAfterStart; });
    }

    void withoutAKeychainTheDsnLastsOneRun()
    {
        m_keyring.stop();
        ConfiguredHome app;
        QCOMPARE(app->keychainState(), KeychainState::Absent);
        app.addAgentAndShop();
        QCOMPARE(app.save("shop", {.name = "store"}, {}, {"agent"}), "");
        QVERIFY(app->isInMemoryOnly("store") && !app->isInMemoryOnly("shop"));
        QCOMPARE(must(app.lookUp("store")), formatDsn(markedDsn()));
        QVERIFY(!app.anyFileHolds("marker"));

        app.restart();
        VERIFY_CONTAINS(problemOf(app.lookUp("store")), "no system keychain");
        VERIFY_CONTAINS(app.save("store", {.name = "shop"}, {}), "no system keychain");
        QCOMPARE(app.save("store", {.name = "store"}, markedDsn(), {"agent"}), "");
        QVERIFY(app.lookUp("store"));

        m_keyring.start();
        QCOMPARE(app.save("store", {.name = "store"}, markedDsn(), {"agent"}), "");
        QVERIFY(!app->isInMemoryOnly("store"));
        app.restart();
        QCOMPARE(app.waiting(), "");
        QVERIFY(app.lookUp("store"));
    }

    void lookupEndsWithinItsLimits()
    {
        ConfiguredHome app;
        app.addAgentAndShop();
        m_keyring.setPaused(true);
        const auto resume = qScopeGuard([this] { m_keyring.setPaused(false); });
        VERIFY_CONTAINS(problemOf(app.lookUp("shop", {.timeout = std::chrono::seconds(1)})),
                        "does not answer");
        std::stop_source stop;
        QTimer::singleShot(50, this, [stop]() mutable { stop.request_stop(); });
        VERIFY_CONTAINS(problemOf(app.lookUp("shop", {.cancellation = stop.get_token()})),
                        "cancelled");

        const KeychainLookup lookup = app->keychainLookup();
        VERIFY_CONTAINS(problemOf(lookup("shop", {})), "cannot wait");
        auto waiting = std::async(std::launch::async, lookup, "shop", Limits());
        QTest::qWait(50);
        app.quit();
        VERIFY_CONTAINS(problemOf(waiting.get()), "closing");
        VERIFY_CONTAINS(problemOf(lookup("shop", {})), "closing");
    }
};

COUNTERSIGN_TEST(KeychainTest)
#include "keychain_test.moc"
