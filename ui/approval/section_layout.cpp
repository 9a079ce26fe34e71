#include "ui/approval/section_layout.h"

#include "ui/approval/datum_text.h"
#include "ui/style/theme.h"
#include "ui/widgets/visible_text.h"

#include <QFontMetrics>

namespace countersign::ui {
namespace {

constexpr size_t longValueBytes = 60;

// Measuring every value of a wide table would stall, so only the longest is.
class Longest {
public:
    void consider(const Preview::Row &row, const Datum &datum)
    {
        const size_t bytes = datum.text.size();
        const size_t length = datum.isNull()                           ? 6
                              : datum.kind == Datum::Kind::Binary      ? 2 * bytes + 3
                              : datum.kind == Datum::Kind::SetAtCommit ? bytes + 16
                              : bytes == 0                             ? 10
                                                                       : bytes;
        if (length > m_length) {
            m_length = length;
            m_row = &row;
        }
    }

    [[nodiscard]] int width(const QFont &font, size_t column, bool isOld) const
    {
        if (!m_row)
            return 0;
        const CellText cell = CellText::brief(*m_row, column);
        const CellText::Value value = isOld ? cell.old.value_or(cell.value) : cell.value;
        const int measured =
            QFontMetrics(valueFont(font, value.kind, true)).horizontalAdvance(value.text);
        // Another of the same length may have wider letters.
        return measured + std::min(measured / 8, 16) + 8;
    }

private:
    const Preview::Row *m_row = nullptr;
    size_t m_length = 0;
};

ColumnNeeds needsOf(const Preview::Section &section, size_t column, const QFont &font)
{
    const Preview::Column &named = section.columns[column];
    ColumnNeeds needs{column,
                      QFontMetrics(columnNameFont(font)).horizontalAdvance(revealed(named.name)) + 2
                          + (named.isKey ? SectionLayout::keyIconWidth : 0)};
    Longest plain;
    Longest old;
    Longest changed;
    for (const Preview::Row &row : section.sample) {
        const Datum &value = lastValue(row, column);
        needs.isNumeric &= value.isNull() || value.kind == Datum::Kind::Number;
        needs.hasLongValue |= value.text.size() > longValueBytes;
        if (isChanged(row, column)) {
            old.consider(row, row.before[column]);
            changed.consider(row, value);
        } else {
            plain.consider(row, value);
        }
    }
    needs.plain = plain.width(font, column, false);
    needs.old = old.width(font, column, true);
    needs.changed = changed.width(font, column, false);
    needs.leads = named.isKey || needs.old > 0;
    return needs;
}

SectionLayout arranged(const std::vector<ColumnNeeds> &columns, int most)
{
    using Layout = SectionLayout;
    Layout layout{.width = Layout::gutter};
    for (const ColumnNeeds &needs : columns) {
        Layout::Slot slot{.column = needs.column,
                          .x = layout.width + Layout::padding,
                          .width = std::min(std::max(needs.name, needs.plain), most),
                          .isNumeric = needs.isNumeric && needs.old == 0};
        if (needs.old > 0) {
            const int chip = 2 * Layout::chipPadding;
            slot.oldWidth = std::min(needs.old, most) + chip;
            slot.width = std::max(slot.width, slot.oldWidth + Layout::arrowWidth
                                                  + std::min(needs.changed, most) + chip);
        }
        layout.cutsValues |=
            needs.hasLongValue || std::max({needs.plain, needs.old, needs.changed}) > most;
        layout.width += slot.width + 2 * Layout::padding;
        layout.places.push_back(slot);
    }
    return layout;
}

} // namespace

std::vector<ColumnNeeds> ColumnNeeds::of(const Preview::Section &section, const QFont &font)
{
    if (section.sample.empty())
        return {};
    std::vector<ColumnNeeds> columns;
    columns.reserve(section.columns.size() + 1);
    for (size_t i = 0; i < section.columns.size(); ++i)
        columns.push_back(needsOf(section, i, font));
    const std::string &remark =
        std::ranges::max_element(section.sample, {}, [](const Preview::Row &row) {
            return row.remark.size();
        })->remark;
    if (!remark.empty()) {
        columns.push_back({.plain = QFontMetrics(font).horizontalAdvance(revealed(remark)) + 24,
                           .isNumeric = false,
                           .leads = true});
    }
    return columns;
}

SectionLayout SectionLayout::of(std::vector<ColumnNeeds> columns, int available)
{
    for (const int most : {640, 480, 360, 280, 220, 180}) {
        if (SectionLayout layout = arranged(columns, most); layout.width <= available)
            return layout;
    }
    std::ranges::stable_partition(columns, &ColumnNeeds::leads);
    return arranged(columns, 200);
}

QFont valueFont(QFont base, Datum::Kind kind, bool isStressed)
{
    if (kind == Datum::Kind::Binary) {
        base = codeFont();
        base.setPixelSize(12);
    }
    base.setItalic(kind == Datum::Kind::Null || kind == Datum::Kind::SetAtCommit);
    base.setWeight(isStressed && !base.italic() ? QFont::Medium : QFont::Normal);
    return base;
}

QFont columnNameFont(QFont base)
{
    base.setPixelSize(12);
    base.setWeight(QFont::DemiBold);
    return base;
}

} // namespace countersign::ui
