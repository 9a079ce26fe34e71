#pragma once

#include "extensions/yaml/toolbox_file.h"

#include <countersign/server.h>

namespace countersign {

// Why we cannot offer it, with its line; empty if we can.
[[nodiscard]] std::string whyUnsupported(const ToolboxEntry &tool);

// Throws what is wrong with the entry.
[[nodiscard]] sdk::Tool makeYamlTool(const ToolboxEntry &entry);

} // namespace countersign
