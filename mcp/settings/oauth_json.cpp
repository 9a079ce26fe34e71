#include "mcp/settings/oauth_json.h"

#include "mcp/base/text.h"
#include "mcp/settings/object_reader.h"
#include "mcp/settings/secure_url.h"

#include <QRegularExpression>

namespace countersign {
namespace {

void readUrl(ObjectReader &reader, const char *key, std::string &target)
{
    reader.require(key);
    reader.text(key, target);
    if (!isSecureUrl(target) || target.find('?') != std::string::npos)
        reader.reject(key, "must be an https:// URL with no user, query or fragment; http:// is "
                           "only for 127.0.0.1, localhost and [::1]");
}

void readImpersonation(ObjectReader &reader, OAuthSettings &oauth)
{
    reader.boolean("impersonation", oauth.impersonates);
    reader.text("role_claim", oauth.roleClaim);
    reader.textList("allowed_roles", oauth.allowedRoles);
    for (const char *key : {"role_claim", "allowed_roles"}) {
        if (oauth.impersonates && !reader.has(key))
            reader.reject(key, "is missing. Statements run as each user's database role, so name "
                               "the claim that holds it and the roles allowed, or set "
                               "impersonation to false");
    }
    static const QRegularExpression badEscape("~(?![01])");
    if (oauth.roleClaim.starts_with('/')
        && QString::fromStdString(oauth.roleClaim).contains(badEscape))
        reader.reject("role_claim", "is not a JSON pointer: write ~ as ~0");
    for (const std::string &role : oauth.allowedRoles) {
        if (role.empty() || equalsIgnoringCase(role, "none"))
            reader.reject("allowed_roles", R"(cannot hold "" or "none", which mean no role)");
    }
}

} // namespace

OAuthSettings readOAuth(ObjectReader &reader)
{
    OAuthSettings oauth;
    readUrl(reader, "issuer", oauth.issuer);
    readUrl(reader, "resource", oauth.resource);
    reader.text("audience", oauth.audience);
    reader.require("connections");
    reader.textList("connections", oauth.connections);
    readImpersonation(reader, oauth);
    return oauth;
}

std::string oauthJson(const OAuthSettings &oauth)
{
    JsonObjectText object;
    object.string("issuer", oauth.issuer)
        .string("resource", oauth.resource)
        .stringIfAny("audience", oauth.audience)
        .raw("connections", jsonArray(oauth.connections, jsonString))
        .boolean("impersonation", oauth.impersonates)
        .stringIfAny("role_claim", oauth.roleClaim);
    if (oauth.impersonates || !oauth.allowedRoles.empty())
        object.raw("allowed_roles", jsonArray(oauth.allowedRoles, jsonString));
    return object.finish();
}

} // namespace countersign
