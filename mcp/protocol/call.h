#pragma once

#include "mcp/access/answerer.h"
#include "mcp/protocol/client_session.h"
#include "mcp/protocol/message.h"
#include "mcp/protocol/registry.h"

namespace countersign {

class OpenQuestions;

// Where a message came from.
struct Peer {
    std::shared_ptr<const Caller> caller;
    std::string endpoint;
    std::string transport;
    std::shared_ptr<ClientSession> session;
};

// Who asks for what. It cannot be cancelled, and has no way back to the client.
[[nodiscard]] CallContext contextOf(const Json &request, const Peer &peer);

// One request, from its arrival to its one response. A modern call that asks its client something
// lives on through the requests that repeat it. Safe from any thread.
class Call final : public Answerer, public std::enable_shared_from_this<Call> {
public:
    // Before the response goes out. `problem` is empty if the call succeeded.
    using OnOutcome = std::function<void(const Call &, std::string_view problem)>;
    // After it.
    using OnEnd = std::function<void(Call &)>;

    [[nodiscard]] static std::shared_ptr<Call> make(Json message, bool isModern, const Peer &peer,
                                                    std::shared_ptr<const Registry> registry,
                                                    std::shared_ptr<Exchange> exchange,
                                                    OpenQuestions &questions, OnOutcome onOutcome,
                                                    OnEnd onEnd);
    ~Call() override;

    [[nodiscard]] const Json &request() const { return *m_message; }
    [[nodiscard]] std::string_view method() const;
    [[nodiscard]] const Json &params() const;
    [[nodiscard]] std::string idJson() const;
    [[nodiscard]] bool isModern() const { return m_isModern; }
    [[nodiscard]] bool mayWrite() const;
    [[nodiscard]] const CallContext &context() const { return m_context; }
    [[nodiscard]] const Registry &registry() const { return *m_registry; }
    [[nodiscard]] std::shared_ptr<ClientSession> session() const;
    [[nodiscard]] bool hasEnded() const { return m_hasEnded; }

    // False once there is no open request to send it with.
    bool send(std::string message);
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

    [[nodiscard]] bool canAnswer(Question::Kind kind) const override;
    [[nodiscard]] bool isBeingAsked(std::string_view key) const override;
    Withdraw ask(std::vector<Question> questions, std::chrono::milliseconds patience,
                 OnAnswers onAnswers) override;

    // Responds with `input_required`, and keeps back the real response until resume(). Each is
    // false if it comes too late.
    [[nodiscard]] bool park(std::string_view inputRequestsJson, std::string_view state);
    [[nodiscard]] bool resume(const Json &request, const Peer &peer,
                              std::shared_ptr<Exchange> exchange);
    [[nodiscard]] bool isParked() const;

private:
    using Parts = std::initializer_list<std::string_view>;

    Call() = default;
    void connectNotifications();
    void attach(const Json &request, const Peer &peer, std::shared_ptr<Exchange> exchange);
    void respond(std::unique_lock<std::mutex> lock, Parts members, std::string_view resultType);
    void respond(std::unique_lock<std::mutex> lock, const RpcError &error);
    void noteOutcome(std::string_view problem);
    void end();

    std::unique_ptr<const Json> m_message;
    bool m_isModern = false;
    std::shared_ptr<const Registry> m_registry;
    OpenQuestions *m_questions = nullptr;
    OnOutcome m_onOutcome;
    OnEnd m_onEnd;
    std::stop_source m_stop;
    CallContext m_context;
    std::atomic<bool> m_hasOutcome = false;
    std::atomic<bool> m_hasEnded = false;
    std::atomic<double> m_progress = -1;

    // Guards the rest, which belongs to the latest request.
    mutable std::mutex m_mutex;
    std::string m_idJson;
    std::string m_progressToken;
    std::optional<int> m_logThreshold;
    std::shared_ptr<ClientSession> m_session;
    std::shared_ptr<Exchange> m_exchange; // Null once that request has its response.
    bool m_isParked = false;
    std::function<void(std::unique_lock<std::mutex>)> m_keptResponse;
};

// Position in the order of severity; nothing for a name that is no level.
[[nodiscard]] std::optional<int> logSeverity(std::string_view level);
[[nodiscard]] const std::string &serverInfoJson();

} // namespace countersign
