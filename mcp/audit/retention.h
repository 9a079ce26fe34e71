#pragma once

#include "mcp/audit/audit_store.h"

namespace countersign {

struct Retention {
    std::chrono::days age;
    long long bytesPerChain = 1LL << 30;
};

// Removes each chain's oldest entries, `maxEntries` at most. Returns whether more must go.
// A shorter age than before counts only after a day: whoever can edit the settings must not be able
// to wipe the log at once.
[[nodiscard]] Result<bool> prune(AuditStore &store, const Retention &retention, int maxEntries,
                                 AuditEntry::Clock::time_point now = AuditEntry::Clock::now());

} // namespace countersign
