#pragma once

#include "extensions/yaml/toolbox_file.h"

#include <countersign/server.h>

namespace countersign {

// Throws what is wrong with the entry.
[[nodiscard]] sdk::Prompt makeYamlPrompt(const ToolboxEntry &entry);

} // namespace countersign
