#include "mcp/oauth/resource_server.h"

#include "mcp/base/crypto.h"
#include "mcp/base/text.h"
#include "mcp/oauth/access_token.h"
#include "mcp/settings/secure_url.h"

namespace countersign {
namespace {

constexpr std::string_view metadataPrefix = "/.well-known/oauth-protected-resource";
constexpr size_t maxRememberedTokens = 4096;

// The write tools are listed only to those who may write, so a client would never ask for more
// later.
std::vector<std::string> firstScopesFor(const Settings &settings)
{
    std::vector<std::string> scopes{std::string(scope::read)};
    if (std::ranges::any_of(settings.oauth->connections, [&settings](const std::string &name) {
            const ConnectionSettings *connection = settings.connection(name);
            return connection && connection->mode != QueryMode::ReadOnly;
        }))
        scopes.emplace_back(scope::write);
    return scopes;
}

std::string metadataPathOf(std::string_view resource)
{
    const std::string_view path = resource.substr(originOf(resource).size());
    return fmt::format("{}{}", metadataPrefix, path == "/" ? "" : path);
}

} // namespace

ResourceServer::ResourceServer(const Settings &settings, std::shared_ptr<KeyCache> keys)
    : m_oauth(*settings.oauth),
      m_realm(m_oauth.realm()),
      m_connections(settings.connectionsAmong(m_oauth.connections)),
      m_firstScopes(firstScopesFor(settings)),
      m_keys(std::move(keys))
{
}

Result<std::shared_ptr<const Caller>> ResourceServer::verify(std::string_view token) const
{
    const std::string hash = sha256Hex(token);
    if (const std::optional<Verified> known = recall(hash)) {
        const Result<KeyCache::Keys> keys = m_keys->current();
        RETURN_IF_FAILED(keys);
        if (*keys == known->keys)
            return known->caller;
    }
    const Result<Verified> verified = verifyAfresh(token);
    RETURN_IF_FAILED(verified);
    remember(hash, *verified);
    return verified->caller;
}

Result<ResourceServer::Verified> ResourceServer::verifyAfresh(std::string_view text) const
{
    const Result<AccessToken> token = AccessToken::parse(text);
    RETURN_IF_FAILED(token);
    RETURN_IF_FAILED(SigningKeys::checkAlgorithm(token->algorithm));
    // Before the signature, so that a token that is of no use anyway costs the provider nothing.
    const Result<Instant> refusedFrom = token->checkClaims(m_oauth);
    RETURN_IF_FAILED(refusedFrom);

    for (const auto source : {&KeyCache::current, &KeyCache::renewed}) {
        const Result<KeyCache::Keys> keys = std::invoke(source, *m_keys);
        RETURN_IF_FAILED(keys);
        if (!(*keys)->haveSigned(*token))
            continue;
        Caller caller = token->caller(m_oauth);
        caller.connections = m_connections;
        return Verified{std::make_shared<const Caller>(std::move(caller)), *refusedFrom, *keys};
    }
    return fail(Error::Code::Refused, "The token is not signed by a key of {}.", m_oauth.issuer);
}

std::optional<ResourceServer::Verified> ResourceServer::recall(const std::string &tokenSha256) const
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_verified.find(tokenSha256);
    if (found == m_verified.end() || found->second.refusedFrom <= currentInstant())
        return std::nullopt;
    return found->second;
}

void ResourceServer::remember(const std::string &tokenSha256, const Verified &verified) const
{
    const std::scoped_lock lock(m_mutex);
    // Most are expired by now, and the others cost one more check each.
    if (m_verified.size() >= maxRememberedTokens)
        m_verified.clear();
    m_verified.insert_or_assign(tokenSha256, verified);
}

std::shared_ptr<const Caller>
ResourceServer::refresh(const std::shared_ptr<const Caller> &caller) const
{
    if (caller->realm != m_realm
        || (caller->user && !contains(m_oauth.allowedRoles, *caller->user)))
        return nullptr;
    if (caller->connections == m_connections)
        return caller;
    Caller changed = *caller;
    changed.connections = m_connections;
    return std::make_shared<const Caller>(std::move(changed));
}

std::optional<std::string> ResourceServer::metadataAt(std::string_view path) const
{
    if (path != metadataPrefix && path != metadataPathOf(m_oauth.resource))
        return std::nullopt;
    return JsonObjectText()
        .string("resource", m_oauth.resource)
        .string("resource_name", "Countersign")
        .raw("authorization_servers", jsonArray(std::array{m_oauth.issuer}, jsonString))
        .raw("scopes_supported", jsonArray(m_firstScopes, jsonString))
        .raw("bearer_methods_supported", R"(["header"])")
        .finish();
}

std::string ResourceServer::challenge(std::string_view error,
                                      std::span<const std::string> scopes) const
{
    return fmt::format(R"(Bearer {}resource_metadata="{}{}", scope="{}")",
                       error.empty() ? "" : fmt::format(R"(error="{}", )", error),
                       originOf(m_oauth.resource), metadataPathOf(m_oauth.resource),
                       joined(scopes.empty() ? std::span(m_firstScopes) : scopes, " "));
}

} // namespace countersign
