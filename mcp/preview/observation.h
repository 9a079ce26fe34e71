#pragma once

#include "mcp/preview/forecast.h"

namespace countersign {

// How a statement's real effect compares with its forecast.
struct Observation {
    long long affected = 0;
    bool hasOtherRows = false;
    // The statement's own rows that hold other values than those shown: each as it was foreseen,
    // and with the values that were stored.
    std::vector<std::pair<RowChange, Data>> otherValues;

    [[nodiscard]] bool agrees() const { return !hasOtherRows && otherValues.empty(); }
};

// Runs the statement, and reads its rows again by their keys. Each kept row's `after` becomes what
// was stored. `mayRunDeferred` holds for a transaction's last statement.
[[nodiscard]] Result<Observation> runAndObserve(Workbench &bench, const sql::Admitted &statement,
                                                Forecast &forecast, RowSink &sink,
                                                bool mayRunDeferred);

} // namespace countersign
