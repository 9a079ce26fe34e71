#pragma once

#include "mcp/audit/audit_store.h"

namespace countersign {

// Stands in a chain for the entries removed from its start, and keeps the last one's hash.
[[nodiscard]] AuditEntry removalNotice(long long lastId, std::string_view lastHash,
                                       long long count);

// Checks a whole log, given entry by entry in the order of the ids.
class ChainCheck {
public:
    // Returns false at the first entry that breaks its chain.
    bool take(const StoredEntry &stored);
    // The number of entries.
    [[nodiscard]] Result<long long> finish() const;

private:
    struct Strand {
        std::optional<StoredEntry> first; // Checked last, since a later notice has its start.
        std::string hashBeforeFirst;
        std::string lastHash;
    };

    Strand m_strands[std::size(bothChains)];
    long long m_count = 0;
    long long m_lastId = 0;
    long long m_lastMissingId = 0;
    long long m_lastRemovedId = 0;
    bool m_isBroken = false;
};

} // namespace countersign
