#pragma once

#include "mcp/approval/waiting_calls.h"
#include "mcp/gate/database_access.h"

namespace countersign {

struct Preview;

// All of its text but the client's and connection's names comes from an agent or an extension.
struct ApprovalRequest {
    using Details = std::vector<std::pair<std::string, std::string>>;

    std::string id; // The same when a write is asked about again.
    std::string client;
    std::string role; // Empty for the connection's own account.
    std::string tool;
    std::string extension; // If not empty, its code decides the statements, and none are shown.
    WriteTarget target;
    std::string description;
    Details details;
    std::vector<sql::Statement> statements;
    std::chrono::steady_clock::time_point deadline;
    // Then it cannot be approved before Approver::fillIn().
    bool awaitsPreview = false;
    std::string undoes; // The id of the write that the person asked to take back.
    // Shared by every copy, and so by every asking about one write.
    std::shared_ptr<WaitingCalls> calls = std::make_shared<WaitingCalls>();
};

struct Decision {
    enum class Kind { Approved, Denied, Expired, Cancelled, Refused };

    Kind kind = Kind::Denied;
    std::string explanation; // For the agent.
    // Each counts only where the preview offered it.
    bool takesAnyRows = false;
    bool grantsAllowance = false;
    // By write_confirmation, so that there is nobody to warn.
    bool isUnconfirmed = false;

    [[nodiscard]] static Decision approvedByPerson() { return {Kind::Approved, {}}; }
    [[nodiscard]] static Decision deniedByPerson(std::string_view note);
    [[nodiscard]] bool isApproval() const { return kind == Kind::Approved; }
    // "approved", "denied", "expired", "cancelled", or "failed" for what nobody was asked.
    [[nodiscard]] std::string_view name() const;
};

// Whoever can put a request before a person. Called from any thread, and must not wait for them.
class Approver {
public:
    using Decide = std::function<void(Decision)>;

    virtual ~Approver() = default;

    // `decide` may be called from any thread. Once the request has ended it does nothing.
    virtual void show(std::shared_ptr<const ApprovalRequest> request, Decide decide) = 0;
    // Once, after show(), for a request that awaits its preview. It may have ended by then.
    virtual void fillIn(const std::string &id, std::shared_ptr<const Preview> preview) = 0;
    // The request has ended, in whatever way. It may be said twice, and before show().
    virtual void dismiss(const std::string &id) = 0;
};

} // namespace countersign
