#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace countersign {

// Who is calling, and what they may do. Immutable: changed rights make a new one.
struct Caller {
    std::string name;
    // Empty for a caller that needs no token. Under OAuth it is of whom the token was issued to, so
    // that a refreshed token is the same caller.
    std::string tokenSha256;
    std::vector<std::string> scopes;
    std::optional<std::vector<std::string>> connections; // Nothing: every one.
    std::optional<std::string> user;                     // The database role, under impersonation.
    // Its statements must run as `user`. With no `user` it is unresolved, and may run none.
    bool isImpersonated = false;
    std::string realm; // OAuthSettings::realm() when it signed in; empty unless through OAuth.

    [[nodiscard]] bool hasScope(std::string_view scope) const;
    [[nodiscard]] bool mayUse(std::string_view connection) const;
    [[nodiscard]] bool isSameAs(const Caller &other) const;
};

} // namespace countersign
