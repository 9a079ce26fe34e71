#pragma once

#include "mcp/base/event_loop.h"
#include "mcp/gate/database_access.h"

namespace countersign {

inline constexpr std::chrono::minutes allowanceTime{15};

// The person's leave for one client to write to one connection unasked. Kept in memory only, and
// safe from any thread.
class Allowances {
public:
    struct Allowance {
        std::string id; // Of the write whose dialog granted it.
        std::shared_ptr<const Caller> caller;
        WriteTarget target;
        std::chrono::system_clock::time_point end;
        EventLoop::Timer expiry;
    };

    Allowances(EventLoop &loop, AuditLog &audit, Task onChanged);

    void grant(const std::string &id, std::shared_ptr<const Caller> caller, WriteTarget target,
               std::chrono::milliseconds length = allowanceTime);
    void revoke(const std::string &id);
    void revokeWhere(const std::function<bool(const Allowance &)> &matches);

    // The id of the one that covers these two.
    [[nodiscard]] std::optional<std::string> find(const Caller &caller,
                                                  const WriteTarget &target) const;
    [[nodiscard]] std::vector<Allowance> all() const;

private:
    void end(const std::function<bool(const Allowance &)> &matches, std::string_view how);
    void log(const Allowance &allowance, std::string_view outcome);

    EventLoop &m_loop;
    AuditLog &m_audit;
    const Task m_onChanged;
    mutable std::mutex m_mutex;
    std::vector<Allowance> m_allowances;
};

} // namespace countersign
