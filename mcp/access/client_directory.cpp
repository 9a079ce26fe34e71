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

ClientDirectory::ClientDirectory(std::function<void()> onFirstSeen)
    : m_onFirstSeen(std::move(onFirstSeen))
{
}

void ClientDirectory::apply(const Settings &settings)
{
    const auto previous = m_clients.get();
    std::vector<Client> clients;
    for (const ClientSettings &client : settings.clients) {
        auto caller =
            std::make_shared<const Caller>(Caller{client.name, currentTokenSha256(client),
                                                  client.scopes, settings.connectionsOf(client)});
        if (caller->tokenSha256.empty())
            continue;
        const auto known = std::ranges::find_if(
            *previous, [&](const Client &old) { return old.caller->isSameAs(*caller); });
        clients.push_back({std::move(caller), known != previous->end()
                                                  ? known->wasSeen
                                                  : std::make_shared<std::atomic<bool>>()});
    }
    m_clients.set(std::move(clients));
}

std::shared_ptr<const Caller> ClientDirectory::authenticate(std::string_view token) const
{
    const std::string hash = sha256Hex(trimmed(token));
    const auto clients = m_clients.get();
    for (const Client &client : *clients) {
        if (!equalsInConstantTime(client.caller->tokenSha256, hash))
            continue;
        if (!client.wasSeen->exchange(true) && m_onFirstSeen)
            m_onFirstSeen();
        return client.caller;
    }
    return nullptr;
}

std::shared_ptr<const Caller>
ClientDirectory::refresh(const std::shared_ptr<const Caller> &caller) const
{
    if (caller->tokenSha256.empty())
        return caller;
    const auto clients = m_clients.get();
    const auto found = std::ranges::find_if(
        *clients, [&](const Client &client) { return client.caller->isSameAs(*caller); });
    return found == clients->end() ? nullptr : found->caller;
}

bool ClientDirectory::wasSeen(std::string_view name) const
{
    const auto clients = m_clients.get();
    return std::ranges::any_of(*clients, [name](const Client &client) {
        return client.caller->name == name && *client.wasSeen;
    });
}

} // namespace countersign
