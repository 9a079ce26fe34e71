#include "mcp/access/client_directory.h"

#include "mcp/base/crypto.h"
#include "mcp/base/text.h"

#include <QByteArray>

namespace countersign {

std::string newToken()
{
    return "cs_" + randomHex(24);
}

std::string currentTokenSha256(const ClientSettings &client)
{
    if (client.tokenEnv.empty())
        return client.tokenSha256;
    const QByteArray token = qgetenv(client.tokenEnv.c_str()).trimmed();
    return token.isEmpty() ? std::string() : sha256Hex(token.toStdString());
}

ClientDirectory::ClientDirectory(std::function<void()> onSeen) : m_onSeen(std::move(onSeen)) {}

void ClientDirectory::apply(const Settings &settings)
{
    const auto previous = m_known.get();
    Known next;
    for (const ClientSettings &client : settings.clients) {
        auto caller =
            std::make_shared<const Caller>(Caller{client.name, currentTokenSha256(client),
                                                  client.scopes, settings.connectionsOf(client)});
        if (caller->tokenSha256.empty())
            continue;
        const auto same = std::ranges::find_if(
            previous->clients, [&](const Client &old) { return old.caller->isSameAs(*caller); });
        next.clients.push_back({std::move(caller), client.expiry,
                                same != previous->clients.end()
                                    ? same->lastSeen
                                    : std::make_shared<std::atomic<Instant>>()});
    }
    m_known.set(std::move(next));
}

std::shared_ptr<const Caller> ClientDirectory::authenticate(std::string_view token) const
{
    const std::string hash = sha256Hex(trimmed(token));
    const auto known = m_known.get();
    const Instant now = currentInstant();
    for (const Client &client : known->clients) {
        if (equalsInConstantTime(client.caller->tokenSha256, hash)
            && now < client.expiry.value_or(Instant::max())) {
            noteCall(client, now);
            return client.caller;
        }
    }
    return nullptr;
}

void ClientDirectory::noteCall(const Client &client, Instant now) const
{
    using std::chrono::floor;
    using std::chrono::minutes;
    // Nearly every call only reads, so cores do not fight over the value.
    if (client.lastSeen->load(std::memory_order_relaxed) == now)
        return;
    if (floor<minutes>(client.lastSeen->exchange(now)) != floor<minutes>(now) && m_onSeen)
        m_onSeen();
}

std::shared_ptr<const Caller>
ClientDirectory::refresh(const std::shared_ptr<const Caller> &caller) const
{
    if (caller->tokenSha256.empty())
        return caller;
    const auto known = m_known.get();
    const auto found = std::ranges::find_if(
        known->clients, [&](const Client &client) { return client.caller->isSameAs(*caller); });
    const bool isValid =
        found != known->clients.end() && (!found->expiry || currentInstant() < *found->expiry);
    return isValid ? found->caller : nullptr;
}

std::optional<Instant> ClientDirectory::lastSeen(std::string_view name) const
{
    const auto known = m_known.get();
    for (const Client &client : known->clients) {
        if (const Instant seen = *client.lastSeen; client.caller->name == name && seen != Instant())
            return seen;
    }
    return std::nullopt;
}

} // namespace countersign
