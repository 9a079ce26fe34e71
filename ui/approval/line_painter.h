#pragma once

#include "ui/approval/datum_text.h"
#include "ui/approval/preview_lines.h"
#include "ui/approval/section_layout.h"

#include <QPainter>

namespace countersign::ui {

// Paints one line of the grid into `rect`, which is as wide as the section. Only what lies between
// `view`'s sides is painted, and headings stay there when the grid scrolls sideways.
class LinePainter {
public:
    LinePainter(QPainter &painter, const QFont &font, const QRect &rect, const QRect &view);

    void paint(const PreviewLines &lines, const PreviewLines::Line &line,
               const SectionLayout &layout, bool isSelected);

private:
    void paintWords(const QString &text, const QColor &color, QFont::Weight weight, int indent);
    void paintColumnNames(const Preview::Section &section, const SectionLayout &layout);
    void paintRow(const Preview::Section &section, const Preview::Row &row,
                  const SectionLayout &layout);
    void paintChange(const CellText::Value &old, const CellText::Value &value, QRect cell,
                     int oldWidth);
    void paintChip(const CellText::Value &value, const QRect &room, const QColor &ink,
                   const QColor &wash, bool isNew);
    void paintText(const QString &text, const QRect &room, const QFont &font, const QColor &color,
                   Qt::Alignment alignment = Qt::AlignLeft);
    [[nodiscard]] std::optional<QRect> cellInView(const SectionLayout::Slot &slot) const;

    QPainter &m_painter;
    const QFont m_font;
    const QRect m_rect;
    const QRect m_view;
};

} // namespace countersign::ui
