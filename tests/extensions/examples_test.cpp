#include "extensions/host/authoring.h"
#include "mcp/server/demo.h"
#include "tests/extensions/extension_fixture.h"
#include "tests/support/mariadb_server.h"
#include "tests/support/postgresql_server.h"

namespace countersign::testing {

class ExamplesTest : public QObject {
    Q_OBJECT

    std::optional<ExtensionFixture> m_it;

    void enableOnTheDemo(const std::string &module)
    {
        m_it.emplace();
        m_it->server.settings.connections.clear();
        must(createDemoShop(m_it->server.home));
        addDemoConnection(m_it->server.settings, m_it->server.home);
        m_it->enable(module);
    }

    // One transaction holds a row, and a second waits for it.
    void checkHealthOf(TestDatabase &database)
    {
        database.run("CREATE TABLE t (id int PRIMARY KEY, n int); CREATE INDEX never_used ON t "
                     "(n); INSERT INTO t VALUES (1, 1)");
        m_it.emplace(database.dsn());
        m_it->enable("health", {"db:read"});
        const auto closeServer = qScopeGuard([this] { m_it.reset(); });
        QCOMPARE(m_it->server.call("health_locks").rows(), Json::array());
        VERIFY_CONTAINS(m_it->server.call("health_table_sizes").rows().dump(), "\"t\"");
        const std::string unused = m_it->server.call("health_unused_indexes").text;
        VERIFY_CONTAINS(unused, database.dsn().starts_with("postgres")
                                    ? "never_used"
                                    : "performance_schema is on");

        const CallContext holder{
            .caller = std::make_shared<const Caller>(Caller{.scopes = {"mcp:write"}})};
        DatabaseAccess &gate = m_it->server.service->database();
        const auto holding =
            must(gate.begin(holder, must(gate.checkWrite(holder, "db", {})), "test"));
        must(holding->write({"UPDATE t SET n = 2"}));
        PendingCall waiting = m_it->server.startTool(
            "execute_write_query", {{"query", "UPDATE t SET n = 3 WHERE 'private' <> ''"}});
        m_it->server.approver.next().approve();

        QVERIFY(QTest::qWaitFor(
            [this] {
                return QTest::qWait(200), m_it->server.call("health_locks").rows().size() == 1;
            },
            10000));
        const std::string running = m_it->server.call("health_long_queries", {{"seconds", 0}}).text;
        VERIFY_CONTAINS(running, "SELECT"); // The write locks its rows first.
        QVERIFY(running.find("private") == std::string::npos);
    }

private slots:
    void healthOnPostgreSql()
    {
        PostgreSqlServer database;
        checkHealthOf(database);
    }

    void healthOnMariaDb()
    {
        MariaDbServer database;
        checkHealthOf(database);
    }

    void healthOnSqlite()
    {
        enableOnTheDemo("health");
        VERIFY_CONTAINS(m_it->server.call("health_table_sizes", {{"limit", 1}}).rows().dump(),
                        "order_items");
        VERIFY_CONTAINS(m_it->server.call("health_locks").error(), "does not exist for sqlite");
    }

    void ordersWritesFourTablesOrNone()
    {
        enableOnTheDemo("orders");
        SqliteDatabase shop(m_it->server.home.demoFile());
        const Json order{{"customer_id", 1}, {"items", {{"TEA-001", 2}, {"TEA-002", 1}}}};
        const std::string counts = "SELECT (SELECT count(*) FROM orders) || ' ' || (SELECT "
                                   "count(*) FROM order_items) || ' ' || "
                                   "(SELECT count(*) FROM stock_movements) || ' ' || (SELECT stock "
                                   "FROM products WHERE id = 1)";
        PendingCall overtaken = m_it->server.startTool("place_order", order);
        const auto asked = m_it->server.approver.next();
        shop.run("UPDATE products SET price_cents = 800 WHERE sku = 'TEA-002'");
        asked.approve();
        VERIFY_CONTAINS(overtaken.reply().error(), "has changed");
        QCOMPARE(shop.run(counts), "1200 3000 80 12");

        QCOMPARE(m_it->callApproved("place_order", order).json,
                 Json({{"order_id", 1201}, {"total_cents", 2180}}));
        QCOMPARE(shop.run(counts), "1201 3002 82 10");
    }

    void reportsAgreeWithTheDatabase()
    {
        enableOnTheDemo("reports");
        SqliteDatabase shop(m_it->server.home.demoFile());

        QCOMPARE(m_it->server.call("top_products").rows().size(), size_t(10));
        QCOMPARE(std::to_string(m_it->server.call("low_stock").rows().size()),
                 shop.run("SELECT count(*) FROM products WHERE stock < 20"));
        QCOMPARE(m_it->server.call("revenue_by", {{"grouping", "tier"}, {"since", "2026-01-01"}})
                     .rows()
                     .size(),
                 size_t(3));
        QVERIFY(m_it->server.call("revenue_by", {{"grouping", "tier"}, {"since", "2026-01-01\n"}})
                    .isError);
    }

    void newAndInstalledFilesWorkAndOverwriteNothing()
    {
        m_it.emplace();
        const QString folder = m_it->server.home.extensionsFolder();
        for (const auto &[module, kind] :
             {std::pair("one", ExtensionKind::Python), std::pair("two", ExtensionKind::Yaml)}) {
            must(createExtension({module, kind, "db"}, folder));
            m_it->enable(module);
            QCOMPARE(m_it->server.call(std::string(module) + "_example", {{"number", 21}}).rows(),
                     Json::parse("[[42]]"));
        }
        VERIFY_CONTAINS(problemOf(createExtension({"ONE"}, folder)), "already");
        VERIFY_CONTAINS(problemOf(createExtension({"../up"}, folder)), "starts with a letter");

        const QString sampler = testFile("data/extensions/sampler.py");
        QCOMPARE(readFile(must(installExtension(sampler, folder))), readFile(sampler));
        VERIFY_CONTAINS(problemOf(installExtension(sampler, folder)), "already");
        VERIFY_CONTAINS(problemOf(installExtension(testFile("data/reads.jsonl"), folder)),
                        ".so, .py or .yaml");
    }
};

COUNTERSIGN_TEST(ExamplesTest)

} // namespace countersign::testing

#include "examples_test.moc"
