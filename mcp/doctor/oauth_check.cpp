#include "mcp/doctor/checks.h"
#include "mcp/oauth/discovery.h"

namespace countersign {

Finding checkOAuthProvider(const OAuthSettings &oauth)
{
    const Result<SigningKeys> keys = fetchSigningKeys(oauth.issuer);
    if (!keys) {
        return {
            Finding::Level::Failure, "OAuth", keys.error().message,
            "Check oauth.issuer in settings.json, and that this computer reaches the provider."};
    }
    if (keys->size() == 0) {
        return {Finding::Level::Failure, "OAuth", oauth.issuer + " has no key that can be used.",
                "Have it sign with RSA of 2048 bits or more, or with P-256, P-384 or P-521."};
    }
    return {Finding::Level::Sound, "OAuth",
            fmt::format("{} answers (signing keys: {}).", oauth.issuer, keys->size())};
}

} // namespace countersign
