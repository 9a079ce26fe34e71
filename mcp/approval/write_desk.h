#pragma once

#include "mcp/approval/approval_queue.h"
#include "mcp/approval/write_outcome.h"

#include <deque>

namespace countersign {

struct WriteOrder {
    std::string connection;
    std::vector<sql::Statement> statements;
    std::string reason;
};

// Takes an agent's write from the request to the commit. People are slower than clients' timeouts,
// so a write can outlive the call that sent it; later calls join it or ask after it.
class WriteDesk {
public:
    using Reply = std::function<void(const WriteOutcome &)>;

    WriteDesk(DatabaseAccess &database, ApprovalQueue &approvals, EventLoop &loop);

    void setPatience(std::chrono::seconds untilPending, std::chrono::seconds untilExpired);

    // Each replies exactly once, from any thread.
    void submit(const CallContext &call, WriteOrder order, Reply reply);
    void awaitStatus(const CallContext &call, std::string_view id, Reply reply);

    // Withdraws or stops the open writes of the callers that `matches` picks.
    void cancelWritesOf(const std::function<bool(const std::shared_ptr<const Caller> &)> &matches);

private:
    struct Waiter;
    struct Write;

    void wait(std::unique_lock<std::mutex> lock, const std::shared_ptr<Write> &write,
              const CallContext &call, Reply reply);
    void stopWaiting(Write &write, const std::shared_ptr<Waiter> &waiter, bool wasCancelled);
    [[nodiscard]] WriteOutcome execute(const Write &write);
    void finish(const std::shared_ptr<Write> &write, const WriteOutcome &outcome);

    DatabaseAccess &m_database;
    ApprovalQueue &m_approvals;
    EventLoop &m_loop;
    std::mutex m_mutex;
    std::chrono::seconds m_untilPending{};
    std::chrono::seconds m_untilExpired{};
    std::vector<std::shared_ptr<Write>> m_open;
    std::deque<std::shared_ptr<Write>> m_finished;
};

} // namespace countersign
