#include "mcp/base/text.h"
#include "mcp/database/engine.h"
#include "tests/support/mariadb_server.h"
#include "tests/support/test_server.h"

#include <QTcpServer>

#include <thread>

namespace countersign::testing {

class MariaDbConnectTest : public QObject {
    Q_OBJECT

    Result<ServerFacts> factsOf(const std::string &dsn, int tunnelPort = 0)
    {
        const auto session = openSession(must(parseDsn(dsn)), {.tunnelPort = tunnelPort}, {});
        RETURN_IF_FAILED(session);
        return (*session)->catalog({})->serverFacts();
    }

    // Through a "tunnel" that is the server's own port, so that `host` is never looked up.
    std::string outcome(const std::string &options, const std::string &host = {})
    {
        const auto facts =
            host.empty() ? factsOf(m_database->dsn() + options)
                         : factsOf(MariaDbServer::dsnAt(host, 1) + options, m_database->port());
        if (!facts)
            return problemOf(facts).find("error 2026") == std::string::npos ? problemOf(facts)
                                                                            : "refused";
        return facts->isEncrypted.value_or(false) ? "encrypted" : "plain";
    }

    std::optional<MariaDbServer> m_database;

private slots:
    void initTestCase()
    {
        m_database.emplace();
        m_database->run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
    }

    void cleanupTestCase() { m_database.reset(); }

    void namesCauseAndRemedyButNoPassword()
    {
        const std::string dsn = m_database->dsn();
        const std::pair<std::string, const char *> attempts[] = {
            {dsn, "[[1]]"},
            {replaced(dsn, "@", "x@"), "Check the user and password"},
            {dsn + "x", "Check the database's name"},
            {replaced(dsn, "/shop", std::string("/") + MariaDbServer::password), "***"},
            {MariaDbServer::dsnAt("127.0.0.1", freePort()), "Check that the server is running"},
            {dsn + "?sslmode=verify-ca&sslrootcert=/nowhere/ca.pem", "/nowhere/ca.pem"},
            {dsn + "?sslmode=require", "must offer TLS"}};
        for (const auto &[attempt, expected] : attempts) {
            TestServer server(attempt);
            const std::string reply = server.query("SELECT 1").text;
            VERIFY_CONTAINS(reply, expected);
            std::string all = reply + server.call("list_connections").text;
            all += Json(server.stopAndReadAuditLog()).dump();
            QVERIFY(all.find(MariaDbServer::password) == std::string::npos);
        }
    }

    void givesUpOnASilentServer()
    {
        QTcpServer silent;
        QVERIFY(silent.listen(QHostAddress::LocalHost));
        const Dsn dsn = must(parseDsn(MariaDbServer::dsnAt("127.0.0.1", silent.serverPort())));
        VERIFY_CONTAINS(problemOf(openSession(dsn, {}, {.timeout = std::chrono::seconds(1)})),
                        "did not answer");
    }

    void reportsWhatTheAccountMayDo()
    {
        m_database->run("GRANT SELECT, SHOW VIEW ON shop.* TO reader IDENTIFIED BY 'p@s#/;'' %';"
                        "CREATE ROLE clerk; GRANT UPDATE (id) ON shop.t TO clerk; GRANT clerk TO "
                        "writer IDENTIFIED BY 'w';"
                        "SET DEFAULT ROLE clerk FOR writer");
        const std::string place = "@/shop?socket=" + m_database->socketFile().toStdString();

        const ServerFacts admin = must(factsOf(m_database->dsn()));
        const ServerFacts reader = must(factsOf("mysql://reader:p@s#/;' %" + place));
        const ServerFacts writer = must(factsOf("mysql://writer:w" + place));

        QVERIFY(admin.version.starts_with("MariaDB 1"));
        QCOMPARE(admin.account, "ann@%");
        QVERIFY(admin.isSuperuser && admin.hasFileAccess && admin.canWrite == true
                && admin.isEncrypted == false);
        QVERIFY(!reader.isSuperuser && !reader.hasFileAccess && reader.canWrite == false
                && !reader.isEncrypted);
        QVERIFY(!writer.isSuperuser && writer.canWrite == true);
    }

    void readsAndWritesAgainAfterARestart()
    {
        TestServer server(m_database->dsn());
        const Json write{{"query", "UPDATE t SET id = id"}};
        QCOMPARE(server.query("SELECT 1").error(), "");
        QCOMPARE(server.write(write).status(), "committed");

        m_database->start();
        QCOMPARE(server.query("SELECT 1").error(), "");
        QCOMPARE(server.write(write).status(), "committed");

        m_database->run("KILL USER ann");
        QCOMPARE(server.write(write).status(), "committed");
        QCOMPARE(server.query("SELECT 1").error(), "");
    }

    void tellsALostCommitFromALostTransaction()
    {
        const auto written = [this] {
            auto session =
                must(openSession(must(parseDsn(m_database->dsn())), {sql::Effect::Write}, {}));
            RowCollector none;
            must(session->begin({}, Session::OnRace::Conflict));
            must(session->write({"INSERT INTO t VALUES (2)"}, none, {}));
            return session;
        };
        const auto lost = written();
        m_database->start();
        QCOMPARE(lost->commit({}).error().code, Error::Code::Disconnected);
        QVERIFY(!lost->isReusable());

        // A backup holds every commit, so this one is sent and never answered.
        const auto unanswered = written();
        const std::jthread backup([this] {
            m_database->run(
                "BACKUP STAGE START; BACKUP STAGE BLOCK_COMMIT; DO GET_LOCK('backup', 0);"
                "BEGIN NOT ATOMIC DECLARE n int DEFAULT 0; WHILE IS_FREE_LOCK('done') AND n < 1000 "
                "DO "
                "DO SLEEP(0.02); SET n = n + 1; END WHILE; END");
        });
        QTRY_COMPARE(m_database->run("SELECT IS_FREE_LOCK('backup')"), "0");
        QCOMPARE(unanswered->commit({.timeout = std::chrono::seconds(1)}).error().code,
                 Error::Code::CommitUnknown);
        QVERIFY(!unanswered->isReusable());
        m_database->run("DO GET_LOCK('done', 0); WHILE NOT IS_FREE_LOCK('backup') DO DO "
                        "SLEEP(0.02); END WHILE");
    }

    void signsInWithoutTlsOnlyWhereThatIsAllowed()
    {
        QCOMPARE(outcome(""), "plain");
        const std::string countSignIns =
            "SELECT TOTAL_CONNECTIONS FROM information_schema.USER_STATISTICS WHERE USER = 'ann'";
        m_database->run("SET GLOBAL userstat = 1");
        for (const std::string mode : {"require", "verify-ca", "verify-full"})
            QCOMPARE(outcome("?sslmode=" + mode), "refused");
        QCOMPARE(outcome("", "db.test"), "refused");
        QCOMPARE(m_database->run(countSignIns), "");
        QCOMPARE(outcome("?sslmode=prefer", "db.test"), "plain");
        QTRY_VERIFY(!m_database->run(countSignIns).empty());
    }

    void verifiesAsMuchAsTheModeSays()
    {
        const CertificateAuthority authority;
        const CertificateAuthority stranger;
        const std::string trusted = "&sslrootcert=" + authority.caFile().toStdString();
        const std::string untrusted = "&sslrootcert=" + stranger.caFile().toStdString();
        m_database->start(authority.issue("db.test"));

        QCOMPARE(outcome(""), "encrypted");
        QCOMPARE(outcome("?sslmode=disable"), "plain");
        QCOMPARE(outcome("?sslmode=require"), "encrypted");
        QCOMPARE(outcome("?sslmode=verify-ca" + trusted), "encrypted");
        QCOMPARE(outcome("?sslmode=verify-ca" + untrusted), "refused");
        QCOMPARE(outcome("?sslmode=verify-ca"), "refused");
        QCOMPARE(outcome("?sslmode=verify-full" + trusted), "refused");
        QCOMPARE(outcome("?" + trusted, "db.test"), "encrypted");
        QCOMPARE(outcome("?" + untrusted, "db.test"), "refused");
        QCOMPARE(outcome("", "db.test"), "refused");
        QCOMPARE(outcome("?" + trusted, "other.test"), "refused");
        VERIFY_CONTAINS(
            problemOf(factsOf(replaced(m_database->dsn(), "@", "x@") + "?sslmode=require")),
            "Access denied");

        // OpenSSL takes the system's store from this variable.
        qputenv("SSL_CERT_FILE", authority.caFile().toUtf8());
        const auto restore = qScopeGuard([] { qunsetenv("SSL_CERT_FILE"); });
        QCOMPARE(outcome("", "db.test"), "encrypted");

        m_database->start(authority.issue("127.0.0.1"));
        QCOMPARE(outcome("?sslmode=verify-full" + trusted), "encrypted");
        QCOMPARE(outcome("?" + trusted, "db.test"), "refused");
    }

    void stopsAStatementOverTls()
    {
        const CertificateAuthority authority;
        m_database->start(authority.issue("db.test"));
        const auto session =
            must(openSession(must(parseDsn(m_database->dsn() + "?sslmode=require")), {}, {}));
        const std::string large = QByteArray(12'000'000, 'x').toStdString();
        QVERIFY(must(session->collect("SELECT ?", {large}, {})).at(0).text(0) == large);
        std::stop_source stop;
        const auto isRunning = [this] {
            return !m_database
                        ->run("SELECT 1 FROM information_schema.PROCESSLIST WHERE INFO LIKE "
                              "'SELECT BENCH%'")
                        .empty();
        };
        Result<std::vector<Row>> rows;
        std::jthread slow([&] {
            rows = session->collect("SELECT BENCHMARK(100000000000, MD5('a'))", {},
                                    {stop.get_token()});
        });
        QVERIFY(QTest::qWaitFor(isRunning));

        stop.request_stop();

        QTRY_VERIFY(!isRunning());
        slow.join();
        VERIFY_CONTAINS(problemOf(rows), "cancelled");
    }
};

COUNTERSIGN_TEST(MariaDbConnectTest)

} // namespace countersign::testing

#include "mariadb_connect_test.moc"
