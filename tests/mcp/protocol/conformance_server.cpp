#include "tests/mcp/protocol/conformance_server.h"

#include "mcp/access/client_directory.h"
#include "mcp/base/crypto.h"
#include "mcp/transport/http_endpoint.h"
#include "tests/support/testing.h"

#include <csignal>
#include <future>
#include <iostream>
#include <thread>

namespace countersign::testing {
namespace {

using Asked = Question::Kind;
using Rounds = std::vector<std::vector<Question>>;

// Only their encoding is checked.
const QByteArray someBytes("\x00\x01\xfe\xff", 4);

Json textBlock(const std::string &text)
{
    return {{"type", "text"}, {"text", text}};
}

Json mediaBlock(const char *type, const char *mimeType)
{
    return {{"type", type}, {"mimeType", mimeType}, {"data", someBytes.toBase64().toStdString()}};
}

Json resourceBlock(const std::string &uri)
{
    return {{"type", "resource"},
            {"resource", {{"uri", uri}, {"mimeType", "text/plain"}, {"text", "Embedded."}}}};
}

Question formOf(const std::string &key, const Json &fields, const std::string &message = "Say.")
{
    return {key, Asked::Form,
            Json{{"message", message},
                 {"requestedSchema", {{"type", "object"}, {"properties", fields}}}}
                .dump()};
}

Question formFor(const std::string &key, const char *field, const char *type = "string")
{
    return formOf(key, {{field, {{"type", type}}}});
}

Question samplingOf(const std::string &key, const std::string &prompt = "Say something.")
{
    const Json message{{"role", "user"}, {"content", textBlock(prompt)}};
    return {key, Asked::Sampling,
            Json{{"messages", Json::array({message})}, {"maxTokens", 100}}.dump()};
}

void askInRounds(const CallContext &call, Rounds rounds, const Tool::Reply &reply,
                 const std::string &heard = "state-ok")
{
    if (rounds.empty())
        return reply(ToolResult::text(heard));
    const std::vector<Question> first = rounds.front();
    rounds.erase(rounds.begin());
    call.answerer.lock()->ask(first, std::chrono::minutes(1), [=](const auto &answers) {
        if (answers)
            askInRounds(call, rounds, reply, heard + " " + Json(*answers).dump());
        else
            reply(ToolResult::failure(answers.error()));
    });
}

class Fixtures {
public:
    explicit Fixtures(Dispatcher &dispatcher)
    {
        addContentTools();
        addTalkingTools(dispatcher);
        addAskingTools();
        addResources();
        addPrompts();
    }

    Registry registry;

private:
    void addTool(const std::string &name, const decltype(Tool::call) &call)
    {
        must(registry.add(Tool{.name = "test_" + name,
                               .description = "A fixture.",
                               .inputSchemaJson = R"({"type":"object","properties":{}})",
                               .call = call}));
    }

    void addContentTools()
    {
        const auto add = [this](const char *name, const std::vector<Json> &blocks,
                                bool isError = false) {
            addTool(name, [=](const auto &, const auto &, const auto &reply) {
                reply({Json(blocks).dump(), isError});
            });
        };
        const Json image = mediaBlock("image", "image/png");
        add("simple_text", {textBlock("Some text.")});
        add("image_content", {image});
        add("audio_content", {mediaBlock("audio", "audio/wav")});
        add("embedded_resource", {resourceBlock("test://embedded-resource")});
        add("multiple_content_types",
            {textBlock("Three kinds."), image, resourceBlock("test://x")});
        add("error_handling", {textBlock("This one always fails.")}, true);
    }

    void addTalkingTools(Dispatcher &dispatcher)
    {
        const auto add = [this](const char *name, auto step) {
            addTool(name, [step](const CallContext &call, const auto &, const auto &reply) {
                for (const int done : {0, 50, 100}) {
                    step(call, done);
                    // The suite's client drops a notification that comes with the response.
                    std::this_thread::sleep_for(std::chrono::milliseconds(50));
                }
                reply(ToolResult::text("Done."));
            });
        };
        add("tool_with_progress",
            [](const CallContext &call, int done) { call.reportProgress(done, 100, {}); });
        for (const char *name : {"tool_with_logging", "logging_tool"})
            add(name, [](const CallContext &call, int) { call.log("info", "Working."); });
        for (const char *name : {"trigger_tool_change", "trigger_prompt_change"}) {
            addTool(name, [&dispatcher](const auto &, const auto &, const auto &reply) {
                dispatcher.announceListChanges();
                reply(ToolResult::text("Announced."));
            });
        }
    }

    void addAskingTools()
    {
        const auto add = [this](const std::string &name, const Rounds &rounds) {
            addTool(name, [rounds](const auto &call, const auto &, const auto &reply) {
                askInRounds(call, rounds, reply);
            });
        };
        const Json forms = Json::parse(readFile(testFile("conformance/forms.json")).toStdString());
        for (const auto &[name, fields] : forms.items())
            add(name, {{formOf("form", fields)}});
        const Question name = formFor("user_name", "name");
        const Question roots{"client_roots", Asked::Roots};
        const std::string modern = "input_required_result_";
        add("sampling", {{samplingOf("sample")}});
        add("missing_capability", {{samplingOf("sample")}});
        add("streaming_elicitation", {{name}});
        add(modern + "elicitation", {{name}});
        add(modern + "sampling", {{samplingOf("capital_question")}});
        add(modern + "list_roots", {{roots}});
        add(modern + "request_state", {{formFor("confirm", "ok", "boolean")}});
        add(modern + "tampered_state", {{formFor("confirm", "ok", "boolean")}});
        add(modern + "multiple_inputs", {{name, samplingOf("greeting"), roots}});
        add(modern + "multi_round", {{formFor("step1", "name")}, {formFor("step2", "color")}});
        addTool(modern + "capabilities", [name](const auto &call, const auto &, const auto &reply) {
            std::vector<Question> questions{name, samplingOf("greeting")};
            std::erase_if(questions, [&call](const Question &question) {
                return !call.answerer.lock()->canAnswer(question.kind);
            });
            askInRounds(call, {questions}, reply);
        });
    }

    void addResources()
    {
        const auto add = [this](const char *uri, const char *mimeType, bool isBinary = false) {
            must(registry.add(Resource{
                uri, uri, "A fixture.", mimeType, [isBinary](const auto &, const auto &variables) {
                    return ResourceContent{
                        isBinary ? someBytes.toStdString() : Json(variables).dump(), isBinary};
                }}));
        };
        add("test://static-text", "text/plain");
        add("test://static-binary", "image/png", true);
        add("test://template/{id}/data", "application/json");
        add("test://watched-resource", "text/plain");
    }

    void addPrompts()
    {
        const auto add = [this](const std::string &name, std::vector<Prompt::Argument> arguments,
                                auto blockFor) {
            must(registry.add(Prompt{"test_" + name, "A fixture.", std::move(arguments),
                                     [blockFor](const CallContext &call, const Arguments &given) {
                                         return Json::array({{{"role", "user"},
                                                              {"content", blockFor(call, given)}}})
                                             .dump();
                                     }}));
        };
        const auto echo = [](const auto &, const Arguments &given) {
            return textBlock(Json(given).dump());
        };
        add("simple_prompt", {}, echo);
        add("prompt_with_arguments", {{"arg1"}, {"arg2"}}, echo);
        add("prompt_with_embedded_resource", {{"resourceUri"}},
            [](const auto &, const auto &given) { return resourceBlock(given.at("resourceUri")); });
        add("prompt_with_image", {},
            [](const auto &, const auto &) { return mediaBlock("image", "image/png"); });
        add("input_required_result_prompt", {}, [](const CallContext &call, const auto &) {
            const auto heard = std::make_shared<std::promise<std::string>>();
            askInRounds(
                call, {{formFor("user_context", "context")}},
                [heard](const ToolResult &result) { heard->set_value(result.contentJson); });
            return textBlock(heard->get_future().get());
        });
    }
};

} // namespace

int runConformanceServer()
{
    std::signal(SIGPIPE, SIG_IGN);
    EventLoop loop;
    ClientDirectory clients;
    clients.apply({.clients = {{.name = "suite", .tokenSha256 = sha256Hex("suite")}}});
    Dispatcher dispatcher(loop, [](const CallContext &, std::string_view) {});
    dispatcher.setRegistry(Fixtures(dispatcher).registry);
    HttpEndpoint endpoint(dispatcher, clients, [](const auto &, auto) { return false; });
    const auto signIn = [&endpoint](HttpRequest request, const auto &exchange) {
        // The suite cannot send a token.
        request.headers.emplace_back("Authorization", "Bearer suite");
        endpoint.handle(HttpSite(), request, exchange);
    };
    const auto listener = must(listenOnLoopback(loop, 0, httpServer(loop, signIn)));
    std::cout << HttpSite().url(listener->port()) << "/mcp\n" << std::flush;
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());

    for (const auto &call : dispatcher.callsWhere([](const Call &) { return true; }))
        call->interrupt();
    dispatcher.waitUntilIdle(std::chrono::seconds(10));
    loop.stop();
    return 0;
}

} // namespace countersign::testing
