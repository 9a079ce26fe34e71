#pragma once

#include "mcp/preview/changes.h"

namespace countersign {

struct RowCounts {
    long long inserts = 0;
    long long updates = 0;
    long long deletes = 0;

    void add(const RowChange &change);
    [[nodiscard]] long long total() const { return inserts + updates + deletes; }
    bool operator==(const RowCounts &) const = default;
};

// The clauses that pick existing rows of a statement's table.
struct Selection {
    std::string with;
    std::string from;
    std::string where = "TRUE";
    std::string alias;
    std::string orderBy; // These two only together.
    std::string limit;
    bool isJoined = false;

    [[nodiscard]] std::string query(std::string_view items,
                                    std::string_view furtherOrder = {}) const;
};

// The rows that a statement itself changes: all of them counted, and the first kept.
struct DerivedRows {
    const TableFacts *table = nullptr;
    ColumnList shown;
    RowCounts counts;
    size_t digest = 0; // Of which rows they are and of the values shown, in any order.
    Changes kept;
    size_t keptBytes = 0;
    bool isComplete = true;
    std::optional<Selection> updated;
    std::optional<Selection> deleted;

    void add(RowChange row);
    // False once no more fit.
    bool keep(Change change);
};

// Of an update: the key, a column by which people know the row, and what changes.
[[nodiscard]] ColumnList columnsShownFor(const TableFacts &table, const ColumnList &updated);

// Seeded at random for each process, so that no writer can choose rows that collide.
[[nodiscard]] size_t hashOf(const RowChange &row, const ColumnList &columns);

} // namespace countersign
