#include "extensions/yaml/yaml_sources.h"
#include "mcp/base/text.h"
#include "tests/extensions/extension_fixture.h"
#include "tests/support/postgresql_server.h"

#include <QStringEncoder>

namespace countersign::testing {

class YamlTest : public QObject {
    Q_OBJECT

    std::optional<ExtensionFixture> m_it;

    // In the older, nested form. The statement is on line 5.
    static QByteArray tool(const QByteArray &statement, const QByteArray &more = {})
    {
        return "tools:\n  run:\n    kind: sqlite-sql\n    source: db\n    statement: " + statement
               + "\n    " + more + "\n";
    }

    std::string load(const QByteArray &text)
    {
        m_it->write("mine.yaml", text);
        m_it->enable("mine");
        return m_it->statusOf("mine").problem;
    }

private slots:
    void init() { m_it.emplace(); }

    void runsAToolboxFileOnPostgreSql()
    {
        PostgreSqlServer database;
        database.run(
            "CREATE TABLE orders (id int, status text, total numeric); INSERT INTO orders VALUES "
            "(1, 'new', 5.50), (2, 'pa\"id', 9.00), (3, 'new', 9.00), (4, 'new', 9.00)");
        m_it.emplace(database.dsn());
        QCOMPARE(load(readFile(testFile("data/extensions/toolbox.yaml"))), "");

        const Json listing = m_it->listingOf("orders_of");
        QCOMPARE(listing.at("description"), Json("Orders above a sum"));
        QCOMPARE(listing.at("annotations"), Json({{"readOnlyHint", true}}));
        QCOMPARE(
            listing.at("inputSchema").at("properties").at("n"),
            Json::parse(
                R"({"type":"integer","description":"Rows","default":2,"minimum":1,"maximum":10})"));
        QCOMPARE(listing.at("inputSchema").at("properties").at("statuses").at("items").at("enum"),
                 Json::array({"new", "pa\"id"}));
        QCOMPARE(
            m_it->server
                .call("orders_of", {{"above", 5.5}, {"statuses", Json::array({"new", "pa\"id"})}})
                .rows(),
            Json::parse(R"([[2,"9.00"],[3,"9.00"]])"));
        QVERIFY(m_it->server.call("orders_of", {{"above", 1}, {"statuses", {"lost"}}}).isError);
        QCOMPARE(m_it->server.call("count_rows", {{"t", "orders"}}).rows(), Json::parse("[[4]]"));
        VERIFY_CONTAINS(m_it->server.call("count_rows", {{"t", "orders\" a, \"orders"}}).error(),
                        "does not exist");
        VERIFY_CONTAINS(m_it->server.call("count_rows", {{"t", "pg_class"}}).error(), "schema");
        VERIFY_CONTAINS(m_it->resultOf("prompts/get",
                                       {{"name", "review"}, {"arguments", {{"sql", "{{.sql}}"}}}})
                            .dump(),
                        "\"Review {{.sql}}\"");

        const std::string notes = joined(m_it->statusOf("mine").manifest.notes, "\n");
        for (const char *note :
             {"Line 36: \"toolset\"", "Line 45: authRequired", "Line 47: the type \"http\""})
            VERIFY_CONTAINS(notes, note);
        QVERIFY(m_it->listingOf("guarded").is_null());

        QCOMPARE(load(tool("SELECT left(status, $2), '{}'::jsonb ? 'a' FROM orders GROUP BY "
                           "left(status, $2) ORDER BY 1",
                           "parameters: [{name: unused, type: integer, default: 0}, {name: n, "
                           "type: integer, secure: false}]")
                          .replace("sqlite", "postgres")),
                 "");
        QCOMPARE(m_it->server.call("run", {{"n", 1}}).rows(),
                 Json::parse(R"([["n",false],["p",false]])"));
        m_it.reset();
    }

    void aWriteTakesThePathOfTheBuiltInTool()
    {
        m_it->server.settings.approvalWaitSeconds = 0;
        QCOMPARE(load(tool("DELETE FROM t WHERE id IN (?)",
                           "parameters: [{name: ids, type: array, items: {type: integer}}]")),
                 "");
        QCOMPARE(m_it->statusOf("mine").manifest.scopes, std::vector<std::string>{"db:write"});
        QVERIFY(!m_it->listingOf("run").contains("annotations"));

        const ToolReply pending = m_it->server.call("run", {{"ids", {1, 5}}});

        QCOMPARE(pending.status(), "pending");
        const auto asked = m_it->server.approver.next();
        QVERIFY((asked.request->statements
                 == std::vector<sql::Statement>{{"DELETE FROM t WHERE id IN (?, ?)", {1, 5}}}));
        QCOMPARE(m_it->rowCount(), "1");
        asked.approve();
        QTRY_COMPARE(
            m_it->server.call("get_write_status", {{"approval_id", pending.json.at("approval_id")}})
                .status(),
            "committed");
        QCOMPARE(m_it->rowCount(), "0");
        m_it->enable("mine", {"db:read"});
        VERIFY_CONTAINS(m_it->server.call("run", {{"ids", {1}}}).error(),
                        "not been granted db:write");
    }

    void pastedTextStaysText()
    {
        QCOMPARE(load(tool("SELECT {{array .columns}}, 1-{{.n}}, ? FROM t",
                           "templateParameters: [{name: columns, type: array, items: {type: "
                           "string}}, {name: n, type: integer}]\n"
                           "    parameters: [{name: maybe, type: string, required: false}]")),
                 "");

        QCOMPARE(m_it->server.call("run", {{"columns", Json::array({"id", "t.price"})}, {"n", -2}})
                     .rows(),
                 Json::parse("[[1,19.9,3,null]]"));
        VERIFY_CONTAINS(
            m_it->server.call("run", {{"columns", {"(SELECT sql FROM sqlite_schema)"}}, {"n", 1}})
                .error(),
            "must match");
    }

    void anExcludedNameIsExcludedHoweverItIsSpelt()
    {
        QCOMPARE(load(tool("SELECT count(*) FROM {{.table}}",
                           "templateParameters: [{name: table, type: string, excludedValues: "
                           "[sqlite_schema]}]")),
                 "");
        QVERIFY(!m_it->server.call("run", {{"table", "t"}}).isError);
        for (const char *table : {"sqlite_schema", "SQLITE_SCHEMA", "main.sqlite_schema"})
            QVERIFY2(m_it->server.call("run", {{"table", table}}).isError, table);
    }

    void aPlainPlaceholderFollowsTheHighestNumber()
    {
        QCOMPARE(load(tool("SELECT ?1, ?",
                           "parameters: [{name: a, type: integer}, {name: b, type: integer}]")),
                 "");
        QCOMPARE(m_it->server.call("run", {{"a", 1}, {"b", 2}}).rows(), Json::parse("[[1,2]]"));
    }

    void readsFilesAsEditorsSaveThem()
    {
        const QString text = QString(tool("SELECT 'Zoë'"))
                                 .replace("\n", "\r\n")
                                 .replace("sqlite-sql", "SQLite-SQL ");
        for (const auto encoding : {QStringConverter::Utf8, QStringConverter::Utf16LE}) {
            QCOMPARE(load(QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(text)), "");
            QCOMPARE(m_it->server.call("run").rows(), Json::parse(R"([["Zoë"]])"));
        }
        QCOMPARE(load("# Mine\r" + tool("SELECT 1").replace('\n', '\r')), "");
    }

    void namesTheLineOfAFault_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("problem");
        QByteArray laughs = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
        for (int i = 1; i < 12; ++i)
            laughs += QString("a%1: &a%1 [%2]\n")
                          .arg(i)
                          .arg(QString("*a%1, ").arg(i - 1).repeated(8))
                          .toUtf8();
        QTest::newRow("not YAML") << tool("[") << "not valid YAML";
        QTest::newRow("a tab") << tool("SELECT 1").replace("    source", "\tsource")
                               << "Line 4 has a tab";
        QTest::newRow("a no-break space")
            << tool("SELECT 1").replace("source: ", "source:\u00A0") << "Line 4 has a no-break";
        QTest::newRow("DDL") << tool("DROP TABLE t") << "Line 5: DROP is not allowed";
        QTest::newRow("too few parameters")
            << tool("SELECT ?") << "Line 5: the statement has more placeholders";
        QTest::newRow("an unknown template")
            << tool("SELECT {{.x}}") << "Line 5: {{.x}} is not one of";
        QTest::newRow("a misspelt constraint")
            << tool("SELECT ?", "parameters: [{name: n, type: integer, maxvalue: 1}]")
            << "Line 6: the key maxvalue is not known (is maxValue meant?)";
        QTest::newRow("a repeated key")
            << tool("SELECT 1", "source: other") << "Line 6: the key source appears twice";
        QTest::newRow("an unset variable") << tool("SELECT 1", "description: ${TEST_YAML_UNSET}")
                                           << "Line 6: the variable TEST_YAML_UNSET is not set";
        QTest::newRow("a secret") << tool("SELECT 1", "description: ${COUNTERSIGN_TOKEN:none}")
                                  << "Line 6: the variable COUNTERSIGN_TOKEN holds a secret";
        QTest::newRow("a secret by its name")
            << tool("SELECT 1", "description: ${PGPASSWORD:none}") << "holds a secret";
        QTest::newRow("aliases without end") << laughs << "too large";
        QTest::newRow("nothing") << QByteArray("# empty\n") << "no tool or prompt";
    }

    void namesTheLineOfAFault()
    {
        QFETCH(QByteArray, text);
        QFETCH(QString, problem);
        VERIFY_CONTAINS(load(text), problem.toStdString());
    }

    void saysWhichConnectionIsMissing()
    {
        const auto notes = [this] { return joined(m_it->statusOf("mine").manifest.notes); };
        QCOMPARE(load(tool("SELECT 1").replace("source: db", "source: shop")), "");
        QVERIFY(m_it->listingOf("run").is_null());
        VERIFY_CONTAINS(notes(), "No connection \"shop\"");

        m_it->server.addConnection("Shop", m_it->database.dsn());
        m_it->apply();
        QCOMPARE(notes(), "");
        m_it->server.settings.extensions.front().connection = "crm";
        m_it->apply();
        VERIFY_CONTAINS(notes(), "No connection \"crm\"");
    }

    void checksScopesAndTheEngine()
    {
        QCOMPARE(load(tool("SELECT 1", "scopesRequired: [team:sales]")), "");
        VERIFY_CONTAINS(m_it->server.call("run").error(), "lacks the scope team:sales");
        QCOMPARE(load(tool("SELECT 1").replace("sqlite-sql", "mysql-sql")), "");
        VERIFY_CONTAINS(m_it->server.call("run").error(), "written for mysql");
    }

    void givesUpItsSourcesAndKeepsTheRest_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::newRow("flat") << readFile(testFile("data/extensions/toolbox.yaml"));
        QTest::newRow("nested")
            << "# Mine\nsources:\n  db: {kind: postgres, host: 127.0.0.1, port: 1, database: shop, "
               "user: reader, password: ${TEST_YAML_PASSWORD:p@ss}}\n"
                   + tool("SELECT 1 # kept");
    }

    void givesUpItsSourcesAndKeepsTheRest()
    {
        QFETCH(QByteArray, text);
        QCOMPARE(load(text), "");
        const ExtensionManifest before = m_it->statusOf("mine").manifest;
        QCOMPARE(before.ownSources, std::vector<std::string>{"db"});
        const YamlSource source = must(readYamlSources(before.path)).at(0);
        QCOMPARE(source.dsn.summary() + " " + source.dsn.password, "reader@127.0.0.1:1/shop p@ss");

        must(removeYamlSources(before.path));

        m_it->apply();
        QVERIFY(!readFile(before.path).contains("p@ss"));
        QVERIFY(readFile(before.path).endsWith(text.right(80)));
        QVERIFY(m_it->statusOf("mine").manifest.tools == before.tools);
    }
};

COUNTERSIGN_TEST(YamlTest)

} // namespace countersign::testing

#include "yaml_test.moc"
