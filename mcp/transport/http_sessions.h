#pragma once

#include "mcp/protocol/call.h"

#include <unordered_map>

namespace countersign {

inline constexpr size_t maxSessionsPerClient = 256;

// The legacy sessions of HTTP clients. Each belongs to the caller and the endpoint that opened it.
class HttpSessions {
public:
    struct Added {
        std::string id;
        // Clients seldom end their sessions, so past the limit the one unused for longest goes.
        std::shared_ptr<ClientSession> evicted;
    };

    [[nodiscard]] Added add(const Peer &peer);
    // Null if there is none for this peer.
    [[nodiscard]] std::shared_ptr<ClientSession> find(const std::string &id, const Peer &peer);
    void remove(const std::string &id);

private:
    struct Entry {
        Peer owner;
        size_t lastUse = 0;
    };

    std::mutex m_mutex;
    std::unordered_map<std::string, Entry> m_entries;
    size_t m_uses = 0;
};

} // namespace countersign
