#include "tests/mcp/database/engine_contract.h"

#include "mcp/base/text.h"

#include <QDir>
#include <QRandomGenerator>

#include <thread>

namespace countersign::testing {

void EngineContract::setLimit(int ConnectionSettings::*limit, int value)
{
    server().settings.connections.front().*limit = value;
    server().apply();
}

bool EngineContract::isUntouched() const
{
    return database().run("SELECT count(*) FROM t") == "50"
           && database().run("SELECT count(*) FROM t WHERE name LIKE 'n%' AND id BETWEEN 1 AND 50")
                  == "50";
}

void EngineContract::initTestCase()
{
    m_engine = startEngine();
}

void EngineContract::init()
{
    std::vector<std::string> rows;
    for (int id = 1; id <= 50; ++id)
        rows.push_back(fmt::format("({0}, 'n{0}')", id));
    database().run("DROP TABLE IF EXISTS t; CREATE TABLE t (id int primary key, name varchar(20)); "
                   "INSERT INTO t VALUES "
                   + joined(rows) + ";" + m_engine.setUpScript);
    m_server = std::make_unique<TestServer>(dsn());
}

void EngineContract::cleanup()
{
    m_server.reset();
}

void EngineContract::cleanupTestCase()
{
    m_engine = {};
}

void EngineContract::addCases(const QString &file,
                              std::optional<Json> (EngineContract::*adapt)(Json) const)
{
    QTest::addColumn<QByteArray>("line");
    for (const QByteArray &line : readFile(testFile(file)).trimmed().split('\n')) {
        const std::optional<Json> testCase = (this->*adapt)(Json::parse(line.toStdString()));
        if (testCase && contains(testCase->at("engines"), m_engine.caseName))
            QTest::addRow("%.200s", testCase->at("sql").dump().c_str())
                << QByteArray::fromStdString(testCase->dump());
    }
}

void EngineContract::answersReads_data()
{
    addCases("data/reads.jsonl", &EngineContract::adaptedRead);
}

void EngineContract::answersReads()
{
    QFETCH(QByteArray, line);
    const Json expected = Json::parse(line.toStdString());
    setLimit(&ConnectionSettings::maxRows, expected.value("max_rows", 1000));

    const ToolReply reply = server().query(expected.value("sql", ""), member(expected, "params"));

    QCOMPARE(reply.error(), "");
    QVERIFY(!reply.isError);
    for (const char *key : {"rows", "columns"}) {
        if (expected.contains(key))
            QCOMPARE(reply.json.at(key).dump(), expected.at(key).dump());
    }
    QCOMPARE(reply.json.value("truncated", false), expected.value("truncated", false));
    QCOMPARE(reply.json.at("row_count"), Json(reply.rows().size()));
    QCOMPARE(reply.json.at("column_types").size(), reply.json.at("columns").size());
}

void EngineContract::refuses_data()
{
    addCases("data/refusals.jsonl", &EngineContract::adaptedRefusal);
}

void EngineContract::refuses()
{
    QFETCH(QByteArray, line);
    const QTemporaryDir scratch;
    QFile::setPermissions(scratch.path(), QFile::Permissions(0x7777));
    const Json testCase = Json::parse(line.replace("{dir}", scratch.path().toUtf8()).toStdString());

    const ToolReply reply = server().query(testCase.value("sql", ""));

    QVERIFY2(reply.isError, reply.text.c_str());
    QCOMPARE(reply.json.at("success"), Json(false));
    VERIFY_CONTAINS(reply.error(), testCase.value("names", " "));
    QVERIFY(isUntouched());
    QVERIFY(QDir(scratch.path()).isEmpty());
    QCOMPARE(server().query("SELECT count(*) FROM t").rows(), Json::parse("[[50]]"));
}

void EngineContract::bindsEveryKindOfParameter()
{
    const std::string awkward = R"(o'k \' ? ; -- 東京 😀)";
    QCOMPARE(server()
                 .write({{"query", "UPDATE t SET name = ? WHERE id = ?"}, {"params", {awkward, 1}}})
                 .status(),
             "committed");
    QCOMPARE(server()
                 .write({{"query", "UPDATE t SET name = ? WHERE id = ?"}, {"params", {nullptr, 2}}})
                 .status(),
             "committed");

    const ToolReply reply = server().query(
        "SELECT name FROM t WHERE id * 1.0 < ? AND ? = (id > 0) ORDER BY id", {2.5, true});

    QCOMPARE(reply.error(), "");
    QCOMPARE(reply.rows(), Json::array({Json::array({awkward}), Json::array({nullptr})}));
    VERIFY_CONTAINS(server().query("SELECT ?, ?", {1}).error(), "2 ? placeholder(s)");
    QVERIFY(server().query("SELECT name FROM t WHERE id = ?").isError);
}

void EngineContract::capsAnEndlessResult()
{
    const ToolReply reply = server().query(m_engine.endlessQuery);

    QCOMPARE(reply.error(), "");
    QCOMPARE(reply.rows().size(), size_t(1000));
    QCOMPARE(reply.json.at("truncated"), Json(true));
    QCOMPARE(server().query("SELECT 1").rows(), Json::parse("[[1]]"));
}

void EngineContract::stopsAtTheTimeLimit()
{
    setLimit(&ConnectionSettings::queryTimeoutSeconds, 1);

    VERIFY_CONTAINS(server().query("SELECT " + m_engine.slowValue).error(),
                    "query_timeout_seconds");

    QTRY_VERIFY(!isRunningSlowStatement());
    QCOMPARE(server().query("SELECT 1").rows(), Json::parse("[[1]]"));
}

void EngineContract::stopsWhenTheClientLeaves()
{
    QVERIFY(!server().query("SELECT 1").isError);
    PendingCall slow =
        server().startTool("execute_query", {{"query", "SELECT " + m_engine.slowValue}});
    QVERIFY(QTest::qWaitFor([this] { return isRunningSlowStatement(); }));
    QCOMPARE(server().query("SELECT 1").rows(), Json::parse("[[1]]"));

    slow.http().disconnect();

    QTRY_VERIFY(!isRunningSlowStatement());
}

void EngineContract::lateCancelsNeverHitTheNextCall()
{
    setLimit(&ConnectionSettings::maxConnections, 1);
    QRandomGenerator random(7);
    for (int round = 0; round < 60; ++round) {
        PendingCall cancelled =
            server().startTool("execute_query", {{"query", "SELECT count(*) FROM t a, t b"}});
        std::this_thread::sleep_for(std::chrono::microseconds(random.bounded(1500)));
        cancelled.http().disconnect();
        QCOMPARE(server().query("SELECT count(*) FROM t a, t b, t c").text.find("[[125000]]")
                     != std::string::npos,
                 true);
    }
}

void EngineContract::reportsTheEnginesError()
{
    const ToolReply reply = server().query("SELECT no_such_column FROM t");

    QVERIFY(reply.isError);
    VERIFY_CONTAINS(reply.error(), "no_such_column");
}

void EngineContract::commitsOnlyAfterApproval()
{
    PendingCall write = server().startTool(
        "execute_write_query", {{"query", "DELETE FROM t WHERE id > ?"}, {"params", {40}}});
    const ScriptedApprover::Asked asked = server().approver.next();
    QVERIFY(isUntouched());
    // This would wait for ever if the request held a lock.
    database().run("UPDATE t SET name = name WHERE id = 50");

    asked.approve();

    const ToolReply reply = write.reply();
    QCOMPARE(reply.status(), "committed");
    QCOMPARE(reply.json.at("row_count"), Json(10));
    QCOMPARE(database().run("SELECT count(*) FROM t"), "40");
}

void EngineContract::refusesAWriteThatCannotBePrepared()
{
    const ToolReply reply =
        server().call("execute_write_query", {{"query", "UPDATE t SET no_such_column = 1"}});

    VERIFY_CONTAINS(reply.error(), "no_such_column");
    QCOMPARE(server().approver.shownCount(), size_t(0));
}

void EngineContract::commitsAListWholeOrNotAtAll()
{
    const Json remove{{"query", "DELETE FROM t WHERE id = 1"}};
    const auto insert = [](int id) {
        return Json{{"query", "INSERT INTO t VALUES (?, 'new')"}, {"params", {id}}};
    };

    const ToolReply failed = server().write({{"statements", {remove, insert(2)}}});
    QCOMPARE(failed.status(), "failed");
    VERIFY_CONTAINS(failed.error(), "Statement 2");
    QVERIFY(isUntouched());

    const ToolReply committed = server().write({{"statements", {remove, insert(1)}}});
    QCOMPARE(committed.status(), "committed");
    QCOMPARE(committed.json.at("row_count"), Json(2));
    QCOMPARE(database().run("SELECT name FROM t WHERE id = 1"), "new");
}

void EngineContract::neverCommitsACancelledWrite()
{
    const Json statements{{{"query", "DELETE FROM t WHERE id = 1"}},
                          {{"query", "DELETE FROM t WHERE id = 2 AND 0 <= " + m_engine.slowValue}}};
    PendingCall write = server().startTool("execute_write_query", {{"statements", statements}});
    const ScriptedApprover::Asked asked = server().approver.next();
    QTRY_VERIFY(!isRunningSlowStatement()); // The preview has given up on it.
    asked.approve();
    QVERIFY(QTest::qWaitFor([this] { return isRunningSlowStatement(); }));

    write.http().disconnect();

    QTRY_VERIFY(!isRunningSlowStatement());
    const std::vector<Json> log = server().stopAndReadAuditLog();
    QCOMPARE(log.back().at("outcome"), Json("rolled back"));
    QVERIFY(isUntouched());
}

void EngineContract::describesKeysAndIndexes()
{
    database().run("CREATE TABLE parent (a int NOT NULL, b int NOT NULL, PRIMARY KEY (b, a));"
                   "CREATE TABLE child (id int PRIMARY KEY, x int, y int, note varchar(30) DEFAULT "
                   "'none' NOT NULL,"
                   "  FOREIGN KEY (y, x) REFERENCES parent (b, a) ON DELETE CASCADE);"
                   "CREATE UNIQUE INDEX child_note ON child (note, x);"
                   "CREATE VIEW child_view AS SELECT id FROM child");
    const auto drop = qScopeGuard(
        [this] { database().run("DROP VIEW child_view; DROP TABLE child; DROP TABLE parent"); });

    const Json child = server().call("describe_table", {{"table_name", "child"}}).json;

    QCOMPARE(child.at("primary_key"), Json({"id"}));
    const Json &note = child.at("columns").at(3);
    QCOMPARE(note.at("nullable"), Json(false));
    VERIFY_CONTAINS(stringMember(note, "type"), "(30)");
    VERIFY_CONTAINS(stringMember(note, "default"), "none");
    const Json &key = child.at("foreign_keys").at(0);
    QCOMPARE(key.at("columns"), Json::array({"y", "x"}));
    QCOMPARE(key.at("references_table"), Json("parent"));
    QCOMPARE(key.at("references_columns"), Json::array({"b", "a"}));
    QCOMPARE(key.at("on_delete"), Json("CASCADE"));
    VERIFY_CONTAINS(child.at("indexes").dump(),
                    R"({"columns":["note","x"],"name":"child_note","unique":true})");
    QCOMPARE(server().call("describe_table", {{"table_name", "parent"}}).json.at("primary_key"),
             Json::array({"b", "a"}));
    VERIFY_CONTAINS(server().call("list_tables", {{"pattern", "CHILD_V"}}).text,
                    R"("child_view","view")");
}

void EngineContract::suggestsNearNames()
{
    database().run("CREATE TABLE invoices (id int)");
    const auto drop = qScopeGuard([this] { database().run("DROP TABLE invoices"); });

    VERIFY_CONTAINS(server().call("describe_table", {{"table_name", "invoces"}}).error(),
                    "Nearest: invoices");
}

} // namespace countersign::testing
