#include "mcp/access/client_directory.h"
#include "mcp/access/expiry_alarm.h"
#include "mcp/base/text.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {
namespace {

// Every way in which a client can ask for connections, or name `name`; and all that it is told.
std::vector<std::string> answersAbout(TestServer &server, const std::string &name)
{
    std::vector<std::string> answers;
    const auto ask = [&](const std::string &method, const Json &params) {
        const HttpResponse response = server.start(method, params).http().receive();
        answers.push_back(
            fmt::format("{} {} {}", method, response.status, response.body.toStdString()));
        return response.json();
    };
    for (const char *list :
         {"server/discover", "resources/list", "resources/templates/list", "prompts/list"})
        ask(list, Json::object());
    const Json tools = ask("tools/list", Json::object());
    for (const Json &tool : member(member(tools, "result"), "tools")) {
        const Json &properties = member(tool["inputSchema"], "properties");
        for (const std::string &spelled :
             {name, uppered(name), " " + name, name.substr(1), std::string()}) {
            Json arguments{{"connection", spelled},
                           {"table_name", "salaries"},
                           {"approval_id", name},
                           {"query", "SELECT * FROM salaries"}};
            if (tool["name"] == "execute_write_query")
                arguments["query"] = "DELETE FROM salaries";
            std::erase_if(arguments.get_ref<Json::object_t &>(), [&](const auto &argument) {
                return !properties.contains(argument.first);
            });
            ask("tools/call", {{"name", tool["name"]}, {"arguments", arguments}});
        }
    }
    const std::string pattern = "resource://database/{connection}/schema";
    ask("resources/read", {{"uri", "resource://database/schema"}});
    ask("resources/read", {{"uri", replaced(pattern, "{connection}", name)}});
    ask("prompts/get",
        {{"name", "ask_question"}, {"arguments", {{"question", "Which are there?"}}}});
    for (const std::string &typed : {std::string(), name.substr(0, 3)}) {
        ask("completion/complete", {{"ref", {{"type", "ref/resource"}, {"uri", pattern}}},
                                    {"argument", {{"name", "connection"}, {"value", typed}}}});
    }
    return answers;
}

std::vector<std::string> answersAtEachEndpoint(TestServer &server, const std::string &name)
{
    std::vector<std::string> all;
    for (const std::string &target :
         {std::string("/mcp"), std::string("/mcp/db"), "/mcp/" + name}) {
        server.target = QByteArray::fromStdString(target);
        std::ranges::copy(answersAbout(server, name), std::back_inserter(all));
    }
    return all;
}

} // namespace

class ClientRightsTest : public QObject {
    Q_OBJECT

private slots:
    void aConnectionThatWasNotGivenMakesNoDifference_data()
    {
        QTest::addColumn<QStringList>("given");
        QTest::newRow("none") << QStringList();
        QTest::newRow("one") << QStringList{"db"};
        QTest::newRow("two") << QStringList{"db", "other"};
    }

    void aConnectionThatWasNotGivenMakesNoDifference()
    {
        QFETCH(QStringList, given);
        SqliteDatabase open;
        SqliteDatabase secret;
        open.run("CREATE TABLE t (id)");
        secret.run("CREATE TABLE salaries (amount); INSERT INTO salaries VALUES (987654)");
        TestServer server(open.dsn());
        server.addConnection("other", open.dsn());
        for (ConnectionSettings &connection : server.settings.connections)
            connection.mode = QueryMode::ReadOnly;
        ClientSettings &client = server.settings.clients.front();
        client.scopes.emplace_back(scope::admin);
        client.connections.emplace();
        for (const QString &name : given)
            client.connections->push_back(name.toStdString());
        server.apply();
        const std::vector<std::string> without = answersAtEachEndpoint(server, "payroll");

        server.addConnection("payroll", secret.dsn());
        server.apply();

        QCOMPARE(joined(answersAtEachEndpoint(server, "payroll"), "\n"), joined(without, "\n"));
        // The same questions do find it, once it is given.
        client.connections->emplace_back("payroll");
        server.settings.connections.back().mode = QueryMode::ReadOnly;
        server.apply();
        VERIFY_CONTAINS(joined(answersAtEachEndpoint(server, "payroll")), "987654");
    }

    void aWriteIsNoWayToLearnOfAConnection()
    {
        SqliteDatabase database;
        TestServer server(database.dsn());
        server.settings.clients.front().connections = {{"db"}};
        server.apply();
        const std::vector<std::string> without = answersAbout(server, "payroll");
        VERIFY_CONTAINS(joined(without), "execute_write_query");

        server.addConnection("payroll", database.dsn());
        server.apply();

        QCOMPARE(joined(answersAbout(server, "payroll"), "\n"), joined(without, "\n"));
    }

    void expiryEndsCallsAndWithdrawsWrites()
    {
        SqliteDatabase database;
        database.run("CREATE TABLE t (id)");
        TestServer server(database.dsn());
        ExpiryAlarm alarm([&server] { server.apply(); });
        PendingCall write =
            server.startTool("execute_write_query", {{"query", "INSERT INTO t VALUES (1)"}});
        const ScriptedApprover::Asked asked = server.approver.next();

        server.settings.clients.front().expiry = currentInstant() + std::chrono::seconds(2);
        alarm.watch(server.settings);
        server.apply();

        QCOMPARE(write.reply().status(), "cancelled");
        QVERIFY(server.settings.clients.front().hasExpired());
        QTRY_COMPARE(server.approver.openCount(), size_t(0));
        asked.approve();
        VERIFY_CONTAINS(server.query("SELECT 1").error(), "expired");
        QCOMPARE(database.run("SELECT count(*) FROM t"), "0");
    }

    void tellsOfCallsOnceAMinute()
    {
        using std::chrono::minutes;
        TestServer server;
        int told = 0;
        ClientDirectory clients([&told] { ++told; });
        clients.apply(server.settings);
        QVERIFY(!clients.authenticate("stranger") && !clients.lastSeen("agent"));

        const Instant start = currentInstant();
        for (int call = 0; call < 1000; ++call)
            QVERIFY(clients.authenticate("agent"));
        clients.apply(server.settings);

        QVERIFY(clients.lastSeen("agent") >= start);
        QVERIFY(told >= 1
                && told <= 1 + (floor<minutes>(currentInstant()) - floor<minutes>(start)).count());
    }
};

COUNTERSIGN_TEST(ClientRightsTest)

} // namespace countersign::testing

#include "client_rights_test.moc"
