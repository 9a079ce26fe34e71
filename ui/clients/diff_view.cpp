#include "ui/clients/diff_view.h"

#include "ui/style/theme.h"

#include <QTextBlock>

namespace countersign::ui {

void DiffView::setLines(const QString &text)
{
    setPlainText(text);
    colourLines();
}

void DiffView::changeEvent(QEvent *event)
{
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::StyleChange)
        colourLines();
}

void DiffView::colourLines()
{
    QList<QTextEdit::ExtraSelection> marks;
    for (QTextBlock line = document()->begin(); line.isValid(); line = line.next()) {
        const bool isAdded = line.text().startsWith('+');
        if (!isAdded && !line.text().startsWith(u'−'))
            continue;
        QTextEdit::ExtraSelection mark{QTextCursor(line)};
        mark.cursor.movePosition(QTextCursor::NextBlock, QTextCursor::KeepAnchor);
        if (!mark.cursor.hasSelection())
            mark.cursor.movePosition(QTextCursor::End, QTextCursor::KeepAnchor);
        mark.format.setBackground(colors().wash(isAdded ? Tone::Success : Tone::Danger));
        mark.format.setProperty(QTextFormat::FullWidthSelection, true);
        marks.append(mark);
    }
    setExtraSelections(marks);
}

} // namespace countersign::ui
