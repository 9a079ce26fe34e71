#pragma once

#include "mcp/preview/preview.h"

#include <QFont>

namespace countersign::ui {

// The widths that one column would take if nothing were cut.
struct ColumnNeeds {
    [[nodiscard]] static std::vector<ColumnNeeds> of(const Preview::Section &section,
                                                     const QFont &font);

    std::optional<size_t> column; // None for the rows' remarks.
    int name = 0;
    int plain = 0;
    int old = 0;
    int changed = 0;
    bool isNumeric = true;
    bool leads = false;
    bool hasLongValue = false;
};

// Where a section's columns go. They keep their order if all fit; else the key and what changes
// come first.
struct SectionLayout {
    static constexpr int gutter = 22;
    static constexpr int padding = 10;
    static constexpr int chipPadding = 5;
    static constexpr int arrowWidth = 22;
    static constexpr int keyIconWidth = 17;

    struct Slot {
        std::optional<size_t> column;
        int x = 0;
        int width = 0;    // Without padding.
        int oldWidth = 0; // Of the part before the arrow, if any row changes here.
        bool isNumeric = false;
    };

    [[nodiscard]] static SectionLayout of(std::vector<ColumnNeeds> columns, int available);

    std::vector<Slot> places;
    int width = 0;
    bool cutsValues = false;
};

[[nodiscard]] QFont valueFont(QFont base, Datum::Kind kind, bool isStressed);
[[nodiscard]] QFont columnNameFont(QFont base);

} // namespace countersign::ui
