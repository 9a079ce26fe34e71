#pragma once

#include "mcp/preview/cascades.h"
#include "mcp/preview/write_analysis.h"

namespace countersign {

class EarlierWrites;

// All that can be told of one statement before it runs.
struct Forecast {
    std::unique_ptr<WriteAnalysis> write; // Null if the statement is not understood.
    std::string whyUnavailable;           // If not empty, there are no rows.
    bool waitsForEarlier = false;         // Then its rows can still be told at the commit.
    DerivedRows rows;
    size_t ownCount = 0; // The kept rows after these are changed by foreign keys.
    Cascades cascades;
    std::vector<std::string> warnings;
    bool hasUnseenEffects = false; // Of triggers, functions or hidden foreign keys.
    std::string whyNoUndo;

    [[nodiscard]] bool isAvailable() const { return whyUnavailable.empty(); }
    [[nodiscard]] std::span<Change> own() { return std::span(rows.kept).first(ownCount); }
};

struct ForecastOptions {
    const EarlierWrites *earlier = nullptr; // Statements before it that have not run yet.
    std::string whyUnavailable;             // Known already.
    bool distrustsViews = false;            // Their functions would run twice, and may write.
};

// It fails only when the session is of no more use. The forecast points into `statement`.
[[nodiscard]] Result<Forecast> forecastOf(Workbench &bench, const sql::Admitted &statement,
                                          const ForecastOptions &options);

} // namespace countersign
