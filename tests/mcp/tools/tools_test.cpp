#include "mcp/base/text.h"
#include "mcp/server/demo.h"
#include "mcp/tools/name_search.h"
#include "mcp/tools/schema_json.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

class ToolsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<TestServer> m_server;

    Json tools() const { return m_server->start("tools/list").response().at("result").at("tools"); }

    Json readResource(const std::string &uri) const
    {
        const Json response = m_server->start("resources/read", {{"uri", uri}}).response();
        return response.contains("error")
                   ? response
                   : Json::parse(response.at("result").at("contents").at(0).value("text", ""));
    }

private slots:
    void init()
    {
        m_server = std::make_unique<TestServer>();
        must(createDemoShop(m_server->home));
        addDemoConnection(m_server->settings, m_server->home);
        m_server->apply();
    }

    void theDemoIsASoundShop()
    {
        QCOMPARE(m_server->query("SELECT count(*) FROM order_items").rows(),
                 Json::parse("[[3000]]"));
        QCOMPARE(m_server->query("PRAGMA foreign_key_check").rows(), Json::array());
    }

    void listsWriteToolsOnlyToThoseWhoMayWrite()
    {
        QCOMPARE(tools().size(), size_t(7));
        QVERIFY(tools().dump().size() <= 3500);

        m_server->settings.connections.front().mode = QueryMode::ReadOnly;
        m_server->apply();
        QCOMPARE(tools().size(), size_t(5));
        for (const Json &tool : tools())
            QCOMPARE(tool.at("annotations").at("readOnlyHint"), Json(true));

        m_server->settings.connections.front().mode = QueryMode::ReadWrite;
        m_server->settings.clients.front().scopes = {"mcp:read"};
        m_server->apply();
        QCOMPARE(tools().size(), size_t(5));
        VERIFY_CONTAINS(
            m_server->call("execute_write_query", {{"query", "DELETE FROM orders"}}).error(),
            "mcp:write");
    }

    void listsWithoutTouchingADatabaseOrTheKeychain()
    {
        std::atomic<int> lookups = 0;
        TestServer server({},
                          [&lookups](const std::string &, const Limits &) -> Result<std::string> {
                              ++lookups;
                              return fail(Error::Code::Unavailable, "locked");
                          });
        server.settings.connections.push_back({.name = "stored", .mode = QueryMode::ReadWrite});
        server.settings.clients.front().connections = {{"stored"}};
        server.apply();

        for (const char *method :
             {"server/discover", "tools/list", "resources/list", "prompts/list"})
            QVERIFY(server.start(method).response().contains("result"));
        QCOMPARE(lookups.load(), 0);
        QCOMPARE(server.query("SELECT 1").error(), "locked");
    }

    void refusesArgumentsOutsideTheSchema()
    {
        VERIFY_CONTAINS(m_server->call("execute_query").error(), "query");
        VERIFY_CONTAINS(m_server->call("execute_query", {{"query", 7}}).error(), "query");
        VERIFY_CONTAINS(
            m_server->call("execute_query", {{"query", "SELECT 1"}, {"conection", "x"}}).error(),
            "conection");
        VERIFY_CONTAINS(m_server->query("SELECT ?", Json::array({Json::array({1})})).error(),
                        "Parameter 1");
    }

    void keepsACallerToItsConnections()
    {
        const SqliteDatabase hidden;
        m_server->addConnection("payroll", hidden.dsn());
        m_server->apply();
        VERIFY_CONTAINS(m_server->query("SELECT 1").error(), "demo, payroll");
        QVERIFY(!m_server->call("list_tables", {{"connection", " Demo "}}).isError);
        m_server->target = "/mcp/demo";
        QVERIFY(!m_server->query("SELECT 1 FROM orders").isError);
        QVERIFY(m_server->call("list_tables", {{"connection", "payroll"}}).isError);

        m_server->target = "/mcp";
        m_server->settings.clients.front().connections = {{"demo"}};
        m_server->apply();
        QCOMPARE(m_server->call("list_connections").rows(),
                 Json::parse(R"([["demo","sqlite","development",true,null]])"));
        QCOMPARE(replaced(m_server->call("list_tables", {{"connection", "payroll"}}).error(),
                          "payroll", "x"),
                 m_server->call("list_tables", {{"connection", "x"}}).error());
        QVERIFY(readResource("resource://database/payroll/schema").contains("error"));

        m_server->settings.clients.front().scopes = {};
        m_server->apply();
        VERIFY_CONTAINS(m_server->query("SELECT 1").error(), "mcp:read");
        VERIFY_CONTAINS(m_server->call("list_connections").error(), "mcp:read");
    }

    void pagesThroughManyTables()
    {
        SqliteDatabase many;
        std::string script = "BEGIN;";
        for (int i = 1000; i < 1450; ++i)
            script += fmt::format("CREATE TABLE table_{} (id INTEGER PRIMARY KEY, name TEXT);", i);
        many.run(script + "COMMIT");
        m_server->settings.connections.clear();
        m_server->addConnection("many", many.dsn()).maxResultBytes = 4096;
        m_server->apply();

        int expected = 1000;
        for (Json page{{"next_cursor", ""}}; page.contains("next_cursor");) {
            const ToolReply reply =
                m_server->call("list_tables", {{"cursor", page.at("next_cursor")}});
            QVERIFY(reply.text.size() <= 4096);
            page = reply.json;
            for (const Json &row : page.at("rows"))
                QCOMPARE(row.at(1), Json(fmt::format("table_{}", expected++)));
        }
        QCOMPARE(expected, 1450);
        QCOMPARE(m_server->call("list_tables", {{"pattern", "*_14%9"}}).json.at("total"), Json(5));
        VERIFY_CONTAINS(m_server->call("list_tables", {{"cursor", "abc"}}).error(), "cursor");
        VERIFY_CONTAINS(stringMember(readResource("resource://database/schema"), "warning"),
                        "of 450 tables");
    }

    void findsTablesAsPeopleNameThem_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("found");
        QTest::newRow("on the search path") << "orders" << "public/orders";
        QTest::newRow("with its schema") << " Sales.ORDERS " << "sales/orders";
        QTest::newRow("quoted") << R"("sales"."orders")" << "sales/orders";
        QTest::newRow("exact case first") << "Invoices" << "public/Invoices";
        QTest::newRow("a dot, quoted") << R"("sales.orders")" << "public/sales.orders";
        QTest::newRow("a dot, bare") << "a.b" << "public/a.b";
        QTest::newRow("an apostrophe") << "public.o'k" << "public/o'k";
        QTest::newRow("only off the path") << "leads" << "sales/leads";
        QTest::newRow("ambiguous") << "INVOICES" << "names several tables";
        QTest::newRow("misspelt") << "laeds" << "Nearest: sales.leads";
    }

    void findsTablesAsPeopleNameThem()
    {
        QFETCH(QString, name);
        QFETCH(QString, found);
        std::vector<TableSummary> tables{{{"sales", "orders"}, "table", true},
                                         {{"sales", "leads"}, "table", true}};
        for (const char *table : {"orders", "Invoices", "invoices", "sales.orders", "a.b", "o'k"})
            tables.push_back({{"public", table}, "table"});

        const auto table = findTable(tables, name.toStdString());

        VERIFY_CONTAINS(table ? table->id.schema + "/" + table->id.name : table.error().message,
                        found.toStdString());
        if (table)
            QVERIFY(must(findTable(tables, displayName(*table))).id == table->id);
    }

    void offersTheSchemaFunctionsAndAPrompt()
    {
        const Json schema = readResource("resource://database/schema");
        QCOMPARE(readResource("resource://database/demo/schema"), schema);
        QCOMPARE(schema.at("tables").size(), size_t(6));
        VERIFY_CONTAINS(schema.dump(), "(customer_id) -> customers(id)");
        VERIFY_CONTAINS(m_server->call("list_functions", {{"pattern", "json_extract"}}).text,
                        "json_extract");
        VERIFY_CONTAINS(m_server
                            ->start("prompts/get", {{"name", "ask_question"},
                                                    {"arguments", {{"question", "Best {tea}?"}}}})
                            .response()
                            .dump(),
                        "Best {tea}?");

        m_server->addConnection("two words", "sqlite:///unused.db");
        m_server->apply();
        QCOMPARE(readResource("resource://database/schema").at("connections").at(1).at("uri"),
                 Json("resource://database/two%20words/schema"));
        VERIFY_CONTAINS(readResource("resource://database/two%20words/schema").dump(),
                        "unused.db does not exist");
    }
};

COUNTERSIGN_TEST(ToolsTest)

} // namespace countersign::testing

#include "tools_test.moc"
