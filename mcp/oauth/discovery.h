#pragma once

#include "mcp/oauth/signing_keys.h"

#include <chrono>
#include <stop_token>

namespace countersign {

inline constexpr std::chrono::seconds providerPatience{5};

// Reads the issuer's metadata, then the keys that it points to. Blocks for at most `patience`.
[[nodiscard]] Result<SigningKeys>
fetchSigningKeys(const std::string &issuer, std::chrono::milliseconds patience = providerPatience,
                 const std::stop_token &stop = {});

} // namespace countersign
