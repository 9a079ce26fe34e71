#pragma once

#include "mcp/audit/audit_store.h"

namespace countersign {

struct AuditFilter {
    enum class Show { Everything, Reads, Writes, Changes, Problems };

    // Those that are empty do not narrow it.
    std::string text; // Part of any field, whatever the case of its ASCII letters.
    std::string client;
    std::string connection;
    Show show = Show::Everything;
    std::optional<AuditEntry::Clock::time_point> since;

    bool operator==(const AuditFilter &) const = default;
};

// Enough of a statement or a detail for a line in a list.
inline constexpr int listedBytes = 400;

// A chain's matching entries below `beforeId`, newest first, cut at listedBytes. It leaves out the
// check that precedes each write.
[[nodiscard]] Result<> searchBackwards(const AuditStore &store, Chain chain,
                                       const AuditFilter &filter, long long beforeId,
                                       const std::stop_token &stop,
                                       const AuditStore::EntryVisitor &visit);
// Every matching entry, oldest first and whole, and with each the other entries of its write.
[[nodiscard]] Result<> readMatching(const AuditStore &store, const AuditFilter &filter,
                                    const AuditStore::EntryVisitor &visit);

// Makes sieves for about `maxEntries` entries of each chain that have none. Returns whether more
// wait. A search finds the same without them, only slower.
[[nodiscard]] Result<bool> indexForSearch(AuditStore &store, int maxEntries);

} // namespace countersign
