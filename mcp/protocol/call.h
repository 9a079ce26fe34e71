#pragma once

#include "mcp/protocol/client_session.h"
#include "mcp/protocol/message.h"
#include "mcp/protocol/registry.h"

namespace countersign {

// Where a message came from.
struct Peer {
    std::shared_ptr<const Caller> caller;
    std::string endpoint;
    std::string transport;
    std::shared_ptr<ClientSession> session;
};

// One request, from its arrival to its one response. Safe from any thread.
class Call : public std::enable_shared_from_this<Call> {
public:
    // `problem` is empty if the call succeeded.
    using OnEnd = std::function<void(Call &, std::string_view problem)>;

    [[nodiscard]] static std::shared_ptr<Call> make(Json message, bool isModern, const Peer &peer,
                                                    std::shared_ptr<const Registry> registry,
                                                    std::shared_ptr<Exchange> exchange,
                                                    OnEnd onEnd);
    ~Call();

    [[nodiscard]] std::string_view method() const;
    [[nodiscard]] const Json &params() const;
    [[nodiscard]] const std::string &idJson() const { return m_idJson; }
    [[nodiscard]] bool isModern() const { return m_isModern; }
    [[nodiscard]] bool mayWrite() const;
    [[nodiscard]] const CallContext &context() const { return m_context; }
    [[nodiscard]] const Registry &registry() const { return *m_registry; }
    [[nodiscard]] const std::shared_ptr<ClientSession> &session() const { return m_session; }

    void notify(std::string_view method, std::string_view paramsJson);
    // `members` is the result's text without its braces, in as many parts as saves copying.
    void succeed(std::initializer_list<std::string_view> members, std::string_view problem = {});
    void succeed(JsonObjectText &result);
    // For results that modern clients may cache.
    void succeedCacheable(JsonObjectText &result);
    void fail(const RpcError &error);

    // The work stops, and its response says so.
    void interrupt() { m_stop.request_stop(); }
    // The work stops, and there is no response.
    void abandon();

private:
    Call() = default;
    void connectNotifications();
    [[nodiscard]] bool claimResponse() { return !m_isAnswered.exchange(true); }
    void end(std::string_view problem);

    std::unique_ptr<const Json> m_message;
    std::string m_idJson;
    bool m_isModern = false;
    std::shared_ptr<const Registry> m_registry;
    std::shared_ptr<ClientSession> m_session;
    std::shared_ptr<Exchange> m_exchange;
    OnEnd m_onEnd;
    std::stop_source m_stop;
    CallContext m_context;
    std::atomic<bool> m_isAnswered = false;
    std::atomic<bool> m_hasEnded = false;
    std::atomic<double> m_progress = -1;
};

// Position in the order of severity; nothing for a name that is no level.
[[nodiscard]] std::optional<int> logSeverity(std::string_view level);
[[nodiscard]] const std::string &serverInfoJson();

} // namespace countersign
