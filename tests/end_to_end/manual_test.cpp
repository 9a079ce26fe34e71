#include "mcp/base/text.h"
#include "mcp/database/dsn.h"
#include "mcp/server/demo.h"
#include "mcp/settings/settings_json.h"
#include "tests/end_to_end/agent.h"
#include "tests/support/certificates.h"
#include "tests/support/form_client.h"
#include "tests/support/mariadb_server.h"
#include "tests/support/postgresql_server.h"
#include "tests/support/sqlite_database.h"

#include <QDirIterator>
#include <QRegularExpression>

namespace countersign::testing {

// Runs the manual's examples, as they stand in its Markdown.
class ManualTest : public QObject {
    Q_OBJECT

    static QStringList pages()
    {
        QStringList names{"README.md", "CHANGELOG.md"};
        for (const QString &name : QDir(testFile("../docs")).entryList({"*.md"}))
            names << "docs/" + name;
        return names;
    }

    static QStringList capturesIn(const QString &page, const QString &pattern)
    {
        const QString text = readFile(testFile("../" + page));
        QStringList found;
        for (const QRegularExpressionMatch &match : QRegularExpression(pattern).globalMatch(text))
            found << match.captured(1);
        return found;
    }

    static QStringList examplesIn(const QString &page, const QString &language)
    {
        QStringList examples;
        for (const QString &block : capturesIn(page, "(?ms)^ *```(.*?)^ *```")) {
            if (block.startsWith(language + "\n"))
                examples << block.mid(language.size() + 1);
        }
        return examples;
    }

    static void addExamples(const QString &language, const QStringList &exceptIn = {})
    {
        QTest::addColumn<QString>("example");
        for (const QString &page : pages()) {
            int number = 0;
            for (const QString &example : examplesIn(page, language)) {
                if (!exceptIn.contains(page))
                    QTest::addRow("%s %d", qPrintable(page), ++number) << example;
            }
        }
    }

    static void createAccounts(TestDatabase &database, const QString &page)
    {
        for (QString example : examplesIn(page, "sql"))
            database.run(example.replace("…", "secret").toStdString());
    }

    static QStringList anchorsOf(const QString &page)
    {
        QStringList anchors;
        for (const QString &heading : capturesIn(page, "(?m)^#+ (.*)"))
            anchors << heading.toLower().remove(QRegularExpression("[^\\w -]")).replace(' ', '-');
        return anchors;
    }

private slots:
    void hasNoExampleOfAKindThatIsNotRun()
    {
        for (const QString &page : pages()) {
            for (const QString &language : capturesIn(page, "(?m)^ *```(\\S+)"))
                QVERIFY2(QStringList({"json", "python", "sh", "sql"}).contains(language),
                         qPrintable(page));
        }
    }

    // An example that names no language is a list of DSNs, but for the form.
    void dsnsParse_data() { addExamples("", {"docs/standalone.md"}); }

    void dsnsParse()
    {
        QFETCH(QString, example);
        for (const QString &dsn : example.trimmed().split('\n'))
            QCOMPARE(problemOf(parseDsn(dsn.toStdString())), "");
    }

    void dsnsInTheTextParse()
    {
        const QStringList dsns =
            capturesIn("docs/dsn.md", "`(\\w+://[^`…]+|odbc:[^`]+|host=[^`]+)`");
        QVERIFY(!dsns.isEmpty());
        for (const QString &dsn : dsns)
            QVERIFY2(parseDsn(dsn.toStdString()).has_value(), qPrintable(dsn));
    }

    // The manual's settings and its command, on loopback, give the form that it shows.
    void theStandaloneServerRunsAsShown()
    {
        SqliteDatabase database;
        database.run("CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT);"
                     "INSERT INTO people VALUES (7, 'Ana'), (8, 'Bo')");
        const CertificateAuthority authority;
        const auto [certificate, key] = authority.issue("127.0.0.1");
        const QTemporaryDir home;
        writeFile(home.filePath("settings.json"), examplesIn("docs/settings.md", "json")
                                                      .value(0)
                                                      .replace("\"staging\"", "\"production\"")
                                                      .replace("\"ci\"", "\"agent\"")
                                                      .toUtf8());
        qputenv("SHOP_DSN", database.dsn().c_str());
        qputenv("CI_TOKEN", "secret");
        qputenv("NODE_EXTRA_CA_CERTS", authority.caFile().toUtf8());
        const auto restore = qScopeGuard([] { qunsetenv("NODE_EXTRA_CA_CERTS"); });
        const int port = freePort();
        const QString address = QString("127.0.0.1:%1").arg(port);
        QStringList words = examplesIn("docs/standalone.md", "sh").value(0).trimmed().split(' ');
        const qsizetype listen = words.indexOf("--listen");
        QVERIFY(listen > 0 && listen + 1 < words.size());
        words[listen + 1] = address;
        words.replaceInStrings("chain.pem", certificate).replaceInStrings("key.pem", key);
        ServerProcess server(program(words.front()), words.mid(1) << "--home" << home.path(),
                             home.filePath("log"), SIGTERM, RunAs::Ourselves);
        server.waitUntilListening(port);
        Agent agent("modern", {"https://" + address + "/mcp"}, "secret", Agent::Forms::Shows);

        const std::string write = agent.startTool(
            "execute_write_query",
            {{"query", "UPDATE people SET name = ? WHERE id = 7"}, {"params", {"Anna"}}});

        QCOMPARE(
            QStringList(qt(agent.fillForm(acceptedForm({{"approve", true}}))).trimmed() + "\n"),
            examplesIn("docs/standalone.md", ""));
        QCOMPARE(agent.reply(write).status(), "committed");
    }

    void thePythonExtensionWrites_data() { addExamples("python"); }

    void thePythonExtensionWrites()
    {
        QFETCH(QString, example);
        const QTemporaryDir home;
        const int port = freePort();
        QDir(home.path()).mkdir("extensions");
        writeFile(home.filePath("extensions/stock.py"), example.toUtf8());
        const Json extension{{"module", "stock"}, {"scopes", {"db:read", "db:write"}}};
        writeFile(home.filePath("settings.json"),
                  Json{{"version", 1}, {"port", port}, {"extensions", {extension}}}.dump().c_str());
        ServerProcess server("env",
                             {"COUNTERSIGN_TOKEN=secret", program("countersign-mcp"), "serve",
                              "--demo", "--home", home.path()},
                             home.filePath("log"), SIGTERM, RunAs::Ourselves);
        server.waitUntilListening(port);
        Agent agent("modern", {QString("http://127.0.0.1:%1/mcp").arg(port)}, "secret",
                    Agent::Forms::Shows);

        const std::string call =
            agent.startTool("add_stock", {{"sku", "TEA-001"}, {"quantity", 3}});

        VERIFY_CONTAINS(agent.fillForm(acceptedForm({{"approve", true}})), "add_stock");
        QCOMPARE(agent.reply(call).text, "15 are in stock.");
    }

    void theResultShownIsARealOne()
    {
        const PostgreSqlServer database;
        const TestServer server(database.dsn());
        QCOMPARE(qt(server.query("SELECT 7::int8 AS id, 19.90 AS total").text),
                 examplesIn("docs/tools.md", "json").value(0).section('\n', 0, 0));
    }

    void jsonParsesAndSettingsAreSound_data() { addExamples("json"); }

    void jsonParsesAndSettingsAreSound()
    {
        QFETCH(QString, example);
        if (example.contains("\"version\"")) {
            QCOMPARE(problemOf(settingsFromJson(example.toStdString())), "");
            return;
        }
        for (const QString &value : example.split(QRegularExpression("\n(?=\\{)")))
            QCOMPARE(problemOf(parseJson(value.toStdString())), "");
    }

    void queriesFindRowsInTheDemo_data()
    {
        addExamples("sql", {"docs/postgresql.md", "docs/mysql.md"});
    }

    void queriesFindRowsInTheDemo()
    {
        QFETCH(QString, example);
        TestServer server;
        must(createDemoShop(server.home));
        addDemoConnection(server.settings, server.home);
        server.apply();
        const ToolReply reply = server.query(example.toStdString());
        QVERIFY2(!reply.rows().empty(), reply.text.c_str());
    }

    void postgreSqlAccountsHaveTheRightsDescribed()
    {
        PostgreSqlServer database;
        database.run("CREATE TABLE deal AS SELECT 7 AS id; CREATE ROLE sales; CREATE ROLE support");
        createAccounts(database, "docs/postgresql.md");
        const auto dsnOf = [&](const char *account) {
            return fmt::format("postgresql://{}:secret@127.0.0.1:{}/postgres", account,
                               database.port());
        };

        TestServer agent(dsnOf("agent"));
        QCOMPARE(agent.query("TABLE deal").rows().dump(), "[[7]]");
        QCOMPARE(database.run("SELECT has_table_privilege('agent', 'deal', 'DELETE')"), "f");
        const TestServer service(dsnOf("service"));
        QCOMPARE(service.query("SELECT pg_has_role('sales', 'MEMBER')").rows().dump(), "[[true]]");
    }

    void mariaDbAccountsHaveTheRightsDescribed()
    {
        const CertificateAuthority authority;
        MariaDbServer database;
        database.start(authority.issue("127.0.0.1"));
        database.run("CREATE TABLE deal (id int PRIMARY KEY); INSERT INTO deal VALUES (7)");
        createAccounts(database, "docs/mysql.md");
        const auto dsnOf = [&](const char *account) {
            return fmt::format("mariadb://{}:secret@127.0.0.1:{}/shop", account, database.port());
        };

        const TestServer service(dsnOf("service"));
        QCOMPARE(service.query("SELECT current_role(), id FROM deal").rows().dump(),
                 "[[\"sales\",7]]");
        TestServer agent(dsnOf("agent"));
        PendingCall write = agent.startTool("execute_write_query", {{"query", "DELETE FROM deal"}});
        const auto asked = agent.approver.next();
        QVERIFY(asked.preview->undo == Preview::Undo::Possible);
        asked.approve();
        QCOMPARE(write.reply().status(), "committed");
    }

    // Running them all would build and install. Their programs must know each word.
    void commandsAndOptionsExist()
    {
        const auto helpOf = [](const QString &path) {
            return runCommand(path, {"--help"}, RunAs::Ourselves).toStdString();
        };
        const std::string ofDev = helpOf(testFile("../dev"));
        const std::string ofServer = helpOf(program("countersign-mcp"));
        for (const QString &page : pages()) {
            for (const QString &command : capturesIn(page, "\\./dev ([a-z]+)"))
                VERIFY_CONTAINS(ofDev, "\n  " + command.toStdString() + " ");
            for (const QString &line :
                 capturesIn(page, "(?m)(?:^|`)countersign-mcp (.*?)(?:`|$)")) {
                for (const QString &word : line.split(' ').filter(QRegularExpression("^[a-z-]+$")))
                    VERIFY_CONTAINS(ofServer, word.toStdString());
            }
        }
    }

    // These take hours. The tests must know their names, variables and options.
    void theLongRunsExist()
    {
        QByteArray sources;
        for (QDirIterator files(testFile(""), {"*.cpp", "*.py"}, QDir::Files,
                                QDirIterator::Subdirectories);
             files.hasNext();)
            sources += readFile(files.next());
        const QRegularExpression longRun("-tests |/fuzzer |dev faults ");
        const QRegularExpression name("\\b(?!QTEST)[A-Z_]+(?==)|\\w+_test|--[a-z-]+");
        QStringList names;
        for (const QString &page : pages()) {
            const QString lines =
                examplesIn(page, "sh").join("").split('\n').filter(longRun).join(' ');
            for (const QRegularExpressionMatch &match : name.globalMatch(lines))
                names << match.captured();
        }
        QVERIFY(!names.isEmpty());
        for (const QString &word : names) {
            const QString quoted = '"' + word + (word.endsWith("_test") ? ".moc\"" : "\"");
            QVERIFY2(sources.contains(quoted.toUtf8()), qPrintable(word));
        }
    }

    void linksLeadSomewhere()
    {
        for (const QString &page : pages()) {
            for (const QString &link : capturesIn(page, "\\]\\((?!https:)([^)]+)\\)")) {
                const QString file = link.section('#', 0, 0);
                const QString anchor = link.section('#', 1);
                const QString target = file.isEmpty() ? page : QFileInfo(page).path() + "/" + file;
                QVERIFY2(QFile::exists(testFile("../" + target))
                             && (anchor.isEmpty() || anchorsOf(target).contains(anchor)),
                         qPrintable(page + ": " + link));
            }
        }
    }
};

COUNTERSIGN_TEST(ManualTest)

} // namespace countersign::testing

#include "manual_test.moc"
