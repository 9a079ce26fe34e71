#include "mcp/settings/rights_review.h"

#include "mcp/base/crypto.h"
#include "mcp/base/json.h"
#include "mcp/base/text.h"

#include <utility>

namespace countersign {
namespace {

using Names = std::vector<std::string>;

// Enough to tell one change from another that takes its place while the person reads.
std::string mark(std::string_view digest)
{
    return digest.empty() ? "none" : std::string(digest.substr(0, 12));
}

std::string listed(std::string_view noun, const Names &names)
{
    if (names.empty())
        return fmt::format("no {}", noun);
    return fmt::format("the {}{} \"{}\"", noun, names.size() > 1 ? "s" : "",
                       joined(names, "\", \""));
}

std::string sourceOf(const ConnectionSettings &connection)
{
    if (connection.isInKeychain())
        return "the DSN that the keychain holds under that name";
    if (connection.dsnEnv.empty())
        return jsonString(connection.dsn);
    return "the DSN in the variable " + connection.dsnEnv;
}

std::string tokenOf(const ClientSettings &client)
{
    return client.tokenEnv.empty() ? "the token whose hash starts with " + mark(client.tokenSha256)
                                   : "the token in the variable " + client.tokenEnv;
}

std::string bindingOf(const ExtensionSettings &extension)
{
    return extension.connection.empty() ? "any connection"
                                        : "the connection " + jsonString(extension.connection);
}

// Its values may be secrets.
std::string configOf(const ExtensionSettings &extension)
{
    return extension.config == "{}" ? "no configuration"
                                    : "configuration " + mark(sha256Hex(extension.config));
}

std::string termsOf(const OAuthSettings &oauth)
{
    const std::string account =
        oauth.impersonates
            ? fmt::format("the role in the claim {} (it allows {})", jsonString(oauth.roleClaim),
                          listed("role", oauth.allowedRoles))
            : "each connection's own account";
    return fmt::format("whoever has a token from {} for {} may use {} at {}, as {}", oauth.issuer,
                       jsonString(oauth.expectedAudience()),
                       listed("connection", oauth.connections), oauth.resource, account);
}

// Takes out of `names` those that are not in `confirmed`, and returns them.
template <typename Equals = std::equal_to<>>
Names takeOutNew(Names &names, const Names &confirmed, Equals equals = {})
{
    Names taken;
    for (std::string &name : std::exchange(names, {})) {
        const bool isKnown = std::ranges::any_of(confirmed, std::bind_front(equals, name));
        (isKnown ? names : taken).push_back(std::move(name));
    }
    return taken;
}

class Reviewer {
public:
    Reviewer(const Rights &wanted, const Rights &confirmed)
        : m_wanted(wanted), m_confirmed(confirmed)
    {
    }

    Review run()
    {
        Settings &allowed = m_review.allowed = m_wanted.settings;
        allowed.connections.clear();
        allowed.clients.clear();
        allowed.extensions.clear();
        allowed.oauth.reset();
        m_review.confirmed.settings = allowed;
        for (const ConnectionSettings &connection : m_wanted.settings.connections)
            check(connection);
        for (const ClientSettings &client : m_wanted.settings.clients)
            check(client);
        for (const ExtensionSettings &extension : m_wanted.settings.extensions)
            check(extension);
        if (m_wanted.settings.oauth)
            check(*m_wanted.settings.oauth);
        return std::move(m_review);
    }

private:
    template <typename... Args>
    void say(fmt::format_string<Args...> format, Args &&...args)
    {
        m_review.raised.push_back(fmt::format(format, std::forward<Args>(args)...));
    }

    void sayGained(std::string_view who, std::string_view noun, const Names &gained)
    {
        if (!gained.empty())
            say("{} gains {}.", who, listed(noun, gained));
    }

    // A variable that is not set opens nothing, so it is no change.
    [[nodiscard]] bool differs(Rights::Digests Rights::*digests, std::string_view name) const
    {
        return (m_wanted.*digests).contains(lowered(name))
               && digestOf(m_wanted.*digests, name) != digestOf(m_confirmed.*digests, name);
    }

    void check(ConnectionSettings connection)
    {
        const std::string who = fmt::format("Connection \"{}\"", connection.name);
        const ConnectionSettings *old = m_confirmed.settings.connection(connection.name);
        if (!old) {
            say("{} is added: {}, {}, opening {}.", who, toString(connection.mode),
                toString(connection.environment), sourceOf(connection));
            return;
        }
        const bool isMoved = connection.dsn != old->dsn || connection.dsnEnv != old->dsnEnv;
        const bool hasOtherValue = differs(&Rights::dsns, connection.name);
        if (isMoved)
            say("{} opens {} instead of {}.", who, sourceOf(connection), sourceOf(*old));
        else if (hasOtherValue)
            say("{} finds another DSN in the variable {}.", who, connection.dsnEnv);
        if (connection.mode > old->mode)
            say("{} goes from {} to {}.", who, toString(old->mode), toString(connection.mode));
        if (connection.environment > old->environment) {
            say("{} counts as {} instead of {}.", who, toString(connection.environment),
                toString(old->environment));
        }

        connection.dsn = old->dsn;
        connection.dsnEnv = old->dsnEnv;
        connection.mode = std::min(connection.mode, old->mode);
        connection.environment = std::min(connection.environment, old->environment);
        copyDigest(m_confirmed.dsns, m_review.confirmed.dsns, connection.name);
        m_review.confirmed.settings.connections.push_back(connection);
        if (!isMoved && !hasOtherValue)
            m_review.allowed.connections.push_back(std::move(connection));
    }

    void check(ClientSettings client)
    {
        const std::string who = fmt::format("Client \"{}\"", client.name);
        const ClientSettings *old = m_confirmed.settings.client(client.name);
        if (!old) {
            say("{} is added, with {}, {} and {}.", who, tokenOf(client),
                listed("scope", client.scopes), listed("connection", *client.connections));
            return;
        }
        const bool hasOtherToken = differs(&Rights::tokens, client.name);
        if (hasOtherToken)
            say("{} has a new token: {}.", who, tokenOf(client));
        sayGained(who, "scope", takeOutNew(client.scopes, old->scopes));
        sayGained(who, "connection",
                  takeOutNew(*client.connections, *old->connections, equalsIgnoringCase));
        if (old->expiry && client.expiry.value_or(Instant::max()) > *old->expiry) {
            say("{} expires {} instead of at {}.", who,
                client.expiry ? "at " + toString(*client.expiry) : "never", toString(*old->expiry));
            client.expiry = old->expiry;
        }

        m_review.confirmed.settings.clients.push_back(client);
        // Replacing a token revokes it, so the record forgets the old one.
        if (hasOtherToken)
            return;
        copyDigest(m_confirmed.tokens, m_review.confirmed.tokens, client.name);
        m_review.allowed.clients.push_back(std::move(client));
    }

    void check(ExtensionSettings extension)
    {
        const std::string who = fmt::format("Extension \"{}\"", extension.module);
        const std::string code = mark(digestOf(m_wanted.code, extension.module));
        const ExtensionSettings *old = m_confirmed.settings.extension(extension.module);
        if (!old) {
            say("{} is enabled for {}, with {}, {} and code {}.", who, bindingOf(extension),
                listed("scope", extension.scopes), configOf(extension), code);
            return;
        }
        const size_t saidBefore = m_review.raised.size();
        if (differs(&Rights::code, extension.module))
            say("{} has changed code (now {}).", who, code);
        if (extension.config != old->config)
            say("{} has a changed configuration (now {}).", who, configOf(extension));
        if (!equalsIgnoringCase(extension.connection, old->connection))
            say("{} works on {} instead of {}.", who, bindingOf(extension), bindingOf(*old));
        const bool isUnchanged = m_review.raised.size() == saidBefore;
        sayGained(who, "scope", takeOutNew(extension.scopes, old->scopes));

        if (isUnchanged)
            m_review.allowed.extensions.push_back(extension);
        extension.config = old->config;
        extension.connection = old->connection;
        copyDigest(m_confirmed.code, m_review.confirmed.code, extension.module);
        m_review.confirmed.settings.extensions.push_back(std::move(extension));
    }

    void check(OAuthSettings oauth)
    {
        const std::optional<OAuthSettings> &old = m_confirmed.settings.oauth;
        // Turning impersonation on counts too: a role may hold more than the account does.
        if (!old || old->realm() != oauth.realm()) {
            say("OAuth is {}: {}.", old ? "changed" : "turned on", termsOf(oauth));
            m_review.confirmed.settings.oauth = old;
            return;
        }
        sayGained("OAuth", "connection",
                  takeOutNew(oauth.connections, old->connections, equalsIgnoringCase));
        sayGained("OAuth", "role", takeOutNew(oauth.allowedRoles, old->allowedRoles));
        m_review.allowed.oauth = m_review.confirmed.settings.oauth = std::move(oauth);
    }

    const Rights &m_wanted;
    const Rights &m_confirmed;
    Review m_review;
};

} // namespace

Review review(const Rights &wanted, const Rights &confirmed)
{
    return Reviewer(wanted, confirmed).run();
}

} // namespace countersign
