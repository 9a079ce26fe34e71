#pragma once

#include "mcp/access/caller.h"
#include "mcp/base/json.h"
#include "mcp/settings/settings.h"

#include <memory>

namespace countersign {

inline constexpr size_t maxAccessTokenBytes = 16 << 10;

// A JSON Web Token, taken apart. Nothing in it is to be believed until its signature is checked.
struct AccessToken {
    std::string algorithm;
    std::string keyId; // Empty if it names none.
    std::string signedPart;
    std::string signature; // In base64url.
    std::shared_ptr<const Json> claims;

    [[nodiscard]] static bool looksLikeOne(std::string_view text);
    [[nodiscard]] static Result<AccessToken> parse(std::string_view text);

    // Checks issuer, audience, subject and times. Returns the moment from which it is refused.
    [[nodiscard]] Result<Instant> checkClaims(const OAuthSettings &oauth) const;
    // With no connections yet.
    [[nodiscard]] Caller caller(const OAuthSettings &oauth) const;
};

// Empty if `text` is not base64url.
[[nodiscard]] std::string fromBase64Url(std::string_view text);

} // namespace countersign
