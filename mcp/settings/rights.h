#pragma once

#include "mcp/base/result.h"
#include "mcp/settings/settings.h"

#include <functional>
#include <map>

namespace countersign {

using CodeDigest = std::function<std::string(const std::string &module)>;

// Settings, with digests of what they only point to. Every client has its list of connections.
struct Rights {
    // By the lower-case name. A variable that is not set has no digest.
    using Digests = std::map<std::string, std::string>;

    Settings settings;
    Digests dsns; // Of those in variables.
    Digests tokens;
    Digests code;

    bool operator==(const Rights &) const = default;
};

// Reads the environment.
[[nodiscard]] Rights rightsOf(const Settings &settings, const CodeDigest &codeDigest);

// Empty if there is none.
[[nodiscard]] std::string digestOf(const Rights::Digests &digests, std::string_view name);
void copyDigest(const Rights::Digests &from, Rights::Digests &to, std::string_view name);

[[nodiscard]] std::string rightsToJson(const Rights &rights);
// A record that cannot be read confirms nothing.
[[nodiscard]] Rights rightsFromJson(std::string_view text);

} // namespace countersign
