#pragma once

#include "extensions/host/activity.h"
#include "extensions/host/manifest.h"
#include "mcp/settings/settings.h"

class QFileInfo;

// The one place that tells the kinds of extension apart. From here on, each is an sdk::Extension.
namespace countersign {

namespace sdk {
class Extension;
}

[[nodiscard]] ExtensionManifest readManifest(const QFileInfo &file, std::string digest,
                                             const Settings &settings);

// Throws what is wrong with it.
[[nodiscard]] std::shared_ptr<sdk::Extension>
loadExtension(const ExtensionManifest &manifest, const Settings &settings,
              const std::shared_ptr<ExtensionActivity> &activity);

} // namespace countersign
