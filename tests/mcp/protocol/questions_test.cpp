#include "mcp/protocol/open_questions.h"
#include "tests/support/form_client.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

class QuestionsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<TestServer> m_server;
    FormClient m_client{};
    std::atomic<int> m_runs = 0;
    std::atomic<int> m_failures = 0;
    std::mutex m_mutex;
    std::function<void(bool)> m_askAgainOrReply; // Withdraws the latest question first.
    const Json m_ask{{"name", "ask"}, {"arguments", {{"patience", 60'000}}}};
    const Json m_legacyAsk{{"id", 1}, {"method", "tools/call"}, {"params", m_ask}};

    void ask(const std::shared_ptr<Answerer> &client, int patience, const Tool::Reply &reply)
    {
        const std::scoped_lock lock(m_mutex);
        const Answerer::Withdraw withdraw = client->ask(
            {{"q"}}, std::chrono::milliseconds(patience), [this, reply](const auto &answers) {
                m_failures += !answers;
                reply(ToolResult::of(answers.map([](const auto &all) { return all[0].dump(); })));
            });
        m_askAgainOrReply = [=, this](bool asksAgain) {
            withdraw();
            if (asksAgain)
                ask(client, patience, reply);
            else
                reply(ToolResult::text("never mind"));
        };
    }

    void withdraw(bool asksAgain)
    {
        std::unique_lock lock(m_mutex);
        const auto step = m_askAgainOrReply;
        lock.unlock();
        step(asksAgain);
    }

    static std::string refusalIn(const Json &response) { return member(response, "error").dump(); }

private slots:
    void init()
    {
        m_runs = m_failures = 0;
        m_server = std::make_unique<TestServer>();
        m_server->addClient("other", {"mcp:read"});
        m_server->apply();
        m_client = {m_server->port};
        const auto handler = [this](const CallContext &call, const Json &arguments,
                                    const Tool::Reply &reply) {
            ++m_runs;
            ask(call.answerer.lock(), arguments.value("patience", 0), reply);
        };
        m_server->service->setProviders({[handler](Registry &registry) {
            const Json schema{{"type", "object"}};
            return registry.add(
                Tool{.name = "ask", .inputSchemaJson = schema.dump(), .call = handler});
        }});
    }

    void cleanup()
    {
        m_server.reset();
        m_askAgainOrReply = {};
    }

    void resumesTheHandlerOnceForEachState()
    {
        const Json asked = m_client.call(m_ask);
        const Json answer = acceptedForm({{"n", 1}});

        QCOMPARE(ToolReply::of(m_client.repeat(m_ask, asked, answer)).json, answer);

        VERIFY_CONTAINS(refusalIn(m_client.repeat(m_ask, asked, answer)), "used already");
        QCOMPARE(m_runs.load(), 1);
    }

    void bindsTheStateToItsCallerAndItsRequest()
    {
        const Json asked = m_client.call(m_ask);
        const Json answer = acceptedForm({});
        Json otherArguments = m_ask;
        otherArguments["arguments"]["patience"] = 1;
        Json otherTool = m_ask;
        otherTool["name"] = "list_connections";
        Json altered = asked;
        altered["result"]["requestState"].get_ref<std::string &>().back() ^= 1;

        for (const Json &response :
             {FormClient{m_server->port, "other"}.repeat(m_ask, asked, answer),
              m_client.repeat(otherArguments, asked, answer),
              m_client.repeat(otherTool, asked, answer), m_client.repeat(m_ask, altered, answer)})
            VERIFY_CONTAINS(refusalIn(response), "was not given out");

        QCOMPARE(ToolReply::of(m_client.repeat(m_ask, asked, answer)).json, answer);
    }

    void usesNoAnswerThatComesWithoutState()
    {
        Json eager = m_ask;
        eager["inputResponses"]["q"] = acceptedForm({});
        QVERIFY(formIn(m_client.call(eager)).is_object());
    }

    void asksAgainForAMissingAnswerUnderANewState()
    {
        const Json first = m_client.call(m_ask);
        const Json second = m_client.repeat(m_ask, first, 12);
        QVERIFY(formIn(second).is_object());

        VERIFY_CONTAINS(refusalIn(m_client.repeat(m_ask, first, acceptedForm({}))), "used already");
        QVERIFY(!ToolReply::of(m_client.repeat(m_ask, second, acceptedForm({}))).isError);
        QCOMPARE(m_runs.load(), 1);
    }

    void letsTheStateExpire()
    {
        const Json hasty{{"name", "ask"}, {"arguments", {{"patience", 1}}}};
        const Json asked = m_client.call(hasty);
        QTRY_COMPARE(m_failures.load(), 1);
        VERIFY_CONTAINS(refusalIn(m_client.repeat(hasty, asked, acceptedForm({}))), "expired");
    }

    void keepsAReplyThatComesWhileTheCallIsParked()
    {
        const Json asked = m_client.call(m_ask);
        withdraw(false);
        QCOMPARE(ToolReply::of(m_client.repeat(m_ask, asked, acceptedForm({}))).text, "never mind");
    }

    void neverTakesAnAnswerForALaterQuestion()
    {
        const Json first = m_client.call(m_ask);
        withdraw(true);

        const Json second = m_client.repeat(m_ask, first, acceptedForm({{"n", 1}}));

        const Json answer = acceptedForm({{"n", 2}});
        QCOMPARE(ToolReply::of(m_client.repeat(m_ask, second, answer)).json, answer);
    }

    void dropsTheOldestQuestionPastTheLimit()
    {
        const Json oldest = m_client.call(m_ask);
        withdraw(false);
        for (size_t i = 0; i < maxOpenQuestionsPerClient; ++i) {
            QVERIFY(formIn(m_client.call(m_ask)).is_object());
            withdraw(false);
        }
        VERIFY_CONTAINS(refusalIn(m_client.repeat(m_ask, oldest, acceptedForm({}))), "expired");
    }

    void namesAMissingCapability()
    {
        const HttpResponse response = m_server->start("tools/call", m_ask).http().receive();
        QCOMPARE(response.status, 400);
        QVERIFY(response.json()
                    .at("error")
                    .at("data")
                    .at("requiredCapabilities")
                    .contains("elicitation"));
    }

    void takesALegacyAnswerOnlyFromTheSessionThatWasAsked()
    {
        const Headers session = m_client.openSession();
        const auto call = m_client.start(session, m_legacyAsk);
        const Json id = call->nextEvent().at("id");
        const FormClient other{m_server->port, "other"};
        const auto answer = [&id](int n) { return Json{{"id", id}, {"result", {{"n", n}}}}; };

        QCOMPARE(other.post(session, answer(1)).status, 404);
        QCOMPARE(other.post(other.openSession(), answer(2)).status, 202);
        QCOMPARE(m_client.post(m_client.openSession(), answer(3)).status, 202);
        QCOMPARE(m_client.post(session, answer(4)).status, 202);

        QCOMPARE(ToolReply::of(call->nextEvent()).json, Json({{"n", 4}}));
    }

    void tellsALegacyClientOfAWithdrawal()
    {
        const auto call = m_client.start(m_client.openSession(), m_legacyAsk);
        const Json id = call->nextEvent().at("id");
        withdraw(false);
        QCOMPARE(call->nextEvent().at("params").at("requestId"), id);
    }

    void failsOnALegacyErrorOrDisconnect()
    {
        const Headers session = m_client.openSession();
        const auto call = m_client.start(session, m_legacyAsk);
        const Json error{{"id", call->nextEvent().at("id")}, {"error", {{"message", "no screen"}}}};
        QCOMPARE(m_client.post(session, error).status, 202);
        VERIFY_CONTAINS(ToolReply::of(call->nextEvent()).error(), "no screen");

        const auto dropped = m_client.start(session, m_legacyAsk);
        QVERIFY(dropped->nextEvent().contains("method"));
        dropped->disconnect();
        QTRY_COMPARE(m_failures.load(), 2);
    }

    void letsNobodyElseCancelACall()
    {
        const Headers session = m_client.openSession();
        const auto call = m_client.start(session, m_legacyAsk);
        const Json id = call->nextEvent().at("id");
        const FormClient other{m_server->port, "other"};
        const Json cancel{{"method", "notifications/cancelled"}, {"params", {{"requestId", 1}}}};

        QCOMPARE(other.post(session, cancel).status, 404);
        QCOMPARE(other.post(other.openSession(), cancel).status, 202);
        QCOMPARE(other.post({{"MCP-Protocol-Version", "2026-07-28"}}, cancel).status, 202);

        QCOMPARE(m_client.post(session, {{"id", id}, {"result", Json::object()}}).status, 202);
        QCOMPARE(ToolReply::of(call->nextEvent()).text, "{}");
    }
};

COUNTERSIGN_TEST(QuestionsTest)

} // namespace countersign::testing

#include "questions_test.moc"
