#pragma once

#include "extensions/host/loading.h"

// `settings` tell which variables hold our secrets: the file's tools may not name those.
namespace countersign {

void readYamlManifest(ExtensionManifest &manifest, const Settings &settings);
[[nodiscard]] std::shared_ptr<sdk::Extension> makeYamlExtension(const ExtensionManifest &manifest,
                                                                const Settings &settings);

} // namespace countersign
