#pragma once

#include "mcp/preview/derived_rows.h"

namespace countersign {

// What foreign keys do to further rows.
struct Cascades {
    std::map<const TableFacts *, Events> reached;
    std::vector<const TableFacts *> searched; // For rows that refer, even if none did.
    std::vector<std::string> warnings;
    std::string whyUnknown; // Then there may be more.
    std::string whyNoUndo;
    long long hits = 0;          // A row counts each time that a key reaches it.
    bool reachesOwnRows = false; // Those that the statement itself deletes.
};

// Appends the further rows to `rows.kept` if they all fit, and else only counts them.
// `isGone` names rows that an earlier statement will have deleted.
[[nodiscard]] Result<Cascades> followCascades(Workbench &bench, DerivedRows &rows,
                                              const Events &events,
                                              const std::function<bool(const RowId &)> &isGone);

// For a statement whose rows are not known; empty if nothing cascades.
[[nodiscard]] std::string possibleCascadesWarning(const TableFacts &parent, const Events &events);

// Why this account cannot see every row that `events` in `parent` could cascade to; else empty.
[[nodiscard]] Result<std::string> whyCascadesAreHidden(Workbench &bench, const TableFacts &parent,
                                                       const Events &events);

} // namespace countersign
