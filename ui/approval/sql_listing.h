#pragma once

#include "ui/widgets/sql_styles.h"

#include <span>

namespace countersign::ui {

// A write's SQL as the person reads it: all of it, with each parameter's value in its place and
// nothing invisible. It is coloured by the gate's own lexer, so a comment here is one there.
struct SqlListing {
    // Laying a line out takes time that grows faster than its length, so longer ones are continued.
    static constexpr int maxLineLength = 1000;

    struct Span {
        int start;
        int length;
        SqlStyle style;
    };

    struct Line {
        QString text;
        std::vector<Span> spans;
        int number = 0; // 0 for a heading, and for the rest of a long line.
    };

    [[nodiscard]] static SqlListing of(sql::Dialect dialect,
                                       std::span<const sql::Statement> statements);
    [[nodiscard]] QString text() const;

    std::vector<Line> lines;
    int markerCount = 0; // Places where invisible characters stood.
};

} // namespace countersign::ui
