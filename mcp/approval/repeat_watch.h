#pragma once

#include "mcp/approval/approver.h"

namespace countersign {

// Sees that the person knows, when they approve a write, of each time that the same has committed
// in the last ten minutes. An undo cannot run twice, and is never a repeat.
class RepeatWatch {
public:
    // For the next preview. Empty unless the same write has lately committed, or may have.
    [[nodiscard]] std::string warning(const AuditLog &audit, const ApprovalRequest &request);
    // Whether there is a repeat that the last warning() did not cover.
    [[nodiscard]] bool hasNews(const AuditLog &audit, const ApprovalRequest &request) const;

private:
    std::optional<AuditEntry::Clock::time_point> m_warnedAt;
    std::string m_warnedOf; // An approval id.
};

} // namespace countersign
