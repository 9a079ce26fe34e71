#include "mcp/approval/allowances.h"

#include "mcp/audit/audit_log.h"

namespace countersign {
namespace {

// The timer does not count the time for which the machine was asleep.
bool hasTimeLeft(const Allowances::Allowance &allowance)
{
    return std::chrono::system_clock::now() < allowance.end;
}

} // namespace

Allowances::Allowances(EventLoop &loop, AuditLog &audit, Task onChanged)
    : m_loop(loop), m_audit(audit), m_onChanged(onChanged ? std::move(onChanged) : [] {})
{
}

void Allowances::grant(const std::string &id, std::shared_ptr<const Caller> caller,
                       WriteTarget target, std::chrono::milliseconds length)
{
    end([&](const Allowance &old) { return old.caller->isSameAs(*caller) && old.target == target; },
        "replaced");
    std::unique_lock lock(m_mutex);
    const auto expire = [this, id] {
        end([&id](const Allowance &allowance) { return allowance.id == id; }, "ended");
    };
    m_allowances.push_back({id, std::move(caller), std::move(target),
                            std::chrono::system_clock::now() + length,
                            m_loop.after(length, expire)});
    log(m_allowances.back(), "granted");
    lock.unlock();
    m_onChanged();
}

void Allowances::revoke(const std::string &id)
{
    revokeWhere([&id](const Allowance &allowance) { return allowance.id == id; });
}

void Allowances::revokeWhere(const std::function<bool(const Allowance &)> &matches)
{
    end(matches, "revoked");
}

std::optional<std::string> Allowances::find(const Caller &caller, const WriteTarget &target) const
{
    const std::scoped_lock lock(m_mutex);
    for (const Allowance &allowance : m_allowances) {
        if (allowance.caller->isSameAs(caller) && allowance.target == target
            && hasTimeLeft(allowance))
            return allowance.id;
    }
    return std::nullopt;
}

std::vector<Allowances::Allowance> Allowances::all() const
{
    const std::scoped_lock lock(m_mutex);
    std::vector<Allowance> copies;
    std::ranges::copy_if(m_allowances, std::back_inserter(copies), hasTimeLeft);
    for (Allowance &copy : copies)
        copy.expiry.reset();
    return copies;
}

void Allowances::end(const std::function<bool(const Allowance &)> &matches, std::string_view how)
{
    std::unique_lock lock(m_mutex);
    const size_t count = std::erase_if(m_allowances, [&](const Allowance &allowance) {
        const bool ends = matches(allowance);
        if (ends)
            log(allowance, how);
        return ends;
    });
    lock.unlock();
    if (count > 0)
        m_onChanged();
}

void Allowances::log(const Allowance &allowance, std::string_view outcome)
{
    const CallContext call{.caller = allowance.caller, .operation = "allowance"};
    m_audit.record(AuditEntry::of(call, allowance.target.connection)
                       .ended(outcome, fmt::format("The allowance given with {}.", allowance.id)));
}

} // namespace countersign
