#pragma once

#include "mcp/approval/approver.h"
#include "mcp/base/event_loop.h"

#include <map>

namespace countersign {

inline constexpr size_t maxWaitingApprovalsPerClient = 100;
// Past these nobody could review a write, and showing it would take the window too long.
inline constexpr size_t maxDescriptionBytes = 16 << 10; // With the details.
inline constexpr size_t maxStatementLines = 100'000;    // With those in parameters.

// Equal for requests that would do the same. Empty for an extension's, whose code decides.
[[nodiscard]] std::string fingerprintOf(const ApprovalRequest &request);

// Sees that every request ends exactly once, and that whatever is not an approval is a denial.
// A waiting request holds no thread and no session.
class ApprovalQueue {
public:
    ApprovalQueue(Approver &approver, EventLoop &loop, AuditLog &audit);

    [[nodiscard]] static std::string newId();

    // `onDecision` runs on a server thread, and may block. It hears of an approval only once the
    // log has that on disk. Cancelling `call` withdraws the request.
    void ask(const CallContext &call, ApprovalRequest request, Approver::Decide onDecision);
    // Until then, an approval of a request that awaits its preview is ignored.
    void fillIn(const std::string &id, std::shared_ptr<const Preview> preview);
    [[nodiscard]] Decision askAndWait(const CallContext &call, ApprovalRequest request);
    // Approves in the person's place, within the same limits. `why` is for the log.
    [[nodiscard]] Decision allow(const CallContext &call, const ApprovalRequest &request,
                                 std::string_view why);

    // Denies what is waiting, and whatever comes later.
    void close();

private:
    struct Waiting {
        AuditEntry entry;
        size_t round = 0; // So that an answer to one asking never settles the next.
        bool awaitsPreview = false;
        std::shared_ptr<const Preview> preview;
        Approver::Decide onDecision;
        EventLoop::Timer timeout;
        std::optional<std::stop_callback<Task>> onCancel;
    };

    [[nodiscard]] std::optional<Decision> refusalOf(const std::string &client) const;
    void settle(const std::string &id, size_t round, Decision decision);
    [[nodiscard]] Decision onceLogged(AuditEntry entry, Decision decision);
    void conclude(Waiting &waiting, const Decision &decision);

    Approver &m_approver;
    EventLoop &m_loop;
    AuditLog &m_audit;
    std::mutex m_mutex;
    std::map<std::string, std::unique_ptr<Waiting>> m_waiting;
    size_t m_rounds = 0;
    bool m_isClosed = false;
};

} // namespace countersign
