#include "mcp/base/text.h"
#include "mcp/database/dsn.h"
#include "tests/support/testing.h"

#include <QRandomGenerator>

namespace countersign::testing {

class DsnTest : public QObject {
    Q_OBJECT

    static void addRows(std::initializer_list<std::pair<const char *, const char *>> rows)
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QByteArray>("expected");
        for (const auto &[text, expected] : rows)
            QTest::newRow(text) << QByteArray(text) << QByteArray(expected);
    }

    static std::string pick(QRandomGenerator &random, std::initializer_list<const char *> choices)
    {
        return std::data(choices)[random.bounded(int(choices.size()))];
    }

    static std::string awkwardText(QRandomGenerator &random)
    {
        std::string text;
        for (int left = random.bounded(7); left > 0; --left) {
            text += pick(random, {"a", "Z", "41", "5",  "@", ":", "/", "?", "#", "&", "=", "%",
                                  " ", "'", "\"", "\\", ";", ",", "[", "]", "+", "é", "東"});
        }
        return text;
    }

private slots:
    void readsEveryForm_data()
    {
        // clang-format off
        addRows({
            {"sqlite:///a/b.db", "sqlite:///a/b.db"},
            {"SQLite+pysqlite:////a/100%.db", "sqlite:///a/100%25.db"},
            {"jdbc:sqlite:/a/b c.db", "sqlite:///a/b%20c.db"},
            {"postgres://ann:pw@db:5433/shop", "postgresql://ann:pw@db:5433/shop"},
            {"\xEF\xBB\xBF \"PostgreSQL://db/shop\"\r\n", "postgresql://db/shop"},
            {"postgresql+asyncpg://ann@db?ssl=require", "postgresql://ann@db/?sslmode=require"},
            {"postgres://db/shop?schema=sales", "postgresql://db/shop?options=-csearch_path%3Dsales"},
            {"'postgresql+psycopg://ann@db'", "postgresql://ann@db/"},
            {"jdbc:postgresql://db/shop?user=ann@corp&password=p@s#/&ssl=true&ApplicationName=x",
             "postgresql://ann%40corp:p%40s%23%2F@db/shop?sslmode=verify-full&application_name=x"},
            {"postgres://ann@corp:pw@db/shop", "postgresql://ann%40corp:pw@db/shop"},
            {"postgres://[::1]:5433/shop", "postgresql://[::1]:5433/shop"},
            {"postgres://[fe80::1%25eth0]/shop", "postgresql:///shop?host=fe80::1%25eth0"},
            {"postgres:///shop?host=/run/pg&port=5433", "postgresql:///shop?host=/run/pg&port=5433"},
            {"postgres://ann@%2Frun%2Fpg/shop", "postgresql://ann@/shop?host=/run/pg"},
            {"postgres://a:1,[::1]:2/shop", "postgresql:///shop?host=a,::1&port=1,2"},
            {"postgres://a:7,b:7/shop", "postgresql:///shop?host=a,b&port=7"},
            {"postgres://a,b/shop", "postgresql:///shop?host=a,b"},
            {"host=db port = 5433 dbname='my shop' password='it\\'s \\\\' sslmode=Verify-CA ssh=me@gate",
             "postgresql://:it%27s%20%5C@db:5433/my%20shop?sslmode=verify-ca&ssh=me@gate"},
            {"host=::1\r\npassword=à'b user=''", "postgresql://:%C3%A0%27b@[::1]/"},
            {"MariaDB://ann:pw@db/shop?ssl-mode=VERIFY_IDENTITY&ssl-ca=/ca.pem",
             "mysql://ann:pw@db/shop?sslmode=verify-full&sslrootcert=/ca.pem"},
            {"mysql+pymysql://ann@localhost/shop?unix_socket=/run/my.sock&charset=utf8mb4",
             "mysql://ann@/shop?socket=/run/my.sock"},
            {"jdbc:mysql://db:3307/shop?user=ann&password=pw&useSSL=false",
             "mysql://ann:pw@db:3307/shop?sslmode=disable"},
            {"mysql://db:3307/shop?ssh=me@gate:22&ssh_key=~/my key&ssh_jump=a@one,two:2222",
             "mysql://db:3307/shop?ssh=me@gate:22&ssh_key=~/my%20key&ssh_jump=a@one,two:2222"},
            {"ODBC: Driver={A B};PWD={a;}}b}; ", "odbc:Driver={A B};PWD={a;}}b};"}});
        // clang-format on
    }

    void readsEveryForm()
    {
        QFETCH(QByteArray, text);
        QFETCH(QByteArray, expected);
        const Result<Dsn> dsn = parseDsn(text.toStdString());
        QCOMPARE(problemOf(dsn), "");
        QCOMPARE(formatDsn(*dsn), expected.toStdString());
    }

    void takesPasswordsRawAndEncoded()
    {
        for (const std::string password :
             {"p@s#/;' %", "123#ss", "p@ss", "123/ss", "a?b=c", "a:b", "100%", "p@s/x", "[x],y"}) {
            for (const std::string &typed : {password, percentEncoded(password)}) {
                const Result<Dsn> dsn = parseDsn("mysql://ann:" + typed + "@db:1/shop?ssh=me@gate");
                QCOMPARE(problemOf(dsn), "");
                QCOMPARE(dsn->password, password);
                QCOMPARE(dsn->summary(), "ann@db:1/shop via me@gate");
            }
        }
    }

    void namesTheCauseAndQuotesNoPassword_data()
    {
        addRows({{" ", "empty"},
                 {"oracle://ann:MARK@db", "starts with"},
                 {"Driver=x;PWD=MARK", "odbc:"},
                 {"sqlite://shop.db", "absolute"},
                 {"sqlite::memory:", "absolute"},
                 {"postgres://ann:MARK/shop", "host or port"},
                 {"postgres://ann:MARK@db:70000", "65535"},
                 {"postgres://ann:MARK@::1/shop", "brackets"},
                 {"postgres://ann:MARK@d b/shop", "host is not"},
                 {"postgres://ann:MARK@db\n/shop", "line break"},
                 {"postgres://ann:x@MARK/y@db", "ambiguous"},
                 {"postgres://ann:12/MARK@db", "ambiguous"},
                 {"postgres://ann:x@MARK?a=b@db/shop", "ambiguous"},
                 {"postgres://ann:MARK@db/shop?sslrootcert=/a@b/c", "ambiguous"},
                 {"postgres://ann:MARK%41@x@db", "only in part"},
                 {"postgres://ann:MARK%41%@db", "ambiguous"},
                 {"postgres://ann:MARK%00@db", "ambiguous"},
                 {"postgres://ann:MARK@db?sslmod=require&ssh=me@gate", "Nearest: sslmode"},
                 {"postgres://db?password=a&MARK=b", "unknown option"},
                 {"postgres://db?password=a&MARK", "no value"},
                 {"postgres://db?sslmode=MARK", "verify-full"},
                 {"postgres://db?currentSchema=MARK", "lower case"},
                 {"postgres://db?ssl=true&sslmode=disable", "disagree"},
                 {"postgres://ann:a@db?password=MARK", "two values for password"},
                 {"mysql://db/shop;user=ann;password=MARK", "runs on"},
                 {"mysql://a,b/shop", "one host"},
                 {"mysql://db?allowLoadLocalInfile=true", "allowLoadLocalInfile"},
                 {"host=db password=a MARK", "single quotes"},
                 {"host=db password='MARK", "single quotes"},
                 {"host=db password=a MARK=b", "unknown option"},
                 {"user= password=MARK", "empty"},
                 {"dbname=postgres://ann:MARK@db", "runs on"},
                 {"host=a,b port=1,2,3", "one for each"},
                 {"host=a,b ssh=gate", "one host"},
                 {"mysql://db?ssh_key=/key", "need ssh="},
                 {"mysql://db?ssh=me:MARK@gate", "no password"},
                 {"mysql://db?ssh=-oProxyCommand=x", "SSH host"},
                 {"mysql://db?ssh=me@-x", "SSH host"},
                 {"mysql://db?ssh=gate%0A", "SSH host"},
                 {"mysql://db?ssh=gate&ssh_jump=a,$(x)", "SSH host"},
                 {"odbc:", "connection string"},
                 {"odbc:DSN=a;PWD=x;MARK", "braces"},
                 {"odbc: =MARK;DSN=a", "Key=value"},
                 {"odbc:DSN=a; =MARK", "Key=value"},
                 {"odbc:DSN=a;PWD={MARK", "braces"}});
    }

    void namesTheCauseAndQuotesNoPassword()
    {
        QFETCH(QByteArray, text);
        QFETCH(QByteArray, expected);
        const std::string problem = problemOf(parseDsn(text.toStdString()));
        VERIFY_CONTAINS(problem, expected.toStdString());
        QVERIFY(!qt(problem).contains("MARK", Qt::CaseInsensitive));
    }

    void refusesWhatItCouldNotStoreAsItIs()
    {
        for (const char *text : {"mysql://ann:caf\xE9@db", "sqlite:///caf\xE9.db", "user=caf\xE9"})
            VERIFY_CONTAINS(problemOf(parseDsn(text)), "not UTF-8");
    }

    void limitsItsLength()
    {
        std::string longest = "host=db password=";
        longest.resize(16 << 10, 'x');
        QCOMPARE(problemOf(parseDsn(longest)), "");
        VERIFY_CONTAINS(problemOf(parseDsn(longest + "x")), "limit of 16 KiB");
    }

    void verifiesTlsUnlessEveryHostIsLocal()
    {
        for (const char *local : {"postgres://", "mysql://LOCALHOST", "host=/run/pg,::1,127.0.0.1",
                                  "mysql://localhost?ssh=gate"})
            QVERIFY2(must(parseDsn(local)).effectiveTls() == TlsMode::Prefer, local);
        for (const char *remote : {"mysql://db", "host=/run/pg,db", "host=localhost,db",
                                   "host=localhost hostaddr=192.0.2.1", "service=shop",
                                   "mysql://localhost.example.com", "mysql://db?ssh=gate"})
            QVERIFY2(must(parseDsn(remote)).effectiveTls() == TlsMode::VerifyFull, remote);
    }

    void knowsItsSecrets()
    {
        const Dsn server = must(parseDsn("host=a,::1 port=1,2 password=p/1 sslpassword=p/12"));
        QCOMPARE(server.withoutSecrets("p/1 p/12 p%2F1"), "*** *** ***");
        QCOMPARE(server.summary(), "a:1,[::1]:2");

        const Dsn odbc = must(parseDsn("odbc:DSN=shop; pwd = {a;}}b} ;Password=two;AccessToken=3;"
                                       "pqopt={sslpassword=four};UID=ann"));
        QCOMPARE(joined(odbc.secrets()), "a;}b, two, 3, sslpassword=four");
        QCOMPARE(odbc.withoutSecrets("{a;}}b} a;}b"), "{***} ***");
        QCOMPARE(odbc.summary(), "DSN=shop");
        QVERIFY(must(parseDsn("odbc:DSN=shop;PWD=")).secrets().empty());
        QVERIFY(must(parseDsn("host=db passfile=/pgpass")).secrets().empty());
    }

    void parsesWhatItFormats()
    {
        QRandomGenerator random(3);
        for (int round = 0; round < 1000; ++round) {
            Dsn dsn{.dialect = round % 2 == 0 ? sql::Dialect::MySql : sql::Dialect::PostgreSql,
                    .host = pick(random, {"", "db", "10.0.0.1", "::1", "fe80::1%eth0", "/a b/@s"}),
                    .port = random.bounded(2) * random.bounded(65536),
                    .database = awkwardText(random),
                    .user = awkwardText(random),
                    .password = awkwardText(random),
                    .tls = TlsMode(random.bounded(6)),
                    .caFile = awkwardText(random)};
            if (round % 3 == 0) {
                dsn.ssh = {pick(random, {"gate", "me@gate:22", "a@b@[::1]:2"}), awkwardText(random),
                           pick(random, {"", "a@one:1,two"})};
            }
            if (round % 5 == 0)
                dsn.options = {{"sslpassword", "x" + awkwardText(random)}, {"sslkey", "/k@y"}};
            const Dsn file{.database = "/x" + replaced(awkwardText(random), "/", "")};
            for (const Dsn &original : {dsn, file})
                QVERIFY2(parseDsn(formatDsn(original)) == original, formatDsn(original).c_str());
        }
    }

    void neverTakesPartOfARawPasswordForAPlace()
    {
        QRandomGenerator random(4);
        int accepted = 0;
        for (int round = 0; round < 1000; ++round) {
            const std::string text = "postgres://ann:" + awkwardText(random) + awkwardText(random)
                                     + "@db" + pick(random, {"", "/", ":5432?ssl=0"});
            const Result<Dsn> dsn = parseDsn(text);
            accepted += dsn ? 1 : 0;
            QVERIFY2(dsn ? dsn->summary() == "ann@db:5432"
                         : problemOf(dsn).starts_with("The DSN is ambiguous"),
                     text.c_str());
        }
        QVERIFY(accepted > 900);
    }
};

COUNTERSIGN_TEST(DsnTest)

} // namespace countersign::testing

#include "dsn_test.moc"
