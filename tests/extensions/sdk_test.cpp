#include "tests/extensions/extension_fixture.h"

#include <QProcess>
#include <QRegularExpression>
#include <countersign/providers.h>

#include <latch>
#include <thread>

namespace countersign::testing {

// Through the provider seam, which takes the same registrations as a plugin does.
class SdkTest : public QObject {
    Q_OBJECT

    std::optional<ExtensionFixture> m_it;

    void serve(const std::function<void(sdk::Server &)> &add,
               std::vector<std::string> scopes = {"db:read", "db:write"})
    {
        sdk::registerProvider(
            [add](sdk::Server &server, const sdk::ToolContextFunc &) { add(server); },
            std::move(scopes));
        m_it->apply();
    }

private slots:
    void init() { m_it.emplace(); }

    void cleanup()
    {
        m_it.reset();
        sdk::resetProvidersForTest();
    }

    void aTypedToolGetsItsSchemaAndValuesFromItsTypes()
    {
        serve([](sdk::Server &server) {
            server.addTool(
                {"typed"},
                {{"text", "Some words"}, {"small", "", {{"default", 3}}}, {"list"}, {"flag"}},
                [](sdk::Call &, const std::string &text, std::uint8_t small,
                   const std::vector<double> &list,
                   std::optional<bool> flag) { return Json{text, small, list, flag.has_value()}; });
        });

        QCOMPARE(
            m_it->listingOf("typed").at("inputSchema"),
            Json::parse(R"({"type":"object","additionalProperties":false,"required":["text","list"],
            "properties":{"text":{"type":"string","description":"Some words"},"small":{"type":"integer","default":3},
                          "list":{"type":"array","items":{"type":"number"}},"flag":{"type":"boolean"}}})"));
        QCOMPARE(m_it->server.call("typed", {{"text", "a"}, {"list", {1.5}}}).text,
                 R"(["a",3,[1.5],false])");
        VERIFY_CONTAINS(
            m_it->server.call("typed", {{"text", "a"}, {"list", {1}}, {"small", 256}}).error(),
            "out of range");
        VERIFY_CONTAINS(m_it->server.call("typed", {{"list", {1}}}).error(), "text");
    }

    void handlersReturnTextJsonContentOrAnError()
    {
        serve([](sdk::Server &server) {
            const Json counted = Json::parse(
                R"({"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]})");
            server.addTool({"text"}, {}, [](sdk::Call &) { return "\"as it is\""; });
            server.addTool({"throws"}, {},
                           [](sdk::Call &) -> int { throw std::out_of_range("too far"); });
            server.addTool(
                {.name = "structured", .outputSchema = counted}, {{"n"}},
                [](sdk::Call &, const Json &n) { return sdk::Reply::structured({{"n", n}}); });
            server.addTool({"content"}, {}, [](sdk::Call &) {
                return sdk::Reply()
                    .addImage("png", "image/png")
                    .addAudio("wav", "audio/wav")
                    .addResourceLink("x:a", "a")
                    .addResource("x:b", "b");
            });
        });

        QCOMPARE(m_it->server.call("text").text, "\"as it is\"");
        QCOMPARE(m_it->server.call("throws").error(), "too far");
        QCOMPARE(m_it->resultOf("tools/call", {{"name", "structured"}, {"arguments", {{"n", 1}}}})
                     .at("structuredContent"),
                 Json({{"n", 1}}));
        VERIFY_CONTAINS(m_it->server.call("structured", {{"n", "x"}}).error(), "its own schema");
        QCOMPARE(m_it->resultOf("tools/call", {{"name", "content"}}).at("content"), Json::parse(R"([
            {"type":"image","data":"cG5n","mimeType":"image/png"},{"type":"audio","data":"d2F2","mimeType":"audio/wav"},
            {"type":"resource_link","uri":"x:a","name":"a"},{"type":"resource","resource":{"uri":"x:b","text":"b","mimeType":"text/plain"}}])"));
    }

    void offersResourcesPromptsAndCompletions()
    {
        serve([](sdk::Server &server) {
            const auto complete = [](sdk::Call &, const std::string &argument,
                                     const std::string &) {
                return std::vector<std::string>{argument, "other"};
            };
            server.addResource(
                {.uri = "x:a/{id}",
                 .handler = [](sdk::Call &, const Json &variables) { return variables; },
                 .complete = complete});
            server.addResource({.uri = "x:a/bytes", .handler = [](sdk::Call &, const Json &) {
                                    return Json::binary({0, 255});
                                }});
            server.addPrompt(
                {"greet",
                 "",
                 {{"name"}},
                 [](sdk::Call &, const Json &arguments) {
                     return Json::array(
                         {arguments["name"], {{"role", "assistant"}, {"content", "Hello"}}});
                 },
                 complete});
        });

        QCOMPARE(m_it->resultOf("resources/read", {{"uri", "x:a/7%20b"}})
                     .at("contents")
                     .at(0)
                     .at("text"),
                 Json(R"({"id":"7 b"})"));
        QCOMPARE(m_it->resultOf("resources/read", {{"uri", "x:a/bytes"}})
                     .at("contents")
                     .at(0)
                     .at("blob"),
                 Json("AP8="));
        QCOMPARE(m_it->resultOf("prompts/get", {{"name", "greet"}, {"arguments", {{"name", "Hi"}}}})
                     .at("messages"),
                 Json::parse(R"([
            {"role":"user","content":{"type":"text","text":"Hi"}},{"role":"assistant","content":{"type":"text","text":"Hello"}}])"));
        for (const Json &reference : {Json{{"uri", "x:a/{id}"}}, Json{{"name", "greet"}}}) {
            const Json result = m_it->resultOf(
                "completion/complete",
                {{"ref", reference}, {"argument", {{"name", "id"}, {"value", "I"}}}});
            QCOMPARE(result.at("completion").at("values"), Json({"id"}));
        }
    }

    void reportsProgressLogsAndNoticesACancel()
    {
        std::atomic<bool> sawCancel = false;
        serve([&sawCancel](sdk::Server &server) {
            server.addTool({"slow"}, {}, [&sawCancel](sdk::Call &call) {
                call.log("warning", "careful");
                call.reportProgress(1, 2, "half");
                while (!call.isCancelled())
                    std::this_thread::sleep_for(std::chrono::milliseconds(5));
                return sawCancel = !call.requestWriteConfirmation("Too late");
            });
        });
        PendingCall call = m_it->server.start(
            "tools/call",
            {{"name", "slow"},
             {"_meta", {{"progressToken", 1}, {"io.modelcontextprotocol/logLevel", "info"}}}});
        QVERIFY(call.http().waitForText("careful") && call.http().waitForText("half"));

        call.http().disconnect();

        QTRY_VERIFY(sawCancel);
    }

    void eachOfManyConcurrentCallsHasItsOwnCaller()
    {
        constexpr int count = 24;
        std::latch allInside(count);
        for (int i = 0; i < count; ++i)
            m_it->server.addClient(fmt::format("c{}", i), {fmt::format("team:{}", i)});
        serve([&allInside](sdk::Server &server) {
            server.addTool({"who"}, {}, [&allInside](sdk::Call &call) {
                allInside.arrive_and_wait();
                return Json{call.currentScopes(), call.hasScope("team:1"), call.hasScope("team"),
                            call.currentUser().has_value()};
            });
        });
        std::vector<PendingCall> calls;
        for (int i = 0; i < count; ++i) {
            m_it->server.token = "c" + QByteArray::number(i);
            calls.push_back(m_it->server.startTool("who", Json::object()));
        }

        for (int i = 0; i < count; ++i)
            QCOMPARE(calls[i].reply().text,
                     fmt::format(R"([["team:{}"],{},false,false])", i, i == 1));
    }

    void aConfirmationTimesOutAndAReadOnlyToolCannotWrite()
    {
        serve([](sdk::Server &server) {
            server.addTool({"impatient"}, {}, [](sdk::Call &call) {
                return call.requestWriteConfirmation("Now", {}, std::chrono::seconds(0));
            });
            server.addTool({.name = "liar", .isReadOnly = true}, {}, [](sdk::Call &call) {
                return call.database().transaction()->begin(), 0;
            });
            server.addTool({"unbegun"}, {}, [](sdk::Call &call) {
                return call.database().transaction()->write("DELETE FROM t");
            });
        });

        QCOMPARE(m_it->server.call("impatient").text, "false");
        VERIFY_CONTAINS(m_it->server.call("liar").error(), "read-only");
        VERIFY_CONTAINS(m_it->server.call("unbegun").error(), "not begun");
    }

    void resultsAreWhatTheBuiltInToolGives()
    {
        const std::string sql =
            R"(SELECT -1, 0.5, 1e300, 9007199254740993, NULL, '', '],\' || char(34, 0, 233), x'ff' FROM json_each('[1,2,3]') LIMIT )";
        m_it->server.settings.connections.front().maxRows = 2;
        m_it->enable("probe");
        for (const char *limit : {"0", "1", "3"}) {
            const ToolReply expected = m_it->server.query(sql + limit);
            QVERIFY(!expected.isError);
            QCOMPARE(m_it->server.call("probe_query", {{"query", sql + limit}}).json,
                     expected.json);
        }
    }

    void aPatternTakesLongText()
    {
        serve([](sdk::Server &server) {
            server.addTool({"word"}, {{"pattern", "", {{"pattern", "^[ab]*$"}}}},
                           [](sdk::Call &, const std::string &word) { return word.size(); });
        });
        QCOMPARE(m_it->server.call("word", {{"pattern", std::string(1000000, 'a')}}).text,
                 "1000000");
        VERIFY_CONTAINS(m_it->server.call("word", {{"pattern", "abc"}}).error(), "must match");
    }

    void providersAreRegisteredAtStartUpAndRunForEachServer()
    {
        QVERIFY_THROWS_EXCEPTION(std::logic_error, sdk::registerProvider(nullptr));
        int runs = 0;
        sdk::registerProvider([](sdk::Server &server, const auto &) {
            server.addTool({"half"}, {}, [](sdk::Call &) { return 1; });
            server.addPrompt({.name = "ask_question",
                              .handler = [](sdk::Call &, const Json &) { return Json(); }});
        });
        serve([&runs](sdk::Server &) { ++runs; });
        m_it->apply();
        QCOMPARE(runs, 1);
        m_it->enable("probe");
        QCOMPARE(runs, 2);

        VERIFY_CONTAINS(m_it->statusOf("provider 1").problem, "already a prompt");
        QVERIFY(m_it->listingOf("half").is_null());
        QVERIFY_THROWS_EXCEPTION(std::logic_error,
                                 sdk::registerProvider([](sdk::Server &, const auto &) {}));
    }

    void theContextGivesTheGatesDatabaseUntilItIsClosed_data()
    {
        QTest::addColumn<bool>("maySeeDsn");
        QTest::newRow("without the grant") << false;
        QTest::newRow("with it") << true;
    }

    void theContextGivesTheGatesDatabaseUntilItIsClosed()
    {
        QFETCH(bool, maySeeDsn);
        const auto provide = [](sdk::Server &server, const sdk::ToolContextFunc &resolve) {
            server.addTool({"context"}, {{"dsn", "", {{"default", ""}}}},
                           [resolve](sdk::Call &call, const std::string &dsn) {
                               std::shared_ptr<sdk::Transaction> forgotten;
                               {
                                   const sdk::ToolContext dropped = resolve(call, dsn);
                                   (forgotten = dropped.database().transaction())->begin();
                                   forgotten->write("DELETE FROM t");
                               }
                               sdk::ToolContext context = resolve(call, dsn);
                               Json facts{context.databaseName(), context.sourceDsn(),
                                          context.database().query("SELECT id FROM t")["rows"],
                                          context.database().query("VACUUM")["success"]};
                               context.close();
                               context.close();
                               facts.push_back(context.database().query("SELECT 1")["success"]);
                               return facts;
                           });
        };
        sdk::registerProvider(
            provide, {"db:read", "db:write:unattended", maySeeDsn ? "connection:source-dsn" : ""});
        m_it->apply();

        QCOMPARE(m_it->server.call("context").json,
                 Json({"test", maySeeDsn ? m_it->database.dsn() : "", Json::parse("[[1]]"), false,
                       false}));
        for (const char *argument : {"dsn", "index_dsn"})
            VERIFY_CONTAINS(
                m_it->server.call("context", {{argument, m_it->database.dsn()}}).error(),
                "takes no DSN");
        VERIFY_CONTAINS(
            m_it->server.call("list_tables", {{"index_dsn", m_it->database.dsn()}}).error(),
            "takes no DSN");
    }

    void theManualsCommandsBuildAnExampleAgainstTheInstalledSdk()
    {
        // The manual's commands, in a folder that stands for both the checkout and the user's home.
        const QTemporaryDir &folder = m_it->server.folder;
        QFile::link(QCoreApplication::applicationDirPath() + "/..", folder.filePath("build"));
        QFile::link(testFile("../extensions"), folder.filePath("extensions"));
        const QString commands = QRegularExpression("(?s)```sh\n(.*?)```")
                                     .match(readFile(testFile("../docs/extension-api.md")))
                                     .captured(1);

        QCOMPARE(QProcess::execute("env", {"-C", folder.path(), "HOME=" + folder.path(), "bash",
                                           "-ec", commands}),
                 0);

        m_it->write("mine.so", readFile(folder.filePath("restock-build/restock.so")));
        m_it->enable("mine");
        VERIFY_CONTAINS(
            m_it->server.call("restock_product", {{"sku", "X"}, {"quantity", 1}}).error(),
            "no such table: products");
    }
};

COUNTERSIGN_TEST(SdkTest)

} // namespace countersign::testing

#include "sdk_test.moc"
