#include "mcp/transport/relay.h"

#include "mcp/protocol/message.h"
#include "mcp/transport/bridge.h"
#include "mcp/transport/bridged_session.h"
#include "mcp/transport/line_splitter.h"

#include <nlohmann/json.hpp>

#include <mutex>

namespace countersign {
namespace {

constexpr std::chrono::milliseconds reconnectInterval{500};

class Relay : public std::enable_shared_from_this<Relay> {
public:
    Relay(EventLoop &loop, std::shared_ptr<ByteStream> client, RelayOptions options)
        : m_loop(loop), m_client(std::move(client)), m_options(std::move(options))
    {
    }

    void start(Descriptor socket)
    {
        const std::scoped_lock lock(m_mutex);
        attach(std::move(socket));
        readNext(*m_client, &Relay::fromClient);
    }

private:
    void readNext(ByteStream &stream, void (Relay::*take)(std::string_view))
    {
        stream.read([self = shared_from_this(), take](std::string_view data) {
            const std::scoped_lock lock(self->m_mutex);
            (*self.*take)(data);
        });
    }

    void attach(Descriptor socket)
    {
        m_server = streamOver(m_loop, std::move(socket));
        m_serverLines = LineSplitter();
        m_server->write(Greeting{m_options.token}.toLine() + m_session.replay());
        readNext(*m_server, &Relay::fromServer);
    }

    void toClient(std::string line) { m_client->write(std::move(line.append("\n"))); }

    void fromClient(std::string_view data)
    {
        m_inputHasEnded = data.empty();
        m_clientLines.feed(m_inputHasEnded ? "\n" : data, [this](std::optional<std::string> line) {
            if (line)
                forward(std::move(*line));
            else
                toClient(errorMessage({}, messageTooLarge()));
        });
        if (!m_inputHasEnded)
            readNext(*m_client, &Relay::fromClient);
        else if (m_server)
            m_server->finishWriting();
        else
            m_client->finishWriting(m_options.onEnd);
    }

    void forward(std::string line)
    {
        if (m_server && !m_session.serverRefusedReplay() && m_session.noteIfToolCall(line))
            return m_server->write(std::move(line.append("\n")));
        const RpcResult<Json> message = parseMessage(line);
        if (!message)
            return toClient(errorMessage({}, message.error()));
        if (!m_server && !findServerFor(*message))
            return;
        if (m_session.serverRefusedReplay())
            m_server->write(m_session.replay());
        m_session.noteFromClient(*message, line);
        m_server->write(std::move(line.append("\n")));
    }

    // Otherwise it has dealt with the message itself. Only real work starts an app that was quit.
    bool findServerFor(const Json &message)
    {
        const std::string id = idJsonOf(message);
        if (!message.is_array() && (id.empty() || !message.contains("method"))) {
            m_session.noteFromClient(message, {});
            return false;
        }
        if (stringMember(message, "method") == "ping") {
            toClient(fmt::format(R"({{"jsonrpc":"2.0","id":{},"result":{{}}}})", id));
            return false;
        }
        Result<Descriptor> socket = m_options.connectOrLaunch();
        if (socket)
            attach(std::move(*socket));
        else
            toClient(errorMessage(
                id, {RpcError::Internal, "The call did not run. " + socket.error().message}));
        return socket.has_value();
    }

    void fromServer(std::string_view data)
    {
        if (data.empty())
            return loseServer();
        m_serverLines.feed(data, [this](std::optional<std::string> line) {
            if (m_session.passesFromServer(*line))
                toClient(std::move(*line));
        });
        readNext(*m_server, &Relay::fromServer);
    }

    void loseServer()
    {
        std::exchange(m_server, {})->close();
        for (std::string &error : m_session.loseServer())
            toClient(std::move(error));
        if (m_inputHasEnded)
            m_client->finishWriting(m_options.onEnd);
        else
            reconnectLater();
    }

    void reconnectLater()
    {
        m_retry = m_loop.after(reconnectInterval, [weak = weak_from_this()] {
            if (const auto self = weak.lock())
                self->reconnect();
        });
    }

    void reconnect()
    {
        const std::scoped_lock lock(m_mutex);
        if (m_server || m_inputHasEnded || !m_session.expectsNotifications())
            return;
        if (Descriptor socket = m_options.connect())
            attach(std::move(socket));
        else
            reconnectLater();
    }

    EventLoop &m_loop;
    const std::shared_ptr<ByteStream> m_client;
    const RelayOptions m_options;

    std::mutex m_mutex;
    std::shared_ptr<ByteStream> m_server; // Null between two servers.
    LineSplitter m_clientLines{maxMessageBytes};
    LineSplitter m_serverLines;
    BridgedSession m_session;
    EventLoop::Timer m_retry;
    bool m_inputHasEnded = false;
};

} // namespace

void relay(EventLoop &loop, std::shared_ptr<ByteStream> client, Descriptor socket,
           RelayOptions options)
{
    std::make_shared<Relay>(loop, std::move(client), std::move(options))->start(std::move(socket));
}

} // namespace countersign
