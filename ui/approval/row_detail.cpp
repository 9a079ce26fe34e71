#include "ui/approval/row_detail.h"

#include "ui/approval/section_layout.h"
#include "ui/style/theme.h"
#include "ui/widgets/visible_text.h"

#include <QScrollBar>

namespace countersign::ui {
namespace {

constexpr qsizetype shortValueLength = 40;

QTextCharFormat detailFormat(const QFont &font, const QColor &color)
{
    QTextCharFormat format;
    format.setFont(font);
    format.setForeground(color);
    return format;
}

void startParagraph(QTextCursor &cursor, int gap)
{
    QTextBlockFormat format;
    format.setTopMargin(cursor.atStart() ? 0 : gap);
    format.setLayoutDirection(Qt::LeftToRight);
    if (!cursor.atStart())
        cursor.insertBlock();
    cursor.setBlockFormat(format);
}

// How much of their start and their end two texts share, in whole characters.
std::pair<qsizetype, qsizetype> sharedEnds(QStringView a, QStringView b)
{
    qsizetype head = std::ranges::mismatch(a, b).in1 - a.begin();
    head -= head > 0 && a[head - 1].isHighSurrogate() ? 1 : 0;
    a = a.sliced(head);
    b = b.sliced(head);
    qsizetype tail = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
    tail -= tail > 0 && a.last(tail).front().isLowSurrogate() ? 1 : 0;
    return {head, tail};
}

QString withinParagraph(QString text)
{
    return text.replace(u'\n', QString(u'↵') + QChar::LineSeparator);
}

} // namespace

RowDetail::RowDetail(const PreviewLines &lines) : m_lines(lines)
{
    setAccessibleName("The selected row in full");
    setReadOnly(true);
    setUndoRedoEnabled(false);
    setTabChangesFocus(true);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    document()->setDocumentMargin(8);
}

void RowDetail::showLine(const PreviewLines::Line &line)
{
    m_line = line;
    m_lateChange = 0;
    clear();
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    if (line.kind == PreviewLines::Line::Kind::Row) {
        const Preview::Section &section = m_lines.sectionOf(line);
        const Preview::Row &row = section.sample[line.row];
        cursor.insertText(revealed(row.remark), detailFormat(font(), colors().warning));
        for (const bool changes : {true, false}) {
            for (size_t i = 0; i < section.columns.size(); ++i) {
                if (isChanged(row, i) == changes)
                    addCell(cursor, section.columns[i], CellText::whole(row, i));
            }
        }
    } else {
        cursor.insertText(m_lines.textOf(line), detailFormat(font(), colors().text));
    }
    cursor.endEditBlock();
    moveCursor(QTextCursor::Start);
    cursor.setPosition(m_lateChange);
    verticalScrollBar()->setValue(cursorRect(cursor).top() - viewport()->height() / 2);
}

void RowDetail::addCell(QTextCursor &cursor, const Preview::Column &column, const CellText &cell)
{
    startParagraph(cursor, 8);
    cursor.insertText(revealed(column.name), detailFormat(columnNameFont(font()), colors().muted));
    startParagraph(cursor, 2);
    if (cell.old)
        addChange(cursor, *cell.old, cell.value);
    else
        cursor.insertText(withinParagraph(cell.value.text), plainFormat(cell.value));
}

// What two long values share is written once, around the part that differs.
void RowDetail::addChange(QTextCursor &cursor, const CellText::Value &old,
                          const CellText::Value &value)
{
    const bool isLong = old.kind == value.kind && old.text.size() > shortValueLength;
    const auto [head, tail] =
        isLong ? sharedEnds(old.text, value.text) : std::pair<qsizetype, qsizetype>();
    const auto addPart = [&](const CellText::Value &side, const QString &part, Tone tone) {
        QTextCharFormat marked = plainFormat(side);
        marked.setForeground(colors().ink(tone));
        marked.setBackground(colors().wash(tone));
        cursor.insertText(withinParagraph(part), marked);
    };
    cursor.insertText(withinParagraph(value.text.first(head)), plainFormat(value));
    if (isLong && m_lateChange == 0)
        m_lateChange = cursor.position();
    addPart(old, old.text.sliced(head).chopped(tail), Tone::Danger);
    cursor.insertText(" → ", detailFormat(font(), colors().faint));
    addPart(value, value.text.sliced(head).chopped(tail), Tone::Success);
    cursor.insertText(withinParagraph(value.text.last(tail)), plainFormat(value));
}

QTextCharFormat RowDetail::plainFormat(const CellText::Value &value) const
{
    return detailFormat(valueFont(font(), value.kind, false),
                        value.kind == Datum::Kind::Null ? colors().faint : colors().text);
}

void RowDetail::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::StyleChange && m_line)
        showLine(*m_line);
    QTextEdit::changeEvent(event);
}

} // namespace countersign::ui
