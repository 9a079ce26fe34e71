#include "mcp/transport/http_connection.h"

#include "mcp/protocol/json_rpc.h"

#include <atomic>
#include <mutex>

namespace countersign {
namespace {

constexpr int ticksToSendRequest = 2;
constexpr int ticksIdle = 20;

RpcError errorFor(HttpRequestParser::Fault fault)
{
    using enum HttpRequestParser::Fault;
    if (fault == BodyTooLarge)
        return messageTooLarge();
    if (fault == HeaderTooLarge)
        return {RpcError::InvalidRequest,
                fmt::format("The headers are larger than the limit of {} KiB.",
                            maxHttpHeaderBytes >> 10),
                431};
    return {RpcError::InvalidRequest, "This is not an HTTP/1.1 request.", 400};
}

std::string chunk(std::string_view data)
{
    return fmt::format("{:x}\r\n{}\r\n", data.size(), data);
}

std::string event(std::string_view message)
{
    return chunk(fmt::format("event: message\ndata: {}\n\n", message));
}

void turnAway(ByteStream &stream, size_t limit)
{
    const std::string body = errorMessage(
        {}, {RpcError::TooManyCalls,
             fmt::format("The server has {} connections open, which is the limit.", limit)});
    stream.write(fmt::format("HTTP/1.1 503 {}\r\nContent-Type: application/json\r\n"
                             "Content-Length: {}\r\nConnection: close\r\n\r\n{}",
                             httpReason(503), body.size(), body));
    stream.close();
}

class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
public:
    HttpConnection(EventLoop &loop, std::shared_ptr<ByteStream> stream, HttpHandler handler,
                   std::chrono::milliseconds tickInterval, std::shared_ptr<void> place)
        : m_loop(loop),
          m_stream(std::move(stream)),
          m_handler(std::move(handler)),
          m_tickInterval(tickInterval),
          m_place(std::move(place))
    {
    }

    void start()
    {
        const std::scoped_lock lock(m_mutex);
        scheduleTick();
        readNext();
    }

private:
    // The request that is being answered.
    struct Response {
        std::string headers;
        bool keepsAlive = true;
        bool isEventStream = false;
        Task onDisconnect;
    };

    // Whatever it is told after its response has ended is dropped.
    class Handle final : public HttpExchange {
    public:
        Handle(std::shared_ptr<HttpConnection> connection, size_t serial)
            : m_connection(std::move(connection)), m_serial(serial)
        {
        }

        void addHeader(std::string_view name, std::string_view value) override
        {
            whileOpen([&](HttpConnection &self) {
                self.m_response->headers += fmt::format("{}: {}\r\n", name, value);
            });
        }

        void openEventStream() override
        {
            whileOpen([](HttpConnection &self) { self.sendEvents({}); });
        }
        void notify(std::string message) override
        {
            whileOpen([&](HttpConnection &self) { self.sendEvents(event(message)); });
        }
        void respond(std::string message, int status) override
        {
            whileOpen([&](HttpConnection &self) { self.finish(status, std::move(message)); });
        }
        void acknowledge() override
        {
            whileOpen([](HttpConnection &self) { self.finish(202, {}); });
        }

        void abandon() override
        {
            whileOpen([](HttpConnection &self) {
                self.sendEvents({});
                self.finish(200, {});
            });
        }

        void onDisconnect(Task task) override
        {
            bool isGone = false;
            whileOpen([&](HttpConnection &self) {
                isGone = self.m_isGone;
                self.m_response->onDisconnect = task;
            });
            if (isGone)
                task();
        }

    private:
        template <typename Action>
        void whileOpen(Action action)
        {
            const std::scoped_lock lock(m_connection->m_mutex);
            if (m_connection->m_response && m_connection->m_serial == m_serial)
                action(*m_connection);
        }

        const std::shared_ptr<HttpConnection> m_connection;
        const size_t m_serial;
    };

    // A read is always under way: that is how a disconnect is noticed during a call.
    void readNext()
    {
        m_stream->read([self = shared_from_this()](std::string_view data) {
            if (const Task task = self->received(data))
                self->m_loop.runHere(task);
        });
    }

    Task received(std::string_view data)
    {
        const std::scoped_lock lock(m_mutex);
        if (data.empty() || m_input.size() > maxMessageBytes + maxHttpHeaderBytes) {
            m_isGone = true;
            m_tick.reset();
            m_place.reset();
            m_stream->close();
            return m_response ? std::exchange(m_response->onDisconnect, {}) : Task();
        }
        // While closing, input is still read: unread bytes would reset the connection under the
        // reply.
        if (!m_isClosing)
            m_input += data;
        readNext();
        return nextRequest();
    }

    Task nextRequest()
    {
        if (m_response || m_isClosing || m_isGone)
            return {};
        if (!m_parser.isInsideRequest() && m_serial > 0)
            m_quietTicks = 0;
        auto parsed = m_parser.parse(m_input);
        if (!parsed) {
            const RpcError error = errorFor(parsed.error());
            m_response = {.keepsAlive = false};
            finish(error.httpStatus, errorMessage({}, error));
            return {};
        }
        if (!*parsed) {
            if (m_parser.takeContinueWish())
                m_stream->write("HTTP/1.1 100 Continue\r\n\r\n");
            return {};
        }
        m_response = {.keepsAlive = (*parsed)->keepsAlive};
        return [this, request = std::move(**parsed),
                handle = std::make_shared<Handle>(shared_from_this(), ++m_serial)] {
            m_handler(request, handle);
        };
    }

    std::string head(int status, std::string_view contentHeaders) const
    {
        return fmt::format("HTTP/1.1 {} {}\r\n{}{}{}\r\n", status, httpReason(status),
                           contentHeaders, m_response->headers,
                           m_response->keepsAlive ? "" : "Connection: close\r\n");
    }

    void sendEvents(std::string chunks)
    {
        if (!std::exchange(m_response->isEventStream, true))
            chunks.insert(0, head(200, "Content-Type: text/event-stream\r\nCache-Control: "
                                       "no-store\r\nTransfer-Encoding: chunked\r\n"));
        if (!chunks.empty())
            m_stream->write(std::move(chunks));
    }

    void finish(int status, std::string message)
    {
        if (m_response->isEventStream) {
            sendEvents((message.empty() ? "" : event(message)) + chunk({}));
        } else {
            const std::string_view type =
                message.empty() ? "" : "Content-Type: application/json\r\n";
            message.insert(
                0, head(status, fmt::format("{}Content-Length: {}\r\n", type, message.size())));
            m_stream->write(std::move(message));
        }
        m_isClosing = !m_response->keepsAlive;
        m_response.reset();
        if (m_isClosing)
            m_stream->finishWriting();
        else if (Task pipelined = nextRequest())
            m_loop.post(std::move(pipelined));
    }

    void scheduleTick()
    {
        m_tick = m_loop.after(m_tickInterval, [weak = weak_from_this()] {
            if (const auto self = weak.lock())
                self->tick();
        });
    }

    void tick()
    {
        const std::scoped_lock lock(m_mutex);
        if (m_isGone)
            return;
        const bool isAwaited = m_serial == 0 || m_isClosing || m_parser.isInsideRequest();
        if (m_response && m_response->isEventStream)
            sendEvents(chunk(":\n\n"));
        else if (!m_response && ++m_quietTicks > (isAwaited ? ticksToSendRequest : ticksIdle))
            m_stream->close();
        scheduleTick();
    }

    EventLoop &m_loop;
    const std::shared_ptr<ByteStream> m_stream;
    const HttpHandler m_handler;
    const std::chrono::milliseconds m_tickInterval;

    std::mutex m_mutex;
    std::shared_ptr<void> m_place; // Held while it counts as open.
    std::string m_input;
    HttpRequestParser m_parser;
    std::optional<Response> m_response;
    size_t m_serial = 0;
    EventLoop::Timer m_tick;
    int m_quietTicks = 0;
    bool m_isClosing = false;
    bool m_isGone = false;
};

} // namespace

Listener::OnConnection httpServer(EventLoop &loop, HttpHandler handler, HttpLimits limits)
{
    return [&loop, limits, handler = std::move(handler),
            open = std::make_shared<std::atomic<size_t>>()](std::shared_ptr<ByteStream> stream) {
        if (*open >= limits.connections)
            return turnAway(*stream, limits.connections);
        ++*open;
        const std::shared_ptr<void> place(nullptr, [open](void *) { --*open; });
        std::make_shared<HttpConnection>(loop, std::move(stream), handler, limits.tick, place)
            ->start();
    };
}

} // namespace countersign
