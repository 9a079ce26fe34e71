#include "mcp/transport/http_sessions.h"

#include "mcp/base/crypto.h"

namespace countersign {

HttpSessions::Added HttpSessions::add(const Peer &peer)
{
    Added added{randomHex(16)};
    const std::scoped_lock lock(m_mutex);
    size_t count = 0;
    auto stalest = m_entries.end();
    for (auto entry = m_entries.begin(); entry != m_entries.end(); ++entry) {
        if (!entry->second.owner.caller->isSameAs(*peer.caller))
            continue;
        if (count++ == 0 || entry->second.lastUse < stalest->second.lastUse)
            stalest = entry;
    }
    if (count >= maxSessionsPerClient) {
        added.evicted = stalest->second.owner.session;
        m_entries.erase(stalest);
    }
    m_entries.emplace(added.id, Entry{peer, ++m_uses});
    return added;
}

std::shared_ptr<ClientSession> HttpSessions::find(const std::string &id, const Peer &peer)
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_entries.find(id);
    if (found == m_entries.end())
        return nullptr;
    Entry &entry = found->second;
    if (!entry.owner.caller->isSameAs(*peer.caller) || entry.owner.endpoint != peer.endpoint)
        return nullptr;
    entry.lastUse = ++m_uses;
    return entry.owner.session;
}

void HttpSessions::remove(const std::string &id)
{
    const std::scoped_lock lock(m_mutex);
    m_entries.erase(id);
}

} // namespace countersign
