#include "mcp/access/client_directory.h"

#include "mcp/base/crypto.h"
#include "mcp/base/text.h"
#include "mcp/oauth/access_token.h"
#include "mcp/oauth/resource_server.h"

#include <QByteArray>

namespace countersign {
namespace {

std::shared_ptr<const ResourceServer> resourceServerFor(const Settings &settings,
                                                        const ResourceServer *previous)
{
    if (!settings.oauth)
        return nullptr;
    const std::string &issuer = settings.oauth->issuer;
    return std::make_shared<const ResourceServer>(
        settings, previous && previous->keys()->issuer() == issuer
                      ? previous->keys()
                      : std::make_shared<KeyCache>(issuer, KeyCache::Times()));
}

} // namespace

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
    Known next{.oauth = resourceServerFor(settings, previous->oauth.get())};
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

Admission ClientDirectory::admit(std::string_view token) const
{
    token = trimmed(token);
    if (auto caller = token.empty() ? nullptr : authenticate(token))
        return caller;
    const std::shared_ptr<const ResourceServer> oauth = m_known.get()->oauth;
    const auto invalid = [&oauth](std::string_view why) {
        return tl::unexpected(Rejection{401, std::string(why),
                                        oauth ? oauth->challenge("invalid_token")
                                              : R"(Bearer error="invalid_token")"});
    };
    if (token.empty()) {
        return tl::unexpected(
            Rejection{401, "Send a Countersign token in the header Authorization: Bearer TOKEN.",
                      oauth ? oauth->challenge({}) : "Bearer"});
    }
    if (!oauth)
        return invalid(unknownTokenMessage);
    if (!AccessToken::looksLikeOne(token))
        return invalid(fmt::format("{} An OAuth token must be a signed JWT.", unknownTokenMessage));

    const auto caller = oauth->verify(token);
    if (!caller && caller.error().code == Error::Code::Unavailable)
        return tl::unexpected(Rejection{503, caller.error().message});
    if (!caller)
        return invalid(caller.error().message);
    return *caller;
}

std::optional<Rejection> ClientDirectory::demandScope(const Caller &caller,
                                                      std::string_view scope) const
{
    if (caller.realm.empty() || caller.hasScope(scope))
        return std::nullopt;
    // Also those that it has, or the new token would lack them.
    std::vector<std::string> scopes;
    for (const std::string_view ours : {scope::read, scope::write, scope::admin}) {
        if (caller.hasScope(ours))
            scopes.emplace_back(ours);
    }
    scopes.emplace_back(scope);
    const auto oauth = m_known.get()->oauth;
    return Rejection{403, fmt::format("This needs the scope {}, which the token lacks.", scope),
                     oauth ? oauth->challenge("insufficient_scope", scopes) : ""};
}

std::optional<std::string> ClientDirectory::resourceMetadataAt(std::string_view path) const
{
    const auto known = m_known.get();
    return known->oauth ? known->oauth->metadataAt(path) : std::nullopt;
}

std::shared_ptr<const Caller>
ClientDirectory::refresh(const std::shared_ptr<const Caller> &caller) const
{
    if (caller->tokenSha256.empty())
        return caller;
    const auto known = m_known.get();
    if (!caller->realm.empty())
        return known->oauth ? known->oauth->refresh(caller) : nullptr;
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
