#include "ui/approval/fitted_text.h"

#include "ui/widgets/sql_styles.h"
#include "ui/widgets/visible_text.h"

#include <QTextTable>

#include <cmath>

namespace countersign::ui {
namespace {

// Laying a paragraph out takes time that grows faster than its length, so longer ones are broken.
constexpr int maxParagraphLength = 1000;

void insertRevealed(QTextCursor cursor, std::string_view text, const QColor &color)
{
    QTextCharFormat plain;
    plain.setForeground(color);
    const QTextCharFormat marker = formatOf(SqlStyle::Marker);
    for (const TextRun &run : revealedRuns(qt(text))) {
        for (qsizetype done = 0; done < run.text.size();) {
            if (cursor.positionInBlock() >= maxParagraphLength)
                cursor.insertBlock();
            QString part = run.text.mid(done, maxParagraphLength);
            part.chop(part.back().isHighSurrogate() ? 1 : 0);
            cursor.insertText(part, run.isMarker ? marker : plain);
            done += part.size();
        }
    }
}

void insertTable(QTextCursor &cursor, const ApprovalRequest::Details &rows, bool hasRuleAbove)
{
    QTextTableFormat format;
    format.setBorder(0);
    format.setBorderCollapse(true);
    format.setCellSpacing(0);
    format.setTopMargin(hasRuleAbove ? 8 : -4);
    format.setBottomMargin(-4);
    format.setColumnWidthConstraints({QTextLength(QTextLength::PercentageLength, 22),
                                      QTextLength(QTextLength::PercentageLength, 78)});
    QTextTable *table = cursor.insertTable(int(rows.size()), 2, format);
    for (int row = 0; row < table->rows(); ++row) {
        QTextTableCellFormat cell;
        cell.setTopPadding(6);
        cell.setBottomPadding(6);
        cell.setRightPadding(8);
        cell.setTopBorder(row > 0 || hasRuleAbove ? 1 : 0);
        cell.setTopBorderStyle(QTextFrameFormat::BorderStyle_Solid);
        cell.setTopBorderBrush(colors().border);
        table->cellAt(row, 0).setFormat(cell);
        table->cellAt(row, 1).setFormat(cell);
        insertRevealed(table->cellAt(row, 0).firstCursorPosition(), rows[row].first,
                       colors().muted);
        insertRevealed(table->cellAt(row, 1).firstCursorPosition(), rows[row].second,
                       colors().text);
    }
}

} // namespace

FittedText::FittedText(const QString &accessibleName, std::string words,
                       ApprovalRequest::Details table, QColor Colors::*ink)
    : m_words(std::move(words)), m_table(std::move(table)), m_ink(ink)
{
    setAccessibleName(accessibleName);
    setReadOnly(true);
    setUndoRedoEnabled(false);
    setTabChangesFocus(true);
    document()->setDocumentMargin(9);
    fill();
}

int FittedText::heightToFit(int width, int most)
{
    ensurePolished();
    const int frame = 2 * frameWidth();
    document()->setTextWidth(width - frame);
    return std::min(int(std::ceil(document()->size().height())) + frame, most);
}

void FittedText::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::StyleChange)
        fill();
    QTextEdit::changeEvent(event);
}

void FittedText::fill()
{
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    cursor.select(QTextCursor::Document);
    cursor.removeSelectedText();
    insertRevealed(cursor, m_words, colors().*m_ink);
    if (!m_table.empty())
        insertTable(cursor, m_table, !m_words.empty());
    cursor.endEditBlock();
    moveCursor(QTextCursor::Start);
}

} // namespace countersign::ui
