#pragma once

#include "mcp/audit/audit_entry.h"
#include "mcp/settings/settings.h"

namespace countersign {

// What is kept of the settings to see later how they changed. Digests stand for whatever could be
// a secret.
[[nodiscard]] std::string outlineOf(const Settings &settings);

// An entry for each connection, client and extension that differs, and one for the rest.
[[nodiscard]] std::vector<AuditEntry> changesBetween(std::string_view outlineBefore,
                                                     std::string_view outlineAfter,
                                                     const std::vector<std::string> &newDsns);

} // namespace countersign
