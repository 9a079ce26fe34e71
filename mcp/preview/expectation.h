#pragma once

#include "mcp/preview/observation.h"
#include "mcp/preview/shown_rows.h"

namespace countersign {

// What the person saw of one statement, and what approved runs of it have taught us.
class Expectation {
public:
    // What must be the same at the commit as in the preview.
    struct Fingerprint {
        size_t digest = 0;
        RowCounts counts;
        std::vector<std::string> warnings;

        bool operator==(const Fingerprint &) const = default;
    };

    enum class Rows { Shown, KnownAtCommit, Unknown };

    // For the next forecast: why it is not to be trusted, if we have found that out.
    [[nodiscard]] const std::string &whyUnavailable() const { return m_whyUnavailable; }
    [[nodiscard]] Rows rows() const { return m_rows; }

    // Takes a new preview's forecast. Returns how it differs from the one before, if it does.
    std::optional<Preview::Section> show(Forecast &forecast, size_t maxRowsRemembered);
    // Whether a forecast made at the commit is the one that was shown.
    [[nodiscard]] bool isMetBy(Forecast &forecast) const;
    // So that the next preview has the values that were really stored, or says that it cannot tell.
    void learn(const Observation &observation, const ColumnList &shown);
    void distrust(std::string_view why) { m_whyUnavailable = why; }

private:
    void correct(Forecast &forecast) const;

    Rows m_rows = Rows::Unknown;
    Fingerprint m_fingerprint;
    SeenRows m_seen;
    std::string m_whyUnavailable;
    std::map<size_t, Data> m_storedValues; // By the hash of a row as it is derived.
    std::map<size_t, size_t> m_derivedAs;  // The hash of a corrected row, to that one.
};

} // namespace countersign
