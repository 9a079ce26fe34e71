#include "mcp/approval/approval_queue.h"
#include "mcp/approval/elicitation_approver.h"
#include "mcp/approval/unconfirmed_writes.h"
#include "tests/support/form_client.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

class ElicitationTest : public QObject {
    Q_OBJECT

    using enum Datum::Kind;

    SqliteDatabase m_database;
    ElicitationApprover m_person;
    UnconfirmedWrites m_unconfirmed{m_person};
    std::unique_ptr<TestServer> m_server;
    FormClient m_client{};
    // What the tool "ask" puts before the person.
    struct Asked {
        ApprovalRequest request;
        Preview preview;
    } m_asked;
    std::recursive_mutex m_mutex;
    const Json m_ask{{"name", "ask"}};
    const Json m_yes = acceptedForm({{"approve", true}});

    // Locked while the pointer lives, since the server's threads read it.
    std::shared_ptr<Asked> asked()
    {
        return {std::make_shared<std::scoped_lock<std::recursive_mutex>>(m_mutex), &m_asked};
    }

    void ask(ApprovalQueue &queue, const CallContext &call, const Tool::Reply &reply)
    {
        ApprovalRequest request = asked()->request;
        const std::string id = request.id = ApprovalQueue::newId();
        request.deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
        request.calls = std::make_shared<WaitingCalls>();
        request.calls->add(call);
        queue.ask(call, request, [reply](const Decision &decision) {
            reply(ToolResult::text(Json{{"status", decision.name()},
                                        {"error", decision.explanation},
                                        {"any", decision.takesAnyRows}}
                                       .dump()));
        });
        queue.fillIn(id, std::make_shared<const Preview>(asked()->preview));
    }

    void serveWith(Approver &approver)
    {
        TestServer &server = *m_server;
        server.service.reset();
        server.service = must(Service::open(server.home, {approver}));
        server.apply();
        server.port = must(server.service->listenForHttp(0));
        m_client = {server.port};
        ApprovalQueue *queue = &server.service->approvals();
        server.service->setProviders({[this, queue](Registry &registry) {
            return registry.add(
                Tool{.name = "ask",
                     .inputSchemaJson = Json{{"type", "object"}}.dump(),
                     .call = [this, queue](const auto &call, const auto &, const auto &reply) {
                         ask(*queue, call, reply);
                     }});
        }});
    }

    ToolReply answer(const Json &given) const
    {
        return ToolReply::of(m_client.repeat(m_ask, m_client.call(m_ask), given));
    }

    std::string message() const
    {
        return std::string(stringMember(formIn(m_client.call(m_ask)), "message"));
    }

private slots:
    void initTestCase() { m_database.run("CREATE TABLE t (n)"); }

    void init()
    {
        m_database.run("DELETE FROM t; INSERT INTO t VALUES (0)");
        m_server = std::make_unique<TestServer>(m_database.dsn());
        m_server->addClient("blind", {"mcp:write"});
        serveWith(m_person);
        asked()->request = {.client = "agent",
                            .tool = "execute_write_query",
                            .target = {"shop"},
                            .description = "Fix a typo",
                            .statements = {{"UPDATE people\nSET name = ?", {std::string("Anna")}}},
                            .awaitsPreview = true};
        const Preview::Row row{
            {{{Number, "7"}, {Text, "Ana"}, {Null}}, {{Number, "7"}, {Text, "Anna"}, {Null}}}};
        asked()->preview = {.headline = "Updates 3 rows in people",
                            .sections = {{.headline = "Updates 3 rows in people",
                                          .columns = {{"id", true}, {"name"}, {"note"}},
                                          .sample = {row},
                                          .rowCount = 3}},
                            .warnings = {"Every row changes."},
                            .undo = Preview::Undo::Possible};
    }

    void cleanup() { m_server.reset(); }

    void showsThePreviewAsText()
    {
        QCOMPARE(message(), "Approve a write to shop (production)?\n"
                            "Asked by agent, through execute_write_query.\n\n"
                            "Updates 3 rows in people\n"
                            "  update id = 7, name = 'Ana' → 'Anna'\n"
                            "  … and 2 more\n"
                            "Warning: Every row changes.\n\n"
                            "SQL that will run:\n"
                            "  | UPDATE people\n"
                            "  | SET name = ?\n"
                            "  Parameter 1: 'Anna'\n\n"
                            "In the agent's words, which nobody has checked:\n"
                            "  | Fix a typo\n");
    }

    void showsOtherRowsWholeAndSaysWhatIsCut()
    {
        const Data values{{SetAtCommit}, {Text, std::string(201, 'x')}, {Binary, "AB"}};
        asked()->preview.sections[0].sample = {{{values, {}}}, {{{}, values}}, {{values, values}}};
        const std::string text = message();
        for (const char *verb : {"delete", "insert", "-"})
            VERIFY_CONTAINS(text, fmt::format("  {} id = (set at commit), name = '{}' (cut), "
                                              "note = \\x4142\n",
                                              verb, std::string(200, 'x')));
    }

    void letsNoOutsideTextPassForItsOwn()
    {
        const std::string forged = "x\nForged\rForged\u2028Forged\x1b[2J";
        asked()->request.description = forged;
        asked()->request.details = {{forged, forged}};
        asked()->request.statements = {{forged, {forged}}};
        asked()->preview.headline = asked()->preview.warnings[0] = forged;
        asked()->preview.sections[0].columns[1].name = forged;
        asked()->preview.sections[0].sample[0].after[1].text = forged;

        const QString text = qt(message());

        QVERIFY(text.contains("Forged"));
        for (const char *part : {"\nForged", "\r", "\u2028", "\x1b"})
            QVERIFY(!text.contains(part));
    }

    void sendsNoRowsToACallerThatMayNotRead()
    {
        asked()->preview.difference = asked()->preview.sections[0];
        asked()->preview.sections.push_back({.whyUnavailable = "Ana is no integer."});
        asked()->request.statements = {{"DELETE FROM people"}};
        m_client.token = "blind";

        const std::string text = message();

        VERIFY_CONTAINS(text, "lacks mcp:read");
        QVERIFY(!qt(text).contains("Ana"));
    }

    void takesOnlyAnExplicitYes()
    {
        const Json yes{{"approve", true}};
        for (const Json &no :
             {acceptedForm({{"approve", false}}), acceptedForm({{"approve", "true"}}),
              acceptedForm({{"approve", 1}}), acceptedForm({}), Json{{"content", yes}},
              Json{{"action", "decline"}, {"content", yes}}, Json{{"action", "cancel"}}})
            QCOMPARE(answer(no).status(), "denied");
        QCOMPARE(answer(m_yes).status(), "approved");
    }

    void hasTheNameTyped()
    {
        asked()->preview.nameToType = "people";
        QCOMPARE(answer(m_yes).status(), "denied");
        QCOMPARE(answer(acceptedForm({{"approve", true}, {"name", "People"}})).status(), "denied");
        QCOMPARE(answer(acceptedForm({{"approve", true}, {"name", "people"}})).status(),
                 "approved");
    }

    void offersAnyRowsOnlyWithADifference()
    {
        const Json any = acceptedForm({{"approve", true}, {"any_rows", true}});
        QVERIFY(!qt(formIn(m_client.call(m_ask)).dump()).contains("any_rows"));
        QCOMPARE(answer(any).json.at("any"), Json(false));

        asked()->preview.offersAnyRows = true;
        asked()->preview.difference = asked()->preview.sections[0];
        asked()->preview.difference->sample[0].remark = "now matches";

        VERIFY_CONTAINS(message(), "'Anna' [now matches]");
        QCOMPARE(answer(any).json.at("any"), Json(true));
        QCOMPARE(answer(m_yes).json.at("any"), Json(false));
    }

    void doesNotAskAboutWhatIsRefused()
    {
        asked()->preview.isRefused = true;
        VERIFY_CONTAINS(ToolReply::of(m_client.call(m_ask)).error(), "cannot be approved");
    }

    void deniesAClientThatCannotAsk()
    {
        const ToolReply reply =
            m_server->call("execute_write_query", {{"query", "UPDATE t SET n = 1"}});
        QCOMPARE(reply.status(), "denied");
        VERIFY_CONTAINS(reply.error(), "cannot show a form");
        QCOMPARE(m_database.run("SELECT n FROM t"), "0");
    }

    void withoutConfirmationOnlyTheBuiltInToolsRowWritesPass()
    {
        serveWith(m_unconfirmed);
        QCOMPARE(m_server->call("execute_write_query", {{"query", "UPDATE t SET n = 1"}}).status(),
                 "committed");
        QCOMPARE(m_database.run("SELECT n FROM t"), "1");

        const ApprovalRequest passing = asked()->request;
        QCOMPARE(m_server->call("ask").status(), "approved");
        asked()->request.tool = "a_yaml_tool";
        QCOMPARE(m_server->call("ask").status(), "denied");
        asked()->request = passing;
        asked()->request.extension = "orders";
        QCOMPARE(m_server->call("ask").status(), "denied");
        for (const char *admin : {"DROP TABLE t", "VACUUM", "CREATE TABLE u (n)"}) {
            asked()->request = passing;
            asked()->request.statements = {{admin}};
            QCOMPARE(m_server->call("ask").status(), "denied");
        }
        QCOMPARE(answer(m_yes).status(), "approved");
        VERIFY_CONTAINS(Json(m_server->stopAndReadAuditLog()).dump(), "Nobody was asked");
    }

    void unconfirmedRepeatsAllCommit()
    {
        constexpr int clients = 6;
        for (int i = 0; i < clients; ++i)
            m_server->addClient(std::to_string(i), {"mcp:write"});
        serveWith(m_unconfirmed);
        std::vector<PendingCall> writes;
        for (int i = 0; i < clients; ++i) {
            m_server->token = QByteArray::number(i);
            writes.push_back(
                m_server->startTool("execute_write_query", {{"query", "UPDATE t SET n = n + 1"}}));
        }

        for (PendingCall &write : writes)
            QCOMPARE(write.reply().status(), "committed");

        QCOMPARE(m_database.run("SELECT n FROM t"), std::to_string(clients));
        for (const Json &entry : m_server->stopAndReadAuditLog()) {
            if (entry.at("outcome") == "approved")
                VERIFY_CONTAINS(stringMember(entry, "detail"), "Nobody was asked");
        }
    }
};

COUNTERSIGN_TEST(ElicitationTest)

} // namespace countersign::testing

#include "elicitation_test.moc"
