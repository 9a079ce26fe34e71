#pragma once

#include "mcp/base/event_loop.h"
#include "mcp/protocol/call.h"

namespace countersign {

inline constexpr size_t maxOpenQuestionsPerClient = 256;

// What calls have asked their clients. A legacy client gets a request from the server. A modern one
// gets `input_required`, and the call is parked until the client repeats it with the answers and
// the signed state. Neither holds a thread. Safe from any thread.
class OpenQuestions {
public:
    explicit OpenQuestions(EventLoop &loop);
    ~OpenQuestions();

    Answerer::Withdraw ask(const std::shared_ptr<Call> &call, std::vector<Question> questions,
                           std::chrono::milliseconds patience, Answerer::OnAnswers onAnswers);
    [[nodiscard]] bool isOpen(const Call &call, std::string_view key) const;

    // A legacy client's response. One that is not this session's to give is ignored.
    void takeResponse(const Json &response, const Peer &peer);
    // A modern request with a requestState. Gives the parked call, which now answers to it.
    [[nodiscard]] RpcResult<std::shared_ptr<Call>>
    resume(const Json &request, const Peer &peer, const std::shared_ptr<Exchange> &exchange);
    void endSession(const std::shared_ptr<ClientSession> &session);

private:
    struct Asking;
    using Entry = std::shared_ptr<Asking>;
    using Step = std::function<void(const Entry &)>;

    // These expect the lock to be held.
    [[nodiscard]] Result<Entry> entryFor(const std::shared_ptr<Call> &call);
    [[nodiscard]] bool send(Asking &asking) const;
    void conclude(const Entry &asking, Result<std::vector<Json>> outcome);
    void withdraw(const Entry &asking);
    void expire(const Entry &asking);

    // A task that takes the lock, and does nothing once these questions are no longer open.
    [[nodiscard]] Task later(const Entry &asking, Step step);
    [[nodiscard]] std::string stateFor(const std::string &id, const Json &request,
                                       const Caller &caller, std::string_view endpoint) const;

    EventLoop &m_loop;
    const std::string m_signingKey;
    mutable std::mutex m_mutex;
    std::vector<Entry> m_open; // Oldest first.
};

} // namespace countersign
