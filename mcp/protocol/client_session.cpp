#include "mcp/protocol/client_session.h"

#include "mcp/base/text.h"
#include "mcp/protocol/message.h"

#include <utility>

namespace countersign {

std::string_view ClientSession::revision() const
{
    const std::scoped_lock lock(m_mutex);
    return m_revision;
}

void ClientSession::shakeHands(std::string_view knownRevision, const Json &clientCapabilities)
{
    using enum Question::Kind;
    const std::scoped_lock lock(m_mutex);
    m_revision = knownRevision;
    m_answerable = {Form, Sampling, Roots};
    std::erase_if(m_answerable, [&](auto kind) { return !declares(clientCapabilities, kind); });
}

bool ClientSession::canAnswer(Question::Kind kind) const
{
    const std::scoped_lock lock(m_mutex);
    return contains(m_answerable, kind);
}

bool ClientSession::watch(std::string_view uri)
{
    const std::scoped_lock lock(m_mutex);
    if (m_watched.size() < maxWatchedResources && uri.size() <= maxWatchedUriBytes)
        m_watched.emplace(uri);
    return contains(m_watched, uri);
}

void ClientSession::unwatch(std::string_view uri)
{
    const std::scoped_lock lock(m_mutex);
    m_watched.erase(std::string(uri));
}

std::set<std::string> ClientSession::watchedResources() const
{
    const std::scoped_lock lock(m_mutex);
    return m_watched;
}

std::string ClientSession::logLevel() const
{
    const std::scoped_lock lock(m_mutex);
    return m_logLevel;
}

void ClientSession::setLogLevel(std::string level)
{
    const std::scoped_lock lock(m_mutex);
    m_logLevel = std::move(level);
}

std::shared_ptr<Exchange> ClientSession::setStream(std::shared_ptr<Exchange> stream)
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_stream, std::move(stream));
}

void ClientSession::notify(const std::string &message) const
{
    std::unique_lock lock(m_mutex);
    const std::shared_ptr<Exchange> stream = m_stream;
    lock.unlock();
    if (stream)
        stream->notify(message);
}

void ClientSession::noteEarlyCancel(std::string idJson)
{
    constexpr size_t kept = 256;
    const std::scoped_lock lock(m_mutex);
    if (m_earlyCancels.size() == kept)
        m_earlyCancels.erase(m_earlyCancels.begin());
    m_earlyCancels.emplace_back(std::move(idJson),
                                std::chrono::steady_clock::now() + std::chrono::seconds(5));
}

bool ClientSession::takeEarlyCancel(const std::string &idJson)
{
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_earlyCancels, [](const auto &cancel) {
        return cancel.second < std::chrono::steady_clock::now();
    });
    return std::erase_if(m_earlyCancels,
                         [&idJson](const auto &cancel) { return cancel.first == idJson; })
           > 0;
}

} // namespace countersign
