#pragma once

#include "mcp/access/call_context.h"

#include <mutex>

namespace countersign {

// The calls that wait for one write: the one that sent it, and those that joined it or asked after
// it. Without a window, they are the only way to the person. Safe from any thread.
class WaitingCalls {
public:
    struct Entry {
        std::shared_ptr<const Caller> caller;
        std::weak_ptr<Answerer> answerer;
    };
    using Watcher = std::function<void(const Entry &)>;

    void add(const CallContext &call);
    // Tells `watcher` of the calls so far and of each later one, until another replaces it.
    void watch(const Watcher &watcher);
    // Whether any call has come whose client can show a form.
    [[nodiscard]] bool canReachAPerson() const { return m_canReachAPerson; }

private:
    std::mutex m_mutex;
    std::vector<Entry> m_entries;
    Watcher m_watcher;
    std::atomic<bool> m_canReachAPerson = false;
};

} // namespace countersign
