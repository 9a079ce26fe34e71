#pragma once

#include "mcp/preview/derived_rows.h"
#include "mcp/preview/new_value.h"

// Finds the rows of a screened statement with SELECTs alone.
namespace countersign {

[[nodiscard]] Result<DerivedRows> deriveUpdateOrDelete(Workbench &bench,
                                                       const WriteAnalysis &write);
[[nodiscard]] Result<DerivedRows> deriveInsert(Workbench &bench, WriteAnalysis &write);

// What those two share, since an upsert also updates or deletes.

// The target for a FROM clause, under WriteAnalysis::alias().
[[nodiscard]] std::string targetInFrom(const Workbench &bench, const WriteAnalysis &write);
// `isUnknown` may say that an expression uses a value which is set at the commit.
[[nodiscard]] Result<> addUpdates(Workbench &bench, const WriteAnalysis &write, Selection selection,
                                  const std::function<bool(sql::Span)> &isUnknown,
                                  DerivedRows &rows);
[[nodiscard]] Result<> addDeletes(Workbench &bench, Selection selection, DerivedRows &rows);

} // namespace countersign
