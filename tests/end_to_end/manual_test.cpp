#include "mcp/base/text.h"
#include "mcp/server/demo.h"
#include "mcp/settings/settings_json.h"
#include "tests/end_to_end/agent.h"
#include "tests/support/mariadb_server.h"
#include "tests/support/postgresql_server.h"

#include <QDir>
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
        return capturesIn(page, "(?ms)^```" + language + "\n(.*?)^```");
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
            for (const QString &language : capturesIn(page, "(?m)^```(\\S+)"))
                QVERIFY2(QStringList({"json", "sh", "sql"}).contains(language), qPrintable(page));
        }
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

    // Running them would build, or serve a network. Their programs must know each word.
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
