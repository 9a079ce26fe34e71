#include "mcp/preview/expectation.h"

#include "mcp/preview/wording.h"

namespace countersign {
namespace {

Expectation::Fingerprint fingerprintOf(const Forecast &forecast)
{
    return {forecast.rows.digest, forecast.rows.counts, forecast.warnings};
}

} // namespace

std::optional<Preview::Section> Expectation::show(Forecast &forecast, size_t maxRowsRemembered)
{
    correct(forecast);
    const Rows wasShown = std::exchange(m_rows, forecast.isAvailable()     ? Rows::Shown
                                                : forecast.waitsForEarlier ? Rows::KnownAtCommit
                                                                           : Rows::Unknown);
    const Fingerprint earlier = std::exchange(m_fingerprint, fingerprintOf(forecast));
    const SeenRows seen =
        std::exchange(m_seen, forecast.isAvailable()
                                  ? SeenRows(forecast.rows, forecast.ownCount, maxRowsRemembered)
                                  : SeenRows());
    if (wasShown != Rows::Shown)
        return std::nullopt;
    if (m_rows != Rows::Shown)
        return Preview::Section{"Nothing was written, and the rows can no longer be shown"};

    Preview::Section difference = m_seen.differenceFrom(seen);
    const bool isSameInDatabase = earlier == m_fingerprint;
    if (isSameInDatabase && difference.rowCount == 0)
        return std::nullopt;
    difference.headline =
        isSameInDatabase ? "Nothing was written: the database stores other values than you saw"
        : earlier.counts.total() != m_fingerprint.counts.total()
            ? fmt::format("Nothing was written: you approved {}, and now there are {}",
                          rowsText(earlier.counts.total()),
                          groupedDigits(m_fingerprint.counts.total()))
        : earlier.digest != m_fingerprint.digest
            ? "Nothing was written: the rows changed after you saw them"
            : "Nothing was written: the warnings changed after you saw them";
    return difference;
}

bool Expectation::isMetBy(Forecast &forecast) const
{
    correct(forecast);
    return forecast.isAvailable() && fingerprintOf(forecast) == m_fingerprint;
}

void Expectation::learn(const Observation &observation, const ColumnList &shown)
{
    if (observation.hasOtherRows) {
        return distrust("When it ran, it changed other rows than those that were found for it, "
                        "perhaps through a trigger or a constraint.");
    }
    for (const auto &[foreseen, stored] : observation.otherValues) {
        const size_t hash = hashOf(foreseen, shown);
        const auto earlier = m_derivedAs.find(hash);
        const size_t derived = earlier == m_derivedAs.end() ? hash : earlier->second;
        RowChange corrected = foreseen;
        for (const size_t i : shown) {
            if (foreseen.after[i].isKnown())
                corrected.after[i] =
                    earlier == m_derivedAs.end() || foreseen.after[i] == stored[i]
                        ? stored[i]
                        : Datum{Datum::Kind::SetAtCommit, "another value each time"};
        }
        m_derivedAs[hashOf(corrected, shown)] = derived;
        m_storedValues[derived] = std::move(corrected.after);
    }
}

void Expectation::correct(Forecast &forecast) const
{
    if (m_storedValues.empty())
        return;
    for (Change &change : forecast.own()) {
        const auto stored = m_storedValues.find(hashOf(change, forecast.rows.shown));
        if (stored == m_storedValues.end() || stored->second.size() != change.after.size())
            continue;
        for (const size_t i : forecast.rows.shown)
            change.after[i] = stored->second[i];
    }
}

} // namespace countersign
