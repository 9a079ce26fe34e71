#pragma once

#include "mcp/base/event_loop.h"
#include "mcp/base/snapshot.h"
#include "mcp/protocol/open_questions.h"

#include <condition_variable>

namespace countersign {

inline constexpr size_t maxCallsInFlightPerClient = 256;

// MCP itself, in both eras and for every transport. Safe from any thread.
class Dispatcher {
public:
    using CallFilter = std::function<bool(const Call &)>;
    // Told of each finished call to a tool, resource or prompt, before its client is. `problem` is
    // empty on success.
    using Observer = std::function<void(const CallContext &, std::string_view problem)>;

    struct Accepted {
        // The part that may block, for the transport to run once it is reading again. May be empty.
        Task work;
        std::vector<std::weak_ptr<Call>> calls;
    };

    Dispatcher(EventLoop &loop, Observer observer);

    // Quick, and to be called in the order that a session's messages arrived.
    [[nodiscard]] Accepted receive(Json message, const Peer &peer, const MirroredHeaders *headers,
                                   const std::shared_ptr<Exchange> &exchange);

    // What the tools that `message` calls say that they need. May block.
    [[nodiscard]] std::vector<std::string> scopesFor(const Json &message, const Peer &peer) const;
    // Tells the observer of the calls in a message that its transport has turned away.
    void noteRefusal(const Json &message, const Peer &peer, std::string_view problem) const;

    // Calls in flight finish on the registry that they started with.
    void setRegistry(Registry registry);
    // Also says of every watched resource that it may have changed. To one session, or to all.
    void announceListChanges(const std::shared_ptr<ClientSession> &only = {});
    // Its client can answer no more questions.
    void endSession(const std::shared_ptr<ClientSession> &session);
    // Refuses new calls from now on, and ends the subscriptions.
    void close();
    [[nodiscard]] bool isClosed() const { return m_isClosed; }

    [[nodiscard]] std::vector<std::shared_ptr<Call>> callsWhere(const CallFilter &filter) const;
    // False if calls are still in flight after `patience`.
    bool waitUntilIdle(std::chrono::milliseconds patience);

private:
    [[nodiscard]] Accepted receiveBatch(Json messages, const Peer &peer,
                                        const std::shared_ptr<Exchange> &exchange);
    [[nodiscard]] Accepted start(Json request, bool isModern, const Peer &peer,
                                 const std::shared_ptr<Exchange> &exchange);
    [[nodiscard]] RpcResult<> admit(const std::shared_ptr<Call> &call);
    void observe(const Call &call, std::string_view problem) const;
    void release(Call &call);
    void takeOneWay(const Json &message, const Peer &peer);
    [[nodiscard]] std::vector<std::shared_ptr<Call>> subscriptions() const;
    void cancelRequest(const Json &notification, const Peer &peer) const;
    void listen(const std::shared_ptr<Call> &call);

    EventLoop &m_loop;
    const Observer m_observer;
    Snapshot<Registry> m_registry;
    OpenQuestions m_questions{m_loop};
    std::atomic<bool> m_isClosed = false;

    mutable std::mutex m_mutex;
    std::condition_variable m_becameIdle;
    std::vector<std::shared_ptr<Call>> m_calls;
    std::vector<std::weak_ptr<ClientSession>> m_legacySessions;
    std::map<const Call *, std::shared_ptr<std::stop_callback<Task>>> m_subscriptions;
};

} // namespace countersign
