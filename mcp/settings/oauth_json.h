#pragma once

#include "mcp/settings/settings.h"

// The `oauth` block of settings.json.
namespace countersign {

class ObjectReader;

[[nodiscard]] OAuthSettings readOAuth(ObjectReader &reader);
[[nodiscard]] std::string oauthJson(const OAuthSettings &oauth);

} // namespace countersign
