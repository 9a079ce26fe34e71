#include "mcp/base/text.h"
#include "mcp/database/data_source.h"
#include "tests/support/mariadb_server.h"
#include "tests/support/postgresql_server.h"
#include "tests/support/ssh_server.h"
#include "tests/support/test_server.h"

#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace countersign::testing {

class SshTunnelTest : public QObject {
    Q_OBJECT

    static std::string readThrough(DataSource &source)
    {
        return problemOf(source.lease(sql::Effect::Read, {}, [](Session &session) -> Result<> {
            RETURN_IF_FAILED(session.collect("SELECT 1", {}, {}));
            return {};
        }));
    }

    static std::string problemWith(const std::string &dsn)
    {
        DataSource source(must(parseDsn(dsn)), 1);
        return readThrough(source);
    }

    std::string viaAddress(const QString &key = {}) const
    {
        return m_mariaDb->dsn() + "?ssh=" + m_ssh->address()
               + "&ssh_key=" + (key.isEmpty() ? key : m_ssh->file(key)).toStdString();
    }

    std::optional<CertificateAuthority> m_authority;
    std::optional<MariaDbServer> m_mariaDb;
    std::optional<PostgreSqlServer> m_postgreSql;
    std::optional<SshServer> m_ssh;

private slots:
    void initTestCase()
    {
        m_authority.emplace();
        m_mariaDb.emplace().start(m_authority->issue("localhost"));
        m_postgreSql.emplace().start(m_authority->issue("localhost"));
        m_mariaDb->run("CREATE TABLE t (id int)");
        m_postgreSql->run("CREATE TABLE t (id int)");
        m_ssh.emplace();
    }

    void cleanup()
    {
        m_ssh->trustHostKey();
        QCOMPARE(m_ssh->runningClients().size(), 0);
    }

    void cleanupTestCase()
    {
        m_ssh.reset();
        m_postgreSql.reset();
        m_mariaDb.reset();
    }

    void servesEveryPathAndComesBack_data()
    {
        QTest::addColumn<bool>("isMariaDb");
        QTest::newRow("MariaDB") << true;
        QTest::newRow("PostgreSQL") << false;
    }

    void servesEveryPathAndComesBack()
    {
        QFETCH(bool, isMariaDb);
        TestDatabase &database =
            isMariaDb ? static_cast<TestDatabase &>(*m_mariaDb) : *m_postgreSql;
        TestServer server(replaced(database.dsn(), "127.0.0.1", "localhost")
                          + "?ssh=gate&sslmode=verify-full&sslrootcert="
                          + m_authority->caFile().toStdString());
        QCOMPARE(m_ssh->runningClients().size(), 0);

        QCOMPARE(server.query("SELECT 1").error(), "");
        QCOMPARE(server.write({{"query", "INSERT INTO t VALUES (1)"}}).status(), "committed");
        QCOMPARE(server.call("describe_table", {{"table_name", "t"}}).error(), "");
        QCOMPARE(m_ssh->runningClients().size(), 1);
        const pid_t first = m_ssh->runningClients().front();
        const QByteArray arguments = readFile(QString("/proc/%1/cmdline").arg(first));
        QVERIFY(!arguments.contains("marker"));
        QVERIFY(arguments.contains(QByteArray("-L") + '\0' + "127.0.0.1:"));

        kill(first, SIGKILL);

        QCOMPARE(server.query("SELECT count(*) FROM t").rows(), Json::parse("[[1]]"));
        QCOMPARE(m_ssh->runningClients().size(), 1);
        QVERIFY(m_ssh->runningClients().front() != first);
    }

    void reachesSockets()
    {
        QCOMPARE(problemWith("mysql://root@/shop?ssh=gate&socket="
                             + m_mariaDb->socketFile().toStdString()),
                 "");
        QCOMPARE(problemWith(fmt::format("user=postgres ssh=gate host={} port={}",
                                         m_postgreSql->socketFolder().toStdString(),
                                         m_postgreSql->port())),
                 "");
    }

    void signsInWithAKeyOrTheAgent()
    {
        QCOMPARE(problemWith(viaAddress("key")), "");
        VERIFY_CONTAINS(problemWith(viaAddress("other key")), "ssh-add");
        VERIFY_CONTAINS(problemWith(viaAddress()), "Permission denied");

        ServerProcess agent("ssh-agent", {"-D", "-a", m_ssh->file("agent")},
                            m_ssh->file("agent.log"), SIGTERM, RunAs::Ourselves);
        agent.waitUntil(
            [this] { return readFile(m_ssh->file("agent.log")).contains("Agent pid"); });
        runCommand("env", {"SSH_AUTH_SOCK=" + m_ssh->file("agent"), "ssh-add", m_ssh->file("key")},
                   RunAs::Ourselves);
        QCOMPARE(problemWith(viaAddress()), "");
    }

    void goesThroughJumpHosts()
    {
        QCOMPARE(
            problemWith(viaAddress("key") + "&ssh_jump=gate,gate:" + std::to_string(m_ssh->port())),
            "");
        VERIFY_CONTAINS(
            problemWith(viaAddress("key") + "&ssh_jump=gate:" + std::to_string(freePort())),
            "Connection refused");
    }

    void neverTrustsAnUnknownHost()
    {
        writeFile(m_ssh->file("known_hosts"), "");
        VERIFY_CONTAINS(problemWith(viaAddress("key")), "check the fingerprint");
        VERIFY_CONTAINS(problemWith(viaAddress("key") + "&ssh_jump=gate"), "check the fingerprint");
        QVERIFY(readFile(m_ssh->file("known_hosts")).isEmpty());
        m_ssh->trustHostKey("other key");
        VERIFY_CONTAINS(problemWith(viaAddress("key")), "not the one that you trusted");
    }

    void saysWhichLegFails()
    {
        VERIFY_CONTAINS(problemWith(m_mariaDb->dsn() + "?ssh=gate:" + std::to_string(freePort())),
                        "Check the SSH host and port");
        VERIFY_CONTAINS(problemWith(MariaDbServer::dsnAt("127.0.0.1", freePort()) + "?ssh=gate"),
                        "as seen from there");
        VERIFY_CONTAINS(problemWith(replaced(m_mariaDb->dsn(), "@", "x@") + "?ssh=gate"),
                        "Check the user and password");
    }

    void keepsTextFromBecomingAnOption()
    {
        const std::string trace = m_ssh->file("trace").toStdString();
        const std::string option = "-oProxyCommand=touch " + trace;
        for (const SshRoute &route :
             {SshRoute{option}, SshRoute{"gate", "", option},
              SshRoute{"gate", "", "$(touch " + trace + ")"}, SshRoute{m_ssh->address(), option}}) {
            Dsn dsn = must(parseDsn(m_mariaDb->dsn()));
            dsn.ssh = route;
            DataSource source(dsn, 1);
            VERIFY_CONTAINS(readThrough(source), "SSH");
        }
        QVERIFY(!QFile::exists(qt(trace)));
    }

    void outlivesItsThreadButNotItsProcess()
    {
        const Dsn dsn = must(parseDsn(viaAddress("key")));
        {
            DataSource source(dsn, 1);
            std::thread([&source] { readThrough(source); }).join();
            const QList<pid_t> clients = m_ssh->runningClients();
            QCOMPARE(readThrough(source), "");
            QCOMPARE(clients.size(), 1);
            QCOMPARE(m_ssh->runningClients(), clients);
        }
        // A copy of this process ends without any destructor, as in a crash.
        const pid_t child = fork();
        if (child == 0) {
            DataSource source(dsn, 1);
            _exit(readThrough(source).empty() ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        QCOMPARE(status, 0);
        QTRY_COMPARE(m_ssh->runningClients().size(), 0);
    }
};

COUNTERSIGN_TEST(SshTunnelTest)

} // namespace countersign::testing

#include "ssh_tunnel_test.moc"
