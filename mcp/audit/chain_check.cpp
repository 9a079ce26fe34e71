#include "mcp/audit/chain_check.h"

#include "mcp/base/crypto.h"
#include "mcp/base/text.h"

namespace countersign {
namespace {

constexpr std::string_view prunedOutcome = "pruned";
constexpr std::string_view prunedOpening = "Removed up to entry ";

tl::unexpected<Error> altered(std::string_view how)
{
    return fail(Error::Code::Invalid, "The audit log was altered: {}.", how);
}

} // namespace

AuditEntry removalNotice(long long lastId, std::string_view lastHash, long long count)
{
    return {.tool = "retention",
            .statements = "[]",
            .outcome = std::string(prunedOutcome),
            .detail = fmt::format("{}{}, whose hash was {}", prunedOpening, lastId, lastHash),
            .rows = count};
}

bool ChainCheck::take(const StoredEntry &stored)
{
    Strand &strand = m_strands[int(stored.chain)];
    if (!strand.first)
        strand.first = stored;
    else if (sha256Hex(strand.lastHash + stored.json()) != stored.hash)
        m_isBroken = true;
    if (m_isBroken)
        return false;
    strand.lastHash = stored.hash;

    std::string_view detail = stored.entry.detail;
    if (stored.entry.outcome == prunedOutcome && detail.starts_with(prunedOpening)) {
        detail.remove_prefix(prunedOpening.size());
        strand.hashBeforeFirst = detail.substr(detail.rfind(' ') + 1);
        m_lastRemovedId =
            std::max(m_lastRemovedId, toInteger(detail.substr(0, detail.find(','))).value_or(0));
    }
    if (stored.id != m_lastId + 1)
        m_lastMissingId = stored.id - 1;
    m_lastId = stored.id;
    ++m_count;
    return true;
}

Result<long long> ChainCheck::finish() const
{
    if (m_isBroken)
        return altered(fmt::format("the chain breaks after {} sound entries", m_count));
    for (const Strand &strand : m_strands) {
        const std::optional<StoredEntry> &first = strand.first;
        if (first && sha256Hex(strand.hashBeforeFirst + first->json()) != first->hash)
            return altered(fmt::format("the chain breaks at entry {}, its first", first->id));
    }
    // This is what shows that one chain's end was cut off while the other went on.
    if (m_lastMissingId > m_lastRemovedId)
        return altered(fmt::format("entry {} is missing", m_lastMissingId));
    return m_count;
}

} // namespace countersign
