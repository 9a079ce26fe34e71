#include "mcp/doctor/checks.h"
#include "mcp/doctor/doctor.h"
#include "tests/mcp/settings/configured_home.h"
#include "tests/support/keyring.h"
#include "tests/support/postgresql_server.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

#include <QTcpServer>

#include <sstream>

using namespace countersign;
using namespace countersign::testing;
using Level = Finding::Level;

namespace {

struct Diagnosis {
    int exitCode;
    std::string text;
};

Diagnosis diagnose(const ConfiguredHome &app)
{
    std::ostringstream out;
    const int exitCode = runDoctor(app.home, [&](const std::string &) { return app.code; }, out);
    return {exitCode, out.str()};
}

void useAnyPort(Settings &settings)
{
    settings.port = 0;
}

std::string warningsOf(const std::vector<Finding> &findings)
{
    std::string text;
    for (const Finding &finding : findings) {
        if (finding.level != Level::Sound)
            text += finding.text + " " + finding.remedy + "\n";
    }
    return text;
}

} // namespace

class DoctorTest : public QObject {
    Q_OBJECT

    [[nodiscard]] Dsn serverDsn() const { return must(parseDsn(m_server.dsn())); }

    Keyring m_keyring;
    PostgreSqlServer m_server;

private slots:
    void initTestCase() { m_keyring.useInThisProcess(); }

    void init()
    {
        m_keyring.start();
        m_keyring.unlock();
    }

    void soundHomeBesideARunningApp()
    {
        const SqliteDatabase file;
        ConfiguredHome app;
        app.edit(useAnyPort);
        app.addAgentAndShop(serverDsn());
        app.save({}, {.name = "file"}, must(parseDsn(file.dsn())));
        const auto [exitCode, text] = diagnose(app);
        QVERIFY2(exitCode == 0, text.c_str());
        VERIFY_CONTAINS(text, "Connection \"shop\"\n  ok       Connection  PostgreSQL ");
        VERIFY_CONTAINS(text, "Connection \"file\"\n  ok       Connection  SQLite ");
        VERIFY_CONTAINS(text, "round trip");
        VERIFY_CONTAINS(text, "  warning  Privileges  postgres is a superuser");
        VERIFY_CONTAINS(text, "0 failures, 1 warning.");
        QVERIFY(!qt(text).contains("marker"));
    }

    void wrongPasswordFailsWithoutShowingIt()
    {
        Dsn dsn = serverDsn();
        dsn.password = markerPassword;
        ConfiguredHome app;
        app.edit(useAnyPort);
        app.addAgentAndShop(dsn);
        const auto [exitCode, text] = diagnose(app);
        QCOMPARE(exitCode, 1);
        VERIFY_CONTAINS(text, "FAILED   Connection");
        VERIFY_CONTAINS(text, "password");
        QVERIFY(!qt(text).contains("marker"));
    }

    void opensNothingThatWaitsAndChangesNothing()
    {
        QTcpServer trap;
        QVERIFY(trap.listen(QHostAddress::LocalHost));
        ConfiguredHome app;
        app.edit(useAnyPort);
        app.addAgentAndShop(serverDsn());
        app.quit();
        const QByteArray confirmed = readFile(app.home.settingsFile());
        app.editFile([&](Settings &settings) {
            const std::string dsn = fmt::format("postgres://u@127.0.0.1:{}/d", trap.serverPort());
            settings.connections = {{.name = "shop", .dsn = dsn}, {.name = "new", .dsn = dsn}};
            settings.clients.clear();
        });
        const QByteArray edited = readFile(app.home.settingsFile());
        const auto [exitCode, text] = diagnose(app);
        QCOMPARE(exitCode, 0);
        VERIFY_CONTAINS(text, "Connection \"new\" is added");
        QCOMPARE(qt(text).count("Not tried"), 2);
        QVERIFY(!trap.waitForNewConnection(0) && !trap.hasPendingConnections());
        QCOMPARE(readFile(app.home.settingsFile()), edited);

        // Had it saved the lowered record, the client would now wait.
        writeFile(app.home.settingsFile(), confirmed);
        app.restart();
        QCOMPARE(app.waiting(), "");
    }

    void lockedKeychainFailsWithoutAPrompt()
    {
        ConfiguredHome app;
        app.edit(useAnyPort);
        app.addAgentAndShop(serverDsn());
        app.quit();
        m_keyring.lock();
        const int prompts = m_keyring.promptCount();
        const auto [exitCode, text] = diagnose(app);
        QCOMPARE(exitCode, 1);
        VERIFY_CONTAINS(text, "FAILED   Keychain    Locked");
        QVERIFY(!qt(text).contains("holds no DSN"));
        QCOMPARE(m_keyring.promptCount(), prompts);
    }

    void absentKeychainFailsOnlyWhereItIsNeeded()
    {
        m_keyring.stop();
        ConfiguredHome app;
        app.edit(useAnyPort);
        VERIFY_CONTAINS(diagnose(app).text, "warning  Keychain    There is none");
        QCOMPARE(diagnose(app).exitCode, 0);
        app.addAgentAndShop(serverDsn());
        QCOMPARE(diagnose(app).exitCode, 1);
    }

    void wrongFileAndUnsetVariable()
    {
        ConfiguredHome app;
        writeFile(app.home.settingsFile(), R"({"version": 1, "prot": 0})");
        VERIFY_CONTAINS(diagnose(app).text, "is port meant?");
        QCOMPARE(diagnose(app).exitCode, 1);
        writeFile(
            app.home.settingsFile(),
            R"({"version": 1, "port": 0, "connections": [{"name": "a", "dsn_env": "UNSET"}]})");
        VERIFY_CONTAINS(diagnose(app).text, "The variable UNSET");
    }

    void misspeltConnectionInAList()
    {
        const ConfiguredHome app;
        app.editFile([](Settings &settings) {
            useAnyPort(settings);
            settings.connections = {{.name = "shop", .dsnEnv = "UNSET"}};
            settings.clients = {clientNamed("ci", {"SHOP", "shopp"})};
        });
        const std::string text = diagnose(app).text;
        VERIFY_CONTAINS(text, "\"ci\" is given the connection \"shopp\", which does not exist");
        VERIFY_CONTAINS(text, "1 warning.");
    }

    void homeThatOthersCanEnter()
    {
        const ConfiguredHome app;
        QCOMPARE(checkHome(app.home).level, Level::Sound);
        QFile::setPermissions(app.home.path(),
                              QFile::permissions(app.home.path()) | QFile::ExeOther);
        VERIFY_CONTAINS(checkHome(app.home).remedy, "chmod 700");
    }

    void portIsFreeOursOrTaken()
    {
        const TestServer server;
        const ConfiguredHome other;
        VERIFY_CONTAINS(checkPort(server.home, server.port).text, "served by this home");
        QCOMPARE(checkPort(other.home, server.port).level, Level::Failure);
        // This home's server runs, but another program has the port.
        VERIFY_CONTAINS(checkPort(server.home, m_server.port()).text, "in use by another program");
        VERIFY_CONTAINS(checkPort(server.home, freePort()).text, "is free");
    }

    void serverThatIsDownOrSilent()
    {
        Dsn dsn = serverDsn();
        QTcpServer silent;
        QVERIFY(silent.listen(QHostAddress::LocalHost));
        for (const int port : {freePort(), int(silent.serverPort())}) {
            dsn.port = port;
            const auto findings = checkConnection(dsn, {}, {.timeout = std::chrono::seconds(1)});
            QCOMPARE(findings.size(), 1U);
            QCOMPARE(findings.front().level, Level::Failure);
            VERIFY_CONTAINS(warningsOf(findings),
                            port == silent.serverPort() ? "no answer" : "refused");
            VERIFY_CONTAINS(warningsOf(findings), "Check");
        }
    }

    void judgesARealAccount()
    {
        m_server.run("CREATE TABLE t (id int); CREATE ROLE ann LOGIN PASSWORD 'secret';"
                     "GRANT SELECT ON t TO ann");
        Dsn dsn = serverDsn();
        dsn.user = "ann";
        dsn.password = "secret";
        const ConnectionSettings writing{.mode = QueryMode::ReadWrite};
        QCOMPARE(warningsOf(checkConnection(dsn, {}, {})), "");
        VERIFY_CONTAINS(warningsOf(checkConnection(dsn, writing, {})), "cannot write");
        m_server.run("GRANT UPDATE ON t TO ann");
        QCOMPARE(warningsOf(checkConnection(dsn, writing, {})), "");
        VERIFY_CONTAINS(warningsOf(checkConnection(dsn, {}, {})), "can write, although");
        m_server.run("GRANT pg_read_server_files TO ann");
        VERIFY_CONTAINS(warningsOf(checkConnection(dsn, writing, {})), "server's files");
    }

    void judgesTlsAndOdbc()
    {
        const auto warnings = [](const char *dsn, std::optional<bool> isEncrypted) {
            return warningsOf(judgeServer(must(parseDsn(dsn)), {}, {.isEncrypted = isEncrypted}));
        };
        QCOMPARE(warnings("postgres://db.example/d", true), "");
        QCOMPARE(warnings("postgres://localhost/d", false), "");
        VERIFY_CONTAINS(warnings("postgres://db.example/d?sslmode=prefer", false), "Not encrypted");
        VERIFY_CONTAINS(warnings("postgres://db.example/d?sslmode=require", true),
                        "certificate is not verified");
        VERIFY_CONTAINS(warnings("postgres://db.example/d?sslmode=verify-ca", true),
                        "host name is not verified");
        VERIFY_CONTAINS(warnings("odbc:DSN=shop", std::nullopt), "cannot enforce read-only");
    }
};

COUNTERSIGN_TEST(DoctorTest)
#include "doctor_test.moc"
