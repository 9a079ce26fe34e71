#include "mcp/access/client_directory.h"
#include "mcp/base/text.h"
#include "mcp/protocol/revisions.h"
#include "mcp/transport/http_endpoint.h"
#include "mcp/transport/line_connection.h"
#include "tests/fuzz/targets/fuzz_target.h"
#include "tests/fuzz/targets/scripted_stream.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

#include <future>

namespace countersign::testing {
namespace {

constexpr auto hangLimit = std::chrono::seconds(60);
constexpr std::string_view usualHeaders =
    "Host: 127.0.0.1\r\nAuthorization: Bearer agent\r\nContent-Type: application/json\r\n";

// Without the `start` and `end` around it. Empty if it is not there.
std::string_view lastBetween(std::string_view text, std::string_view start, char end)
{
    const size_t place = text.rfind(start);
    if (place == std::string_view::npos)
        return {};
    text.remove_prefix(place + start.size());
    return text.substr(0, text.find(end));
}

// No input could guess what the server makes up, so it stands there as a name.
std::string withServerValues(std::string_view text, std::string_view received)
{
    std::string filled(text);
    const auto fill = [&](std::string_view name, std::string_view start, char end) {
        if (filled.find(name) != std::string::npos)
            filled = replaced(filled, name, lastBetween(received, start, end));
    };
    fill("$SESSION", "Mcp-Session-Id: ", '\r');
    fill("$STATE", R"("requestState":")", '"');
    fill("$QUESTION", R"("id":")", '"');
    return filled;
}

// With the headers that a client would send along.
std::string asPost(const std::string &body, std::string_view received)
{
    const Json message = Json::parse(body, nullptr, false);
    const Json &params = member(message, "params");
    const std::string_view version = stringMember(member(params, "_meta"), meta::protocolVersion);
    const std::string headers =
        version.empty()
            ? withServerValues("Mcp-Session-Id: $SESSION\r\n", received)
            : fmt::format("MCP-Protocol-Version: {}\r\nMcp-Method: {}\r\nMcp-Name: {}\r\n", version,
                          stringMember(message, "method"),
                          stringMember(params, params.contains("uri") ? "uri" : "name"));
    return fmt::format("POST /mcp HTTP/1.1\r\n{}{}Content-Length: {}\r\n\r\n{}", usualHeaders,
                       headers, body.size(), body);
}

struct Replies {
    size_t responses = 0;
    size_t results = 0;

    void add(std::string_view text)
    {
        const Json parsed = Json::parse(text, nullptr, false);
        for (const Json &message : parsed.is_array()
                                       ? std::span(parsed.get_ref<const Json::array_t &>())
                                       : std::span(&parsed, 1)) {
            expect(stringMember(message, "jsonrpc") == "2.0"
                       && message.count("result") + message.count("error") + message.count("method")
                              == 1,
                   "the server sends only JSON-RPC", text);
            const std::string_view problem = stringMember(member(message, "error"), "message");
            expect(!problem.starts_with("The call failed inside"), "no handler throws", problem);
            responses += 1 - message.count("method");
            results += message.count("result");
        }
    }

    void addHttp(std::string_view text)
    {
        while (!text.empty()) {
            const std::string_view head = take(text, text.find("\r\n\r\n"), "\r\n\r\n");
            expect(head.starts_with("HTTP/1.1 "), "the server sends only HTTP responses", head);
            if (head.find("Transfer-Encoding: chunked") != std::string_view::npos) {
                addEvents(text);
            } else if (const auto length = toInteger(lastBetween(head, "Content-Length: ", '\r'));
                       length > 0) {
                add(take(text, *length, ""));
            }
        }
    }

private:
    static std::string_view take(std::string_view &text, size_t length, std::string_view end)
    {
        expect(length <= text.size() && text.substr(length).starts_with(end),
               "each part of a response is as long as it says", text);
        const std::string_view taken = text.substr(0, length);
        text.remove_prefix(length + end.size());
        return taken;
    }

    // The stream may still be open.
    void addEvents(std::string_view &text)
    {
        while (!text.empty()) {
            const std::string size(take(text, text.find("\r\n"), "\r\n"));
            const std::string_view event = take(text, std::stoul(size, nullptr, 16), "\r\n");
            if (event.empty())
                return;
            if (!event.starts_with(':'))
                add(split(event, '\n').at(1).substr(std::string_view("data: ").size()));
        }
    }
};

// How many of them must be answered. None is sure to be if one is cancelled.
size_t requestsAmong(std::span<const std::string> lines)
{
    size_t count = 0;
    for (const std::string &line : lines) {
        const Result<Json> message = parseJson(line);
        if (!message)
            continue;
        expect(Json::accept(line), "what is not JSON does not parse", line);
        if (toJsonText(*message).find("notifications/cancelled") != std::string::npos)
            return 0;
        count += int(message->contains("method") && message->contains("id"));
    }
    return count;
}

Tool askingTool()
{
    const auto ask = [](const CallContext &call, const Json &, const Tool::Reply &reply) {
        call.reportProgress(1, 2, "Asking.");
        call.log("error", "Asking.");
        call.answerer.lock()->ask(
            {{"form", Question::Kind::Form}, {"roots", Question::Kind::Roots}}, hangLimit * 2,
            [reply](const auto &answers) {
                reply(ToolResult::of(answers.map([](auto &all) { return toJsonText(all); })));
            });
    };
    return {.name = "ask", .inputSchemaJson = R"({"type":"object"})", .call = ask};
}

// An input that starts with a letter is raw HTTP, with a form feed before each new connection. Any
// other is messages, one a line, which go through both transports.
class MessagesTarget final : public FuzzTarget {
public:
    MessagesTarget()
    {
        m_database.run(readFile(testFile("fuzz/seeds/schema.sql")).toStdString());
        // Read-only, so that no call waits for a person.
        ConnectionSettings &connection = m_server.addConnection("db", m_database.dsn());
        connection.mode = QueryMode::ReadOnly;
        connection.queryTimeoutSeconds = 1;
        m_server.apply();
        m_server.service->setProviders({[this](Registry &builtIns) {
            return builtIns.add(askingTool()).map([&] { m_dispatcher.setRegistry(builtIns); });
        }});
    }

    ~MessagesTarget() override { m_loop.stop(); }

    std::vector<std::string> seeds() const override
    {
        std::vector<std::string> seeds;
        const std::string modern =
            fmt::format(R"("{}":"{}","{}":{{"elicitation":{{}},"roots":{{}}}})",
                        meta::protocolVersion, revision::modern, meta::clientCapabilities);
        for (const std::string &seed : entriesOf("fuzz/seeds/messages.txt", "\n\n"))
            seeds.push_back(replaced(seed, "$MODERN", modern));
        for (const std::string &seed : entriesOf("fuzz/seeds/http.txt", "\n====\n")) {
            const std::string lines = replaced(replaced(seed, "\n----\n", "\f"), "\n", "\r\n");
            seeds.push_back(replaced(lines, "$USUAL\r\n", usualHeaders));
        }
        return seeds;
    }

    bool run(std::string_view input) override
    {
        m_bytesPerRead = input.size() % 3 == 0 ? 1 + input.size() % 61 : maxMessageBytes;
        if (!input.empty() && std::isalpha(static_cast<unsigned char>(input.front())) != 0)
            return overHttp(split(input, '\f'), withServerValues).results > 0;
        const std::vector<std::string_view> lines = split(input, '\n');
        const Replies posted = overHttp(lines, [](std::string_view line, std::string_view seen) {
            return asPost(withServerValues(line, seen), seen);
        });
        return overLines(lines).results > 0 && posted.results > 0;
    }

private:
    Replies overLines(std::span<const std::string_view> lines)
    {
        const auto stream = std::make_shared<ScriptedStream>(m_loop);
        const auto ended = std::make_shared<std::promise<void>>();
        const std::future<void> end = ended->get_future();
        serveLines(m_loop, m_dispatcher, stream,
                   {.identify = [this] { return clients().authenticate("agent"); },
                    .onEnd = [ended] { ended->set_value(); }});
        std::vector<std::string> sent;
        for (const std::string_view line : lines) {
            sent.push_back(withServerValues(line, stream->received()));
            stream->send(sent.back() + '\n', m_bytesPerRead);
        }
        stream->hangUp();
        endCalls();
        expect(end.wait_for(hangLimit) == std::future_status::ready, "a connection ends");

        Replies replies;
        const std::string received = stream->received();
        for (const std::string_view line : split(received, '\n')) {
            if (!line.empty())
                replies.add(line);
        }
        expect(replies.responses >= requestsAmong(sent), "each request is answered", received);
        return replies;
    }

    Replies overHttp(std::span<const std::string_view> turns,
                     std::string (*bytesFor)(std::string_view turn, std::string_view received))
    {
        std::vector<std::shared_ptr<ScriptedStream>> streams;
        std::string received;
        for (const std::string_view turn : turns.first(std::min<size_t>(turns.size(), 16))) {
            const auto stream = streams.emplace_back(std::make_shared<ScriptedStream>(m_loop));
            m_serveHttp(stream);
            stream->send(bytesFor(turn, received), m_bytesPerRead);
            received += stream->received();
        }
        for (const auto &stream : streams)
            stream->hangUp();
        endCalls();

        Replies replies;
        for (const auto &stream : streams)
            replies.addHttp(stream->received());
        return replies;
    }

    // Again and again, since a pipelined request may start its call only now.
    void endCalls()
    {
        const auto deadline = std::chrono::steady_clock::now() + hangLimit;
        do {
            expect(std::chrono::steady_clock::now() < deadline, "an interrupted call ends");
            for (const auto &call : m_dispatcher.callsWhere([](const Call &) { return true; }))
                call->interrupt();
        } while (!m_dispatcher.waitUntilIdle(std::chrono::milliseconds(50)));
    }

    const ClientDirectory &clients() const { return m_server.service->clients(); }

    SqliteDatabase m_database;
    TestServer m_server; // For its tools and its client.
    EventLoop m_loop;
    Dispatcher m_dispatcher{m_loop, [](const CallContext &, std::string_view) {}};
    HttpEndpoint m_endpoint{m_dispatcher, clients(),
                            [](const Caller &, std::string_view name) { return name == "db"; }};
    const Listener::OnConnection m_serveHttp =
        httpServer(m_loop, std::bind_front(&HttpEndpoint::handle, &m_endpoint, HttpSite()));
    size_t m_bytesPerRead = 0;
};

} // namespace

std::unique_ptr<FuzzTarget> makeMessagesTarget()
{
    return std::make_unique<MessagesTarget>();
}

} // namespace countersign::testing
