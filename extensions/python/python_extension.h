#pragma once

#include "extensions/host/loading.h"

namespace countersign {

void readPythonManifest(ExtensionManifest &manifest);

// Runs in a child process, which is started again if it crashes or hangs.
[[nodiscard]] std::shared_ptr<sdk::Extension>
makePythonExtension(const ExtensionManifest &manifest, std::shared_ptr<ExtensionActivity> activity);

} // namespace countersign
