#include "mcp/approval/repeat_watch.h"

#include "mcp/approval/approval_queue.h"
#include "mcp/audit/audit_log.h"
#include "mcp/audit/write_history.h"

namespace countersign {
namespace {

constexpr std::chrono::minutes repeatWindow{10};

Result<std::optional<LoggedWrite>> findRepeat(const AuditLog &audit, const ApprovalRequest &request,
                                              AuditEntry::Clock::time_point since = {})
{
    if (!request.undoes.empty())
        return std::nullopt;
    since = std::max(since, AuditEntry::Clock::now() - repeatWindow);
    const auto store = AuditStore::open(audit.path(), AuditStore::Access::Read);
    RETURN_IF_FAILED(store);
    return findWritten(**store, fingerprintOf(request), since, request.id);
}

std::string warningOfRepeat(const LoggedWrite &write, bool isUndone)
{
    if (write.isOpen())
        return "The same write has been approved, and is running now.";
    if (write.state() != "committed")
        return "The same write may have committed already: its outcome is unknown.";
    const auto minutes =
        std::chrono::floor<std::chrono::minutes>(AuditEntry::Clock::now() - write.latest.time)
            .count();
    return fmt::format("The same write committed {} ago{}.",
                       minutes < 1    ? "less than a minute"
                       : minutes == 1 ? "a minute"
                                      : fmt::format("{} minutes", minutes),
                       isUndone ? ", and was undone" : "");
}

} // namespace

std::string RepeatWatch::warning(const AuditLog &audit, const ApprovalRequest &request)
{
    *this = {};
    const auto now = AuditEntry::Clock::now();
    const auto found = findRepeat(audit, request);
    if (found && !*found)
        return {};
    m_warnedAt = now;
    if (!found)
        return "Whether this repeats a recent write is not known. " + found.error().message;
    m_warnedOf = (*found)->latest.approvalId;
    const Result<bool> isUndone =
        AuditStore::open(audit.path(), AuditStore::Access::Read)
            .and_then([this](const auto &store) { return wasUndone(*store, m_warnedOf); });
    return warningOfRepeat(**found, isUndone.value_or(false));
}

bool RepeatWatch::hasNews(const AuditLog &audit, const ApprovalRequest &request) const
{
    const auto found =
        findRepeat(audit, request, m_warnedAt.value_or(AuditEntry::Clock::time_point()));
    return found ? *found && (*found)->latest.approvalId != m_warnedOf : !m_warnedAt;
}

} // namespace countersign
