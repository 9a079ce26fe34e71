#pragma once

#include "mcp/preview/derived_rows.h"
#include "mcp/preview/preview.h"

// Rows as the person sees them.
namespace countersign {

[[nodiscard]] std::vector<Preview::Column> shownColumns(const TableFacts &table,
                                                        const ColumnList &shown);
// Only those columns, with long values cut around the place where they change.
[[nodiscard]] Preview::Row shownRow(const RowChange &change, const ColumnList &shown);
// Short, for use in a sentence.
[[nodiscard]] std::string quotedValue(const Datum &value);

// What a statement's preview held, to tell later what has become different.
struct SeenRows {
    struct Entry {
        size_t hash;
        Preview::Row row;
    };

    std::vector<Preview::Column> columns;
    std::multimap<std::string, Entry> rows; // By key, or else by content.
    bool isComplete = true;

    SeenRows() = default;
    SeenRows(const DerivedRows &derived, size_t ownCount, size_t maxRows);

    // The rows that have come, gone or changed, each with a remark.
    [[nodiscard]] Preview::Section differenceFrom(const SeenRows &earlier) const;
};

} // namespace countersign
