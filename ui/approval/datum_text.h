#pragma once

#include "mcp/preview/datum.h"

#include <QString>

#include <optional>

namespace countersign::ui {

// One column of a changed row, as the person reads it. No two values read alike: text is quoted
// where it could pass for something else, and invisible characters are revealed.
struct CellText {
    struct Value {
        Datum::Kind kind; // Whose look it has. Empty text has that of NULL.
        QString text;
    };

    // On one line. Of long values that differ, it shows where they begin to.
    [[nodiscard]] static CellText brief(const RowChange &row, size_t column);
    [[nodiscard]] static CellText whole(const RowChange &row, size_t column);

    // "old → new", or the one value.
    [[nodiscard]] QString joined() const;

    std::optional<Value> old; // Only if the write changes it.
    Value value;
};

[[nodiscard]] bool isChanged(const RowChange &row, size_t column);
// What the row will hold, or what a deleted one held.
[[nodiscard]] const Datum &lastValue(const RowChange &row, size_t column);

} // namespace countersign::ui
