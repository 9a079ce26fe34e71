#include "mcp/base/text.h"
#include "mcp/database/engine.h"
#include "tests/support/postgresql_server.h"
#include "tests/support/testing.h"

#include <QTcpServer>

namespace countersign::testing {

class PostgreSqlConnectTest : public QObject {
    Q_OBJECT

    PostgreSqlServer m_server;
    CertificateAuthority m_authority;
    CertificateAuthority m_stranger;

    Dsn dsn(TlsMode mode = TlsMode::Automatic, const QString &caFile = {}) const
    {
        Dsn dsn = must(parseDsn(m_server.dsn()));
        dsn.tls = mode;
        dsn.caFile = caFile.toStdString();
        return dsn;
    }

    // "TLS", "plain", "socket", or the error.
    static std::string connect(const Dsn &dsn, int tunnelPort = 0)
    {
        const auto session = openSession(dsn, {.tunnelPort = tunnelPort}, {});
        if (!session)
            return session.error().message;
        const std::optional<bool> isEncrypted =
            must((*session)->catalog({})->serverFacts()).isEncrypted;
        return isEncrypted ? (*isEncrypted ? "TLS" : "plain") : "socket";
    }

private slots:
    void neverFallsBackToPlainText()
    {
        m_server.start();
        QCOMPARE(connect(dsn()), "plain");
        for (const TlsMode mode : {TlsMode::Require, TlsMode::VerifyCa, TlsMode::VerifyFull})
            VERIFY_CONTAINS(connect(dsn(mode, m_authority.caFile())), "Turn TLS on");
    }

    void verifiesWhatTheModeSays()
    {
        m_server.start(m_authority.issue("db.test"));
        QCOMPARE(connect(dsn(TlsMode::Disable)), "plain");
        QCOMPARE(connect(dsn()), "TLS");
        QCOMPARE(connect(dsn(TlsMode::Require)), "TLS");
        QCOMPARE(connect(dsn(TlsMode::VerifyCa, m_authority.caFile())), "TLS");
        VERIFY_CONTAINS(connect(dsn(TlsMode::VerifyCa, m_stranger.caFile())), "Set the CA file");
        VERIFY_CONTAINS(connect(dsn(TlsMode::VerifyCa)), "Set the CA file");
        VERIFY_CONTAINS(connect(dsn(TlsMode::VerifyFull, m_authority.caFile())),
                        "does not match host name");
        VERIFY_CONTAINS(connect(dsn(TlsMode::Require, "/no/such.crt")), "cannot be read");
    }

    void verifiesARemoteHostByDefaultAndThroughATunnel()
    {
        m_server.start(m_authority.issue("db.test"));
        Dsn remote = dsn();
        remote.host = "db.test";
        VERIFY_CONTAINS(connect(remote, m_server.port()), "Set the CA file");

        qputenv("SSL_CERT_FILE", m_authority.caFile().toUtf8());
        const auto restore = qScopeGuard([] { qunsetenv("SSL_CERT_FILE"); });
        QCOMPARE(connect(remote, m_server.port()), "TLS");
        remote.host = "other.test";
        VERIFY_CONTAINS(connect(remote, m_server.port()), "does not match host name");
    }

    void ignoresTheEnvironment()
    {
        m_server.start(m_stranger.issue("127.0.0.1"));
        const std::pair<const char *, QString> variables[] = {
            {"PGHOSTADDR", "not an address"},  {"PGPORT", "not a port"},
            {"PGSSLMODE", "disable"},          {"PGSSLROOTCERT", m_stranger.caFile()},
            {"PGGSSENCMODE", "require"},       {"PGOPTIONS", "-c no_such_setting=1"},
            {"PGDATABASE", "no_such_database"}};
        for (const auto &[name, value] : variables)
            qputenv(name, value.toUtf8());
        const auto restore = qScopeGuard([&] {
            for (const auto &[name, value] : variables)
                qunsetenv(name);
        });
        Dsn withoutDatabase = dsn();
        withoutDatabase.database.clear();

        QCOMPARE(connect(withoutDatabase), "TLS");
        VERIFY_CONTAINS(connect(dsn(TlsMode::VerifyFull)), "Set the CA file");
    }

    void connectsThroughASocket()
    {
        Dsn local = dsn();
        local.host = m_server.socketFolder().toStdString();
        QCOMPARE(connect(local), "socket");
        local.host += fmt::format("/.s.PGSQL.{}", std::exchange(local.port, 0));
        QCOMPARE(connect(local), "socket");
    }

    void passesAnyPassword()
    {
        Dsn awkward = dsn();
        awkward.user = "ann";
        awkward.password = R"(p@s#/;' %\ dbname=x)";
        m_server.run(fmt::format("CREATE ROLE ann LOGIN PASSWORD $${}$$", awkward.password));
        QVERIFY(openSession(awkward, {}, {}));
    }

    void namesTheRemedy()
    {
        Dsn wrong = dsn();
        wrong.database = "nope";
        VERIFY_CONTAINS(connect(wrong), "Check the database's name");
        wrong.password = "nope";
        VERIFY_CONTAINS(connect(wrong), "Check the user name and the password");
        wrong.port = freePort();
        VERIFY_CONTAINS(connect(wrong), "Check the host and port");
    }

    void givesUpOnASilentServer()
    {
        QTcpServer silent;
        QVERIFY(silent.listen(QHostAddress::LocalHost));
        Dsn stuck = dsn();
        stuck.port = silent.serverPort();
        const std::stop_source cancelled;
        cancelled.request_stop();

        VERIFY_CONTAINS(problemOf(openSession(stuck, {}, {.timeout = std::chrono::seconds(1)})),
                        "no answer in 1 s");
        VERIFY_CONTAINS(problemOf(openSession(stuck, {}, {cancelled.get_token()})), "cancelled");
    }
};

COUNTERSIGN_TEST(PostgreSqlConnectTest)

} // namespace countersign::testing

#include "postgresql_connect_test.moc"
