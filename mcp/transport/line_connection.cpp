#include "mcp/transport/line_connection.h"

#include "mcp/transport/line_splitter.h"

#include <nlohmann/json.hpp>

namespace countersign {
namespace {

// Lets `echo … | countersign-mcp` get its answer, and still stops a slow query within a second.
constexpr auto graceForReads = std::chrono::milliseconds(500);

// Shared by all that may still write. When the last has let go, the stream is finished.
class LineOutput final : public Exchange {
public:
    LineOutput(std::shared_ptr<ByteStream> stream, Task onEnd)
        : m_stream(std::move(stream)), m_onEnd(std::move(onEnd))
    {
    }
    ~LineOutput() override
    {
        if (inputHasEnded)
            m_stream->finishWriting(std::move(m_onEnd));
    }

    void notify(std::string message) override { m_stream->write(std::move(message.append("\n"))); }
    void respond(std::string message, int) override { notify(std::move(message)); }
    void acknowledge() override {}
    void abandon() override {}

    bool inputHasEnded = false;
    EventLoop::Timer grace;

private:
    const std::shared_ptr<ByteStream> m_stream;
    Task m_onEnd;
};

// Only ever has one read under way, so it needs no lock.
class LineConnection : public std::enable_shared_from_this<LineConnection> {
public:
    LineConnection(EventLoop &loop, Dispatcher &dispatcher, std::shared_ptr<ByteStream> stream,
                   LineOptions options)
        : m_loop(loop),
          m_dispatcher(dispatcher),
          m_stream(std::move(stream)),
          m_options(std::move(options)),
          m_output(std::make_shared<LineOutput>(m_stream, m_options.onEnd))
    {
        m_session->setStream(m_output);
    }

    void readNext()
    {
        m_stream->read(
            [self = shared_from_this()](std::string_view data) { self->received(data); });
    }

private:
    void received(std::string_view data)
    {
        const bool isEnd = data.empty();
        Task work;
        m_lines.feed(isEnd ? "\n" : data, [&](const std::optional<std::string> &line) {
            if (!line)
                return m_output->notify(errorMessage({}, messageTooLarge()));
            if (work)
                m_loop.post(std::move(work));
            work = accept(*line);
        });
        if (isEnd)
            endOfInput();
        else
            readNext();
        if (work)
            m_loop.runHere(work);
    }

    Task accept(std::string_view line)
    {
        if (!m_options.identify) {
            m_options.identify = m_options.greet(line);
            return {};
        }
        RpcResult<Json> message = parseMessage(line);
        if (!message) {
            m_output->notify(errorMessage({}, message.error()));
            return {};
        }
        const auto caller = m_options.identify();
        if (caller)
            return m_dispatcher
                .receive(std::move(*message), {*caller, {}, "stdio", m_session}, nullptr, m_output)
                .work;
        if (message->contains("id"))
            m_output->notify(errorMessage(idJsonOf(*message), caller.error()));
        return {};
    }

    void endOfInput()
    {
        const auto interrupt = [&dispatcher = m_dispatcher, session = m_session](bool readsToo) {
            for (const auto &call : dispatcher.callsWhere(
                     [&](const Call &other) { return other.session() == session; })) {
                if (readsToo || call->mayWrite())
                    call->interrupt();
            }
        };
        interrupt(false);
        m_dispatcher.endSession(m_session);
        m_output->grace = m_loop.after(graceForReads, [interrupt] { interrupt(true); });
        m_output->inputHasEnded = true;
        m_session->setStream(nullptr);
        m_output.reset();
    }

    EventLoop &m_loop;
    Dispatcher &m_dispatcher;
    const std::shared_ptr<ByteStream> m_stream;
    LineOptions m_options;
    const std::shared_ptr<ClientSession> m_session = std::make_shared<ClientSession>();
    std::shared_ptr<LineOutput> m_output;
    LineSplitter m_lines{maxMessageBytes};
};

} // namespace

void serveLines(EventLoop &loop, Dispatcher &dispatcher, std::shared_ptr<ByteStream> stream,
                LineOptions options)
{
    std::make_shared<LineConnection>(loop, dispatcher, std::move(stream), std::move(options))
        ->readNext();
}

} // namespace countersign
