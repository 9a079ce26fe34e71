#pragma once

#include "mcp/base/result.h"
#include "mcp/settings/settings.h"

namespace countersign {

// Errors name the line or the key, and quote no value that could be a secret.
[[nodiscard]] Result<Settings> settingsFromJson(std::string_view text);
// Leaves out what has its default value, but for a connection's mode and environment.
[[nodiscard]] std::string settingsToJson(const Settings &settings);

// For connections, clients and extensions.
[[nodiscard]] Result<> checkName(std::string_view name);

} // namespace countersign
