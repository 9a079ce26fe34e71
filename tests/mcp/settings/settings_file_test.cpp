#include "mcp/settings/home.h"
#include "mcp/settings/settings_file.h"
#include "mcp/settings/settings_json.h"
#include "tests/support/testing.h"

#include <QLockFile>
#include <QStringEncoder>
#include <QTemporaryDir>

using namespace countersign;
using namespace countersign::testing;

// Declared first, since moc loses its way in raw strings.
class SettingsFileTest : public QObject {
    Q_OBJECT

    [[nodiscard]] QString path() const { return m_folder.filePath("settings.json"); }

    QTemporaryDir m_folder;

private slots:
    void cleanup();
    void readsAsPeopleWriteIt_data();
    void readsAsPeopleWriteIt();
    void namesWhatIsWrong_data();
    void namesWhatIsWrong();
    void refusesWhatIsNoFile();
    void savesPrivatelyWhatLoadsAgain();
    void homeIsPrivateAndCanonical();
    void homeHasOneServer();
};

namespace {

constexpr const char *sample = R"({
  "version": 1, "port": 7000, "write_confirmation": false,
  "connections": [{"name": "Läden", "dsn_env": "SHOP_DSN", "query_mode": "read-write",
                   "environment": "staging", "max_rows": 5}],
  "clients": [{"name": "ci", "token_env": "CI_TOKEN", "scopes": ["mcp:write", "Orders:Read"],
               "connections": ["Läden"], "expires": "2033-05-18T05:33:20+02:00"}],
  "oauth": {"issuer": "https://id.example/", "resource": "http://127.0.0.1:7000/mcp",
            "connections": [], "role_claim": "/db/role", "allowed_roles": ["sales"]},
  "extensions": [{"module": "orders", "config": {"table": "orders"}, "connection": "Läden"}]
})";

Settings sampleSettings()
{
    return {.port = 7000,
            .connections = {{.name = "Läden",
                             .dsnEnv = "SHOP_DSN",
                             .mode = QueryMode::ReadWrite,
                             .environment = Environment::Staging,
                             .maxRows = 5}},
            .clients = {{.name = "ci",
                         .tokenEnv = "CI_TOKEN",
                         .scopes = {"mcp:write", "Orders:Read"},
                         .connections = {{"Läden"}},
                         .expiry = Instant(std::chrono::seconds(2'000'000'000))}},
            .extensions = {{.module = "orders",
                            .config = R"({"table":"orders"})",
                            .connection = "Läden"}},
            .writeConfirmation = false,
            .oauth = OAuthSettings{.issuer = "https://id.example/",
                                   .resource = "http://127.0.0.1:7000/mcp",
                                   .roleClaim = "/db/role",
                                   .allowedRoles = {"sales"}}};
}

QByteArray encoded(QStringConverter::Encoding encoding)
{
    return QStringEncoder(encoding, QStringConverter::Flag::WriteBom).encode(QString(sample));
}

QByteArray sampleWith(const char *from, const char *to)
{
    return QByteArray(sample).replace(from, to);
}

} // namespace

void SettingsFileTest::cleanup()
{
    QFile::remove(path());
}

void SettingsFileTest::readsAsPeopleWriteIt_data()
{
    QTest::addColumn<QByteArray>("bytes");
    QTest::newRow("plain") << QByteArray(sample);
    QTest::newRow("BOM") << encoded(QStringConverter::Utf8);
    QTest::newRow("UTF-16 LE") << encoded(QStringConverter::Utf16LE);
    QTest::newRow("UTF-16 BE") << encoded(QStringConverter::Utf16BE);
    QTest::newRow("CRLF") << sampleWith("\n", "\r\n");
    QTest::newRow("case of a choice") << sampleWith("read-write", "Read-Write");
    QTest::newRow("case of our scopes") << sampleWith("mcp:write", " MCP:Write ");
    QTest::newRow("stray spaces") << sampleWith("\"Läden\"", "\" Läden \"");
    QTest::newRow("whole float") << sampleWith("7000,", "7000.0,");
    QTest::newRow("null") << sampleWith("\"max_rows\"", R"("dsn": null, "max_rows")");
}

void SettingsFileTest::readsAsPeopleWriteIt()
{
    QFETCH(QByteArray, bytes);
    writeFile(path(), bytes);
    const Result<Settings> settings = loadSettings(path());
    QCOMPARE(problemOf(settings), "");
    QVERIFY(*settings == sampleSettings());
}

void SettingsFileTest::namesWhatIsWrong_data()
{
    QTest::addColumn<QByteArray>("bytes");
    QTest::addColumn<QString>("problem");
    const char *source = R"("dsn_env": "SHOP_DSN")";
    const auto row = [](const char *name, const char *from, const char *to, const char *problem) {
        QTest::newRow(name) << sampleWith(from, to) << problem;
    };
    row("misspelt key", "max_rows", "max_row",
        "connections[0].max_row is not a setting (is max_rows");
    row("case of a key", "port", "Port", "is port meant?");
    row("misspelt required key", "module", "modul", "is module meant?");
    row("number in quotes", "7000,", "\"7000\",", "port must be a whole number");
    row("fraction", "7000", "7000.5", "port must be a whole number");
    row("out of range", "7000", "4294974296", "from 0 to 65535");
    row("unknown choice", "read-write", "hunter2", "one of: read-only, read-write, admin");
    row("text for a list", R"(["Läden"])", R"("Läden")", "clients[0].connections must be a list");
    row("scopes in one text", "mcp:write", "mcp:read mcp:write", "clients[0].scopes");
    row("scope over two lines", "mcp:write", "a\\nb", "clients[0].scopes");
    row("config", R"({"table": "orders"})", "[]", "extensions[0].config must be an object");
    row("truth in quotes", "false", "\"false\"", "write_confirmation must be true or false");
    row("time without a zone", "+02:00", "", "clients[0].expires must be a date");
    row("no such day", "05-18", "02-30", "clients[0].expires must be a date");
    row("plain HTTP", "https://id", "http://id", "oauth.issuer must be an https");
    row("loopback in name only", "127.0.0.1:7000", "127.0.0.1.example", "oauth.resource must be");
    row("password in the issuer", "//id", "//u:hunter2@id", "oauth.issuer must be");
    row("no claim", R"("role_claim": "/db/role",)", "", "oauth.role_claim is missing");
    row("no roles", R"(["sales"])", "null", "oauth.allowed_roles is missing");
    row("the role none", "sales", "NONE", "oauth.allowed_roles cannot hold");
    row("misspelt OAuth key", "issuer", "isuer", "oauth.isuer is not a setting");
    row("no version", "\"version\": 1,", "", "version is missing");
    row("newer version", "\"version\": 1", R"("version": 2, "new_key": 1)", "upgrade");
    row("trailing comma", "5}", "5,}", "line 4");
    row("comment", "\"port\"", "// Mine\n\"port\"", "allows no comments");
    row("unquoted secret", "\"SHOP_DSN\"", "hunter2", "line 3");
    row("unclosed secret", "\"staging\", \"max_rows\"", "\"hunter2, \n", "line ");
    row("repeated key", "\"max_rows\"", R"("name": "x", "max_rows")", "\"name\" appears twice");
    row("repeated name", "5}", R"(5}, {"name": "LäDEN"})", "connections[1].name repeats");
    row("DSN for a name", "\"ci\"", "\"mysql://u:hunter2@h\"", "clients[0].name is not valid");
    row("DSN for a key", "max_rows", "mysql://u:hunter2@h", "not a setting");
    row("DSN for a variable", "SHOP_DSN", "mysql://u:hunter2@h", "not its value");
    row("token for a variable", "CI_TOKEN", "cs_0123456789abcdef0123456789abcdef0123456789abcdef",
        "not its value");
    row("token for a hash", R"("token_env": "CI_TOKEN")", R"("token_sha256": "hunter2")", "64 hex");
    row("password in a URL", source, R"("dsn": "postgres://u:hunter2@h/d")", "holds a password");
    row("password as a key", source, R"("dsn": "host=h password=hunter2")", "holds a password");
    row("password for ODBC", source, R"("dsn": "odbc:DSN=a;Pwd=hunter2")", "holds a password");
    row("password in a wrong DSN", source, R"("dsn": "nope://u:hunter2@h")", "dsn is not valid");
    row("two sources", source, R"("dsn_env": "A", "dsn": "sqlite:///a")", "keep one");
    QTest::newRow("Latin-1") << QString(sample).toLatin1() << "not saved as UTF-8";
    QTest::newRow("empty") << QByteArray() << "line 1";
    QTest::newRow("list") << QByteArray("[]") << "one object";
    QTest::newRow("huge") << QByteArray(5 << 20, ' ') << "larger than";
}

void SettingsFileTest::namesWhatIsWrong()
{
    QFETCH(QByteArray, bytes);
    QFETCH(QString, problem);
    writeFile(path(), bytes);
    const std::string message = problemOf(loadSettings(path()));
    VERIFY_CONTAINS(message, problem.toStdString());
    VERIFY_CONTAINS(message, path().toStdString());
    QVERIFY2(!qt(message).contains("hunter2"), message.c_str());
}

void SettingsFileTest::refusesWhatIsNoFile()
{
    VERIFY_CONTAINS(problemOf(loadSettings(m_folder.path())), "not a regular file");
    QVERIFY(QFile::link(m_folder.filePath("unmounted"), path()));
    VERIFY_CONTAINS(problemOf(loadSettings(path())), "not a regular file");
}

void SettingsFileTest::savesPrivatelyWhatLoadsAgain()
{
    QVERIFY(must(loadSettings(path())) == Settings());
    must(saveSettings(path(), sampleSettings()));
    QVERIFY(must(loadSettings(path())) == sampleSettings());
    QVERIFY(!QFile::permissions(path()).testAnyFlags(QFile::ReadGroup | QFile::ReadOther));

    const Settings leaking{.connections = {{.name = "a", .dsn = "mysql://u:hunter2@h/d"}}};
    VERIFY_CONTAINS(problemOf(saveSettings(path(), leaking)), "holds a password");
    QVERIFY(must(loadSettings(path())) == sampleSettings());
}

void SettingsFileTest::homeIsPrivateAndCanonical()
{
    const QTemporaryDir folder;
    const Home home = must(Home::open(folder.filePath("a/b")));
    QVERIFY(!QFile::permissions(home.path()).testAnyFlags(QFile::ExeGroup | QFile::ExeOther));
    QVERIFY(QFile::link(home.path(), folder.filePath("link")));
    qputenv("COUNTERSIGN_HOME", folder.filePath("link/").toUtf8());
    QCOMPARE(must(Home::open()).path(), home.path());
    qputenv("HOME", folder.path().toUtf8());
    QCOMPARE(must(Home::open("~/a/b")).path(), home.path());
    writeFile(path(), "{}");
    VERIFY_CONTAINS(problemOf(Home::open(path())), "--home");
}

void SettingsFileTest::homeHasOneServer()
{
    const QTemporaryDir folder;
    const Home home = must(Home::open(folder.path()));
    auto claim = must(home.claim());
    VERIFY_CONTAINS(problemOf(home.claim()), "already serving");
    QCOMPARE(home.lastClaimant(), QCoreApplication::applicationPid());
    claim.reset();
    QVERIFY(!home.lastClaimant());
    QVERIFY(home.claim());
}

COUNTERSIGN_TEST(SettingsFileTest)
#include "settings_file_test.moc"
