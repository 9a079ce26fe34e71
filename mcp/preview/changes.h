#pragma once

#include "mcp/preview/workbench.h"

// Changed rows, whole, and how to find them again.
namespace countersign {

// Of one write, with its cascades. Past these, rows are counted and not kept.
inline constexpr size_t maxKeptRows = 10'000;
inline constexpr size_t maxKeptBytes = 64 << 20;

struct Change : RowChange {
    const TableFacts *table = nullptr;
    bool wasReplaced = false;   // Deleted, and inserted again under its key.
    bool followsParent = false; // By ON UPDATE CASCADE, which also takes it back.

    [[nodiscard]] size_t bytes() const;
    // Of an update.
    [[nodiscard]] bool alters(const ColumnList &columns) const;
};

using Changes = std::vector<Change>;
using Batch = std::span<const Data *const>;
using RowId = std::pair<const TableFacts *, std::string>;

// The kinds of change that a table undergoes.
struct Events {
    bool inserts = false;
    bool updates = false;
    bool deletes = false;
    ColumnList updatedColumns;

    void add(const Change &change);
};

// Equal for equal values. Nothing if there are no columns, or a value is NULL or not known.
[[nodiscard]] std::optional<std::string> keyText(const Data &row, const ColumnList &columns);
[[nodiscard]] std::optional<RowId> idOf(const TableFacts *table, const Data &row);

// The condition that `columns` hold the values of one of `rows`.
[[nodiscard]] std::string matchesAny(Workbench &bench, const TableFacts &table,
                                     const ColumnList &columns, Batch rows,
                                     std::string_view alias = {});
// As many rows at a time as one statement should name.
[[nodiscard]] std::vector<Batch> inBatches(Batch rows);

// For each change, the row that is now where the change leaves its own; empty if there is none, or
// its key is not known. For a deleted row that is its old key, unless another change takes that.
[[nodiscard]] Result<std::vector<Data>> rowsNow(Workbench &bench, std::span<const Change> changes);

// The rows of `child` that refer to one of `parents`, each with the keyText() of what it refers to.
// It stops somewhere past maxKeptRows.
using OnReferringRow = std::function<void(const std::string &parentKey, Data row)>;
[[nodiscard]] Result<> findReferringRows(Workbench &bench, const TableFacts &parent,
                                         const Referrer &referrer, const TableFacts &child,
                                         Batch parents, const OnReferringRow &onRow);

} // namespace countersign
