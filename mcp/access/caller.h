#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace countersign {

// Who is calling, and what they may do. Immutable: changed rights make a new one.
struct Caller {
    std::string name;
    std::string tokenSha256; // Empty for a caller that needs no token.
    std::vector<std::string> scopes;
    std::optional<std::vector<std::string>> connections; // Nothing: every one.
    std::optional<std::string> user;                     // Known only under impersonation.

    [[nodiscard]] bool hasScope(std::string_view scope) const;
    [[nodiscard]] bool mayUse(std::string_view connection) const;
    [[nodiscard]] bool isSameAs(const Caller &other) const;
};

} // namespace countersign
