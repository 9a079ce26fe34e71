#pragma once

#include "mcp/base/result.h"
#include "mcp/settings/settings.h"

class QString;

namespace countersign {

// A file that does not exist holds the defaults.
[[nodiscard]] Result<Settings> loadSettings(const QString &path);
// Atomic. Refuses settings that would not load again.
[[nodiscard]] Result<> saveSettings(const QString &path, const Settings &settings);

} // namespace countersign
