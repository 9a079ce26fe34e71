#pragma once

#include "mcp/access/answerer.h"
#include "mcp/protocol/exchange.h"

#include <chrono>
#include <memory>
#include <mutex>
#include <set>

namespace countersign {

inline constexpr size_t maxWatchedResources = 100;
inline constexpr size_t maxWatchedUriBytes = 2 << 10;

// The scope in which a client's request ids are unique, and what a legacy handshake settled.
// A modern request over HTTP has one to itself.
class ClientSession {
public:
    // Empty before the handshake.
    [[nodiscard]] std::string_view revision() const;
    void shakeHands(std::string_view knownRevision, const Json &clientCapabilities);
    [[nodiscard]] bool canAnswer(Question::Kind kind) const;

    // False past either limit.
    [[nodiscard]] bool watch(std::string_view uri);
    void unwatch(std::string_view uri);
    [[nodiscard]] std::set<std::string> watchedResources() const;

    [[nodiscard]] std::string logLevel() const;
    void setLogLevel(std::string level);

    // Where notifications go that belong to no request. Returns the stream that it replaces.
    std::shared_ptr<Exchange> setStream(std::shared_ptr<Exchange> stream);
    void notify(const std::string &message) const;

    // Over HTTP a cancel has a connection of its own, and can overtake its request.
    void noteEarlyCancel(std::string idJson);
    [[nodiscard]] bool takeEarlyCancel(const std::string &idJson);

private:
    mutable std::mutex m_mutex;
    std::string_view m_revision;
    std::vector<Question::Kind> m_answerable;
    std::set<std::string> m_watched;
    std::string m_logLevel = "info";
    std::shared_ptr<Exchange> m_stream;
    std::vector<std::pair<std::string, std::chrono::steady_clock::time_point>> m_earlyCancels;
};

} // namespace countersign
