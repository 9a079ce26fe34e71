#include "ui/approval/line_painter.h"

#include "ui/style/icons.h"
#include "ui/widgets/visible_text.h"

namespace countersign::ui {
namespace {

QColor faded(QColor color, float opacity)
{
    color.setAlphaF(opacity);
    return color;
}

QColor inkOf(Datum::Kind kind, const QColor &usual)
{
    switch (kind) {
    case Datum::Kind::Null:
        return colors().faint;
    case Datum::Kind::Unconverted:
        return colors().warning;
    case Datum::Kind::SetAtCommit:
        return colors().accentText;
    default:
        return usual;
    }
}

} // namespace

LinePainter::LinePainter(QPainter &painter, const QFont &font, const QRect &rect, const QRect &view)
    : m_painter(painter), m_font(font), m_rect(rect), m_view(view)
{
}

void LinePainter::paint(const PreviewLines &lines, const PreviewLines::Line &line,
                        const SectionLayout &layout, bool isSelected)
{
    using enum PreviewLines::Line::Kind;
    const Preview::Section &section = lines.sectionOf(line);
    const Colors &c = colors();
    m_painter.save();
    m_painter.setRenderHint(QPainter::Antialiasing);
    m_painter.fillRect(m_rect, c.surface);
    switch (line.kind) {
    case Heading:
        m_painter.fillRect(m_rect, lines.isDifference(line) ? c.warningSoft : c.hover);
        paintWords(lines.textOf(line), lines.isDifference(line) ? c.warning : c.text,
                   QFont::DemiBold, SectionLayout::padding);
        break;
    case Unavailable:
        iconFor(Tone::Warning)
            .paint(&m_painter, m_view.left() + 9, m_rect.center().y() - 7, 16, 16);
        paintWords(lines.textOf(line), c.warning, QFont::Normal,
                   SectionLayout::gutter + SectionLayout::padding);
        break;
    case ColumnNames:
        paintColumnNames(section, layout);
        break;
    case Row:
        paintRow(section, section.sample[line.row], layout);
        break;
    case Remainder:
        paintWords(lines.textOf(line), c.muted, QFont::Normal,
                   SectionLayout::gutter + SectionLayout::padding);
        break;
    }
    m_painter.fillRect(m_rect.left(), m_rect.bottom(), m_rect.width(), 1,
                       faded(c.border, line.kind == Row ? 0.6F : 1.0F));
    if (isSelected) {
        m_painter.fillRect(m_rect, faded(c.accent, 0.1F));
        m_painter.fillRect(m_view.left(), m_rect.top(), 3, m_rect.height(), c.accent);
    }
    m_painter.restore();
}

void LinePainter::paintWords(const QString &text, const QColor &color, QFont::Weight weight,
                             int indent)
{
    QFont font = m_font;
    font.setWeight(weight);
    paintText(text.left(400).simplified(),
              {m_view.left() + indent, m_rect.top(), m_view.width() - indent - 8, m_rect.height()},
              font, color);
}

void LinePainter::paintColumnNames(const Preview::Section &section, const SectionLayout &layout)
{
    m_painter.fillRect(m_rect, colors().sunken);
    for (const SectionLayout::Slot &slot : layout.places) {
        std::optional<QRect> cell = cellInView(slot);
        if (!cell || !slot.column)
            continue;
        const Preview::Column &column = section.columns[*slot.column];
        const QFont font = columnNameFont(m_font);
        const QString name = revealed(column.name);
        const int iconWidth = column.isKey ? SectionLayout::keyIconWidth : 0;
        if (const int spare =
                cell->width() - QFontMetrics(font).horizontalAdvance(name) - iconWidth - 1;
            slot.isNumeric && spare > 0)
            cell->adjust(spare, 0, 0, 0);
        if (column.isKey)
            icon("key").paint(&m_painter, cell->left(), cell->center().y() - 6, 13, 13);
        paintText(name, cell->adjusted(iconWidth, 0, 0, 0), font,
                  slot.oldWidth > 0 ? colors().text : colors().muted);
    }
}

void LinePainter::paintRow(const Preview::Section &section, const Preview::Row &row,
                           const SectionLayout &layout)
{
    const Colors &c = colors();
    const bool isEdited = row.isUpdate() && row.before != row.after;
    const Tone tone = row.isDelete() ? Tone::Danger : row.isInsert() ? Tone::Success : Tone::Accent;
    if (!row.isUpdate())
        m_painter.fillRect(m_rect, faded(c.wash(tone), 0.55F));
    if (!row.isUpdate() || isEdited) {
        QFont bold = m_font;
        bold.setWeight(QFont::Bold);
        paintText(row.isDelete()   ? "−"
                  : row.isInsert() ? "+"
                                   : "•",
                  {m_rect.left() + 6, m_rect.top(), SectionLayout::gutter - 4, m_rect.height()},
                  bold, c.ink(tone), Qt::AlignHCenter);
    }
    for (const SectionLayout::Slot &slot : layout.places) {
        const std::optional<QRect> cell = cellInView(slot);
        if (!cell)
            continue;
        if (!slot.column) {
            paintText(revealed(row.remark), *cell, m_font, c.warning);
            continue;
        }
        const CellText text = CellText::brief(row, *slot.column);
        const bool isKey = section.columns[*slot.column].isKey;
        if (text.old)
            paintChange(*text.old, text.value, *cell, slot.oldWidth);
        else
            paintText(text.value.text, *cell, valueFont(m_font, text.value.kind, isKey),
                      inkOf(text.value.kind, isEdited && !isKey ? c.muted : c.text),
                      slot.isNumeric ? Qt::AlignRight : Qt::AlignLeft);
    }
}

void LinePainter::paintChange(const CellText::Value &old, const CellText::Value &value, QRect cell,
                              int oldWidth)
{
    const Colors &c = colors();
    const int left = cell.left();
    paintChip(old, {left, cell.top(), oldWidth, cell.height()}, c.danger, c.dangerSoft, false);
    paintText("→", {left + oldWidth - 4, cell.top(), SectionLayout::arrowWidth, cell.height()},
              m_font, c.faint, Qt::AlignHCenter);
    cell.setLeft(left + oldWidth + SectionLayout::arrowWidth);
    const Tone tone = value.kind == Datum::Kind::SetAtCommit   ? Tone::Accent
                      : value.kind == Datum::Kind::Unconverted ? Tone::Warning
                                                               : Tone::Success;
    paintChip(value, cell, c.ink(tone), c.wash(tone), true);
}

void LinePainter::paintChip(const CellText::Value &value, const QRect &room, const QColor &ink,
                            const QColor &wash, bool isNew)
{
    constexpr int padding = SectionLayout::chipPadding;
    const QFont font = valueFont(m_font, value.kind, isNew);
    const int width =
        std::min(QFontMetrics(font).horizontalAdvance(value.text) + 2 * padding, room.width());
    m_painter.setPen(Qt::NoPen);
    m_painter.setBrush(wash);
    m_painter.drawRoundedRect(room.left(), room.top() + 3, width, room.height() - 7, 4, 4);
    paintText(value.text, room.adjusted(padding, 0, -padding, 0), font, ink);
}

void LinePainter::paintText(const QString &text, const QRect &room, const QFont &font,
                            const QColor &color, Qt::Alignment alignment)
{
    m_painter.setFont(font);
    m_painter.setPen(color);
    m_painter.drawText(room.adjusted(0, 0, 0, -1),
                       int(alignment | Qt::AlignVCenter) | Qt::TextSingleLine,
                       QFontMetrics(font).elidedText(text, Qt::ElideRight, room.width() + 1));
}

std::optional<QRect> LinePainter::cellInView(const SectionLayout::Slot &slot) const
{
    const QRect cell(m_rect.left() + slot.x, m_rect.top(), slot.width, m_rect.height());
    if (cell.right() < m_view.left() || cell.left() > m_view.right())
        return std::nullopt;
    return cell;
}

} // namespace countersign::ui
