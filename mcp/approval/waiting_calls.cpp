#include "mcp/approval/waiting_calls.h"

#include "mcp/access/answerer.h"

namespace countersign {

void WaitingCalls::add(const CallContext &call)
{
    const std::shared_ptr<Answerer> answerer = call.answerer.lock();
    if (!answerer || !answerer->canAnswer(Question::Kind::Form))
        return;
    m_canReachAPerson = true;
    const Entry entry{call.caller, answerer};
    std::unique_lock lock(m_mutex);
    std::erase_if(m_entries, [](const Entry &old) { return old.answerer.expired(); });
    m_entries.push_back(entry);
    const Watcher watcher = m_watcher;
    lock.unlock();
    if (watcher)
        watcher(entry);
}

void WaitingCalls::watch(const Watcher &watcher)
{
    std::unique_lock lock(m_mutex);
    m_watcher = watcher;
    const std::vector<Entry> entries = m_entries;
    lock.unlock();
    for (const Entry &entry : entries)
        watcher(entry);
}

} // namespace countersign
