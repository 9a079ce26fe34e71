#include "mcp/oauth/access_token.h"

#include "mcp/base/crypto.h"
#include "mcp/base/text.h"

#include <QByteArray>
#include <nlohmann/json.hpp>

#include <set>

namespace countersign {
namespace {

// The provider's clock and ours may differ by this much.
constexpr std::chrono::seconds clockLeeway{30};

// Of a claim that holds one text, or a list of them.
std::vector<std::string> textsOf(const Json &claim)
{
    std::vector<std::string> texts;
    if (claim.is_object())
        return texts;
    for (const Json &item : claim) {
        if (item.is_string())
            texts.push_back(item.get<std::string>());
    }
    return texts;
}

std::optional<Instant> instantOf(const Json &claim)
{
    constexpr double yearTenThousand = 253402300800;
    if (!claim.is_number() || claim < 0 || claim >= yearTenThousand)
        return std::nullopt;
    return Instant(std::chrono::seconds(claim.get<std::int64_t>()));
}

// It becomes part of a name that people read.
bool isFitForAName(std::string_view text)
{
    constexpr size_t maxBytes = 255;
    return text.size() <= maxBytes
           && std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == 0x7F; });
}

std::string_view applicationOf(const Json &claims)
{
    for (const char *key : {"client_id", "azp", "cid", "appid"}) {
        if (const std::string_view id = stringMember(claims, key); !id.empty())
            return id;
    }
    return {};
}

std::vector<std::string> scopesOf(const Json &claims)
{
    std::vector<std::string> scopes;
    for (const std::string &text :
         textsOf(member(claims, claims.contains("scope") ? "scope" : "scp"))) {
        for (const std::string_view word : split(text, ' ')) {
            if (!word.empty())
                scopes.emplace_back(word);
        }
    }
    return scopes;
}

const Json &claimAt(const Json &claims, std::string_view nameOrPointer)
{
    if (!nameOrPointer.starts_with('/'))
        return member(claims, nameOrPointer);
    const Json *claim = &claims;
    for (const std::string_view step : split(nameOrPointer.substr(1), '/'))
        claim = &member(*claim, replaced(replaced(step, "~1", "/"), "~0", "~"));
    return *claim;
}

// Among several allowed roles we would be guessing.
std::optional<std::string> roleOf(const Json &claims, const OAuthSettings &oauth)
{
    std::set<std::string> roles;
    for (std::string &role : textsOf(claimAt(claims, oauth.roleClaim))) {
        if (contains(oauth.allowedRoles, role))
            roles.insert(std::move(role));
    }
    return roles.size() == 1 ? std::optional(*roles.begin()) : std::nullopt;
}

} // namespace

bool AccessToken::looksLikeOne(std::string_view text)
{
    return std::ranges::count(text, '.') == 2;
}

Result<AccessToken> AccessToken::parse(std::string_view text)
{
    if (text.size() > maxAccessTokenBytes)
        return fail(Error::Code::Invalid, "The token is longer than 16 KiB.");
    const Error malformed{Error::Code::Invalid, "The token is not a signed JSON Web Token."};
    if (!looksLikeOne(text))
        return fail(malformed);
    const size_t first = text.find('.');
    const size_t last = text.rfind('.');
    const Json header = parseJson(fromBase64Url(text.substr(0, first))).value_or(Json());
    Json claims =
        parseJson(fromBase64Url(text.substr(first + 1, last - first - 1))).value_or(Json());
    const std::string_view signature = text.substr(last + 1);
    if (!header.is_object() || !claims.is_object() || fromBase64Url(signature).empty())
        return fail(malformed);
    if (header.contains("crit"))
        return fail(Error::Code::Invalid,
                    "The token needs an extension (crit) that is not supported.");
    return AccessToken{std::string(stringMember(header, "alg")),
                       std::string(stringMember(header, "kid")), std::string(text.substr(0, last)),
                       std::string(signature), std::make_shared<const Json>(std::move(claims))};
}

Result<Instant> AccessToken::checkClaims(const OAuthSettings &oauth) const
{
    using enum Error::Code;
    if (stringMember(*claims, "iss") != oauth.issuer)
        return fail(Refused, "The token's issuer is not {}.", oauth.issuer);
    if (!contains(textsOf(member(*claims, "aud")), oauth.expectedAudience()))
        return fail(Refused, "The token's audience is not {}.", oauth.expectedAudience());
    const std::string_view subject = stringMember(*claims, "sub");
    if (subject.empty() || !isFitForAName(subject) || !isFitForAName(applicationOf(*claims)))
        return fail(Refused, "The token has no usable subject (sub) or client ID.");
    if (claims->contains("cnf"))
        return fail(Refused,
                    "The token is bound to a key (cnf); only bearer tokens are supported.");

    const Instant now = currentInstant();
    const std::optional<Instant> expiry = instantOf(member(*claims, "exp"));
    if (!expiry)
        return fail(Refused, "The token has no expiry (exp).");
    if (now >= *expiry + clockLeeway)
        return fail(Refused, "The token has expired.");
    if (claims->contains("nbf")
        && instantOf(member(*claims, "nbf")).value_or(Instant::max()) > now + clockLeeway)
        return fail(Refused, "The token is not valid yet.");
    return *expiry + clockLeeway;
}

Caller AccessToken::caller(const OAuthSettings &oauth) const
{
    // Not the user's name or address, which they may be able to edit.
    const std::string_view subject = stringMember(*claims, "sub");
    const std::string_view application = applicationOf(*claims);
    // No client in the settings can have a colon in its name.
    return {.name = fmt::format("oauth:{}{}{}", subject, application.empty() ? "" : " via ",
                                application),
            .tokenSha256 = sha256Hex(fmt::format("{}\n{}\n{}", oauth.issuer, subject, application)),
            .scopes = scopesOf(*claims),
            .connections = std::vector<std::string>(),
            .user = oauth.impersonates ? roleOf(*claims, oauth) : std::nullopt,
            .isImpersonated = oauth.impersonates,
            .realm = oauth.realm()};
}

std::string fromBase64Url(std::string_view text)
{
    const auto decoded = QByteArray::fromBase64Encoding(
        QByteArrayView(text).toByteArray(),
        QByteArray::Base64UrlEncoding | QByteArray::AbortOnBase64DecodingErrors);
    return decoded ? decoded.decoded.toStdString() : std::string();
}

} // namespace countersign
