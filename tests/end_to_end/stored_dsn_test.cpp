#include "mcp/base/crypto.h"
#include "mcp/settings/settings_file.h"
#include "tests/end_to_end/agent.h"
#include "tests/end_to_end/desktop.h"
#include "tests/support/keyring.h"
#include "tests/support/postgresql_server.h"

#include <QDirIterator>

namespace countersign::testing {

// A DSN from the keyboard to the keyring, and from there to PostgreSQL, in the shipped app.
class StoredDsnTest : public QObject {
    Q_OBJECT

    const QTemporaryDir m_home;
    const int m_port = freePort();
    std::optional<ServerProcess> m_app;

    void startApp()
    {
        m_app.emplace(program("countersign"), QStringList{"--home", m_home.path()},
                      m_home.filePath("app.log"), SIGTERM, RunAs::Ourselves);
        m_app->waitUntilListening(m_port);
    }

    static bool addConnection(const std::string &dsn)
    {
        Desktop::xdotool({"windowactivate", "--sync", Desktop::waitFor("^Countersign$"), "sleep",
                          "0.3", "key", "ctrl+n"});
        Desktop::xdotool({"windowactivate", "--sync", Desktop::waitFor("^Add connection$"), "sleep",
                          "0.3", "type", qt(dsn)});
        return Desktop::pressUntilClosed("^Add connection$", {"alt+s"});
    }

    QStringList placesWithThePassword() const
    {
        QStringList files;
        for (QDirIterator inHome(m_home.path(), QDir::Files | QDir::Hidden,
                                 QDirIterator::Subdirectories);
             inHome.hasNext();)
            files.append(inHome.next());
        for (const QString &process : QDir("/proc").entryList({"[0-9]*"}))
            files.append("/proc/" + process + "/cmdline");
        files.removeIf([](const QString &path) {
            QFile file(path);
            const QByteArray content = file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
            // Other tests, running beside this one, have the same password.
            return !content.contains(PostgreSqlServer::password)
                   || (path.startsWith("/proc") && !content.contains("countersign"));
        });
        return files;
    }

private slots:
    void reachesTheDatabaseAfterARestartAndLeaksNowhere()
    {
        const Desktop desktop;
        const Keyring keyring;
        PostgreSqlServer database;
        keyring.useInThisProcess();
        database.run("CREATE TABLE t (total numeric); INSERT INTO t VALUES (19.90)");
        must(saveSettings(
            m_home.filePath("settings.json"),
            {.port = m_port, .clients = {{.name = "agent", .tokenSha256 = sha256Hex("secret")}}}));
        const auto quit = qScopeGuard([this] { m_app.reset(); });
        startApp();
        Dsn wrong = must(parseDsn(database.dsn()));
        wrong.user = wrong.database = "nobody_here";
        QVERIFY(addConnection(database.dsn()));
        QVERIFY(addConnection(formatDsn(wrong)));

        m_app.reset();
        startApp();

        Agent agent("legacy", {QString("http://127.0.0.1:%1/mcp").arg(m_port)}, "secret");
        const auto read = [&agent](const std::string &connection) {
            return agent.reply(agent.startTool(
                "execute_query", {{"connection", connection}, {"query", "SELECT total FROM t"}}));
        };
        QCOMPARE(read("postgres").rows(), Json::parse(R"([["19.90"]])"));
        const ToolReply failed = read("nobody_here");
        VERIFY_CONTAINS(failed.error(), "password");
        QProcess doctor;
        doctor.start(program("countersign-mcp"), {"doctor", "--home", m_home.path()});
        QVERIFY(doctor.waitForFinished());
        const std::string findings =
            doctor.readAll().toStdString() + doctor.readAllStandardError().toStdString();
        QCOMPARE(doctor.exitCode(), 1);
        VERIFY_CONTAINS(findings, "superuser");
        QVERIFY((failed.text + findings).find(PostgreSqlServer::password) == std::string::npos);
        QTest::qWait(300);
        QCOMPARE(placesWithThePassword(), QStringList());
    }
};

COUNTERSIGN_TEST(StoredDsnTest)

} // namespace countersign::testing

#include "stored_dsn_test.moc"
