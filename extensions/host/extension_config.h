#pragma once

#include "extensions/host/manifest.h"
#include "mcp/settings/settings.h"

namespace countersign {

class Service;

// The extension's own block, with its schema's defaults filled in; or why it does not fit that
// schema.
[[nodiscard]] Result<Json> ownConfig(const ExtensionManifest &manifest,
                                     const std::string &configJson);

// Adds "dbms", "max_rows" and "transport". Unless it has one connection, "dbms" is null and
// "max_rows" the smallest.
void addServerFacts(Json &config, Service &service, const Settings &settings,
                    const ExtensionSettings &extension, std::string_view transport);

} // namespace countersign
