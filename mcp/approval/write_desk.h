#pragma once

#include "mcp/approval/allowances.h"
#include "mcp/approval/approval_queue.h"
#include "mcp/approval/planning.h"
#include "mcp/approval/write_outcome.h"

#include <deque>

namespace countersign {

// Takes an agent's write from the request to the commit. People are slower than clients' timeouts,
// so a write can outlive the call that sent it; later calls join it or ask after it.
class WriteDesk {
public:
    using Reply = std::function<void(const WriteOutcome &)>;

    WriteDesk(DatabaseAccess &database, ApprovalQueue &approvals, Allowances &allowances,
              UndoStore &undo, AuditLog &audit, EventLoop &loop);

    void setPatience(std::chrono::seconds untilPending, std::chrono::seconds untilExpired);

    // Each replies exactly once, from any thread.
    void submit(const CallContext &call, WriteOrder order, Reply reply);
    void awaitStatus(const CallContext &call, std::string_view id, Reply reply);
    // For the person, from the window. It asks as any write does, and never replies `pending`.
    void undo(const std::string &id, Reply reply);

    // Withdraws or stops the open writes of the callers that `matches` picks.
    void cancelWritesOf(const std::function<bool(const std::shared_ptr<const Caller> &)> &matches);

private:
    struct Waiter;
    struct Write;
    struct Finished {
        std::string id;
        std::shared_ptr<const Caller> caller;
        WriteOutcome outcome;
    };

    void wait(std::unique_lock<std::mutex> lock, const std::shared_ptr<Write> &write,
              const CallContext &call, Reply reply);
    void stopWaiting(Write &write, const std::shared_ptr<Waiter> &waiter, bool wasCancelled);
    void open(const CallContext &call, PlannedWrite planned, ApprovalRequest request, Reply reply);
    void review(const std::shared_ptr<Write> &write);
    void ask(const std::shared_ptr<Write> &write, std::shared_ptr<const Preview> preview);
    [[nodiscard]] std::shared_ptr<const Preview> previewOf(Write &write);
    [[nodiscard]] WriteOutcome recall(const std::string &id, const Caller &caller) const;
    void execute(const std::shared_ptr<Write> &write, const Decision &decision);
    void finish(const std::shared_ptr<Write> &write, const WriteOutcome &outcome);

    DatabaseAccess &m_database;
    ApprovalQueue &m_approvals;
    Allowances &m_allowances;
    UndoStore &m_undo;
    AuditLog &m_audit;
    EventLoop &m_loop;
    std::mutex m_mutex;
    std::chrono::seconds m_untilPending{};
    std::chrono::seconds m_untilExpired{};
    std::vector<std::shared_ptr<Write>> m_open;
    std::deque<Finished> m_finished;
};

} // namespace countersign
