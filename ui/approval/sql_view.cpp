#include "ui/approval/sql_view.h"

#include "ui/style/theme.h"

#include <QPainter>
#include <QTextBlock>

namespace countersign::ui {

SqlView::SqlView(std::shared_ptr<const SqlListing> listing)
    : m_listing(std::move(listing)), m_gutter(new QWidget(this))
{
    setAccessibleName("SQL that will run");
    setReadOnly(true);
    setUndoRedoEnabled(false);
    setTabChangesFocus(true);
    setFont(codeFont());
    setTabStopDistance(fontMetrics().horizontalAdvance("    "));
    document()->setDocumentMargin(8);
    QTextOption option = document()->defaultTextOption();
    option.setTextDirection(Qt::LeftToRight);
    document()->setDefaultTextOption(option);
    setPlainText(m_listing->text());

    m_gutter->setFixedWidth(
        fontMetrics().horizontalAdvance(QString::number(m_listing->lines.size())) + 14);
    m_gutter->installEventFilter(this);
    setViewportMargins(m_gutter->width(), 0, 0, 0);
    connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
}

int SqlView::heightToFit(int width, int most) const
{
    const QFontMetrics metrics = fontMetrics();
    const int textWidth = width - m_gutter->width() - 40;
    int height = 30;
    for (auto line = m_listing->lines.begin(); line != m_listing->lines.end() && height < most;
         ++line) {
        // Generous, since words wrap whole.
        const int advance = metrics.horizontalAdvance(line->text);
        const int rows = advance <= textWidth ? 1 : advance * 8 / (textWidth * 7) + 1;
        height += rows * (metrics.lineSpacing() + 1);
    }
    return std::min(height, most);
}

bool SqlView::eventFilter(QObject *watched, QEvent *event)
{
    if (watched == m_gutter && event->type() == QEvent::Paint)
        paintNumbers();
    return QPlainTextEdit::eventFilter(watched, event);
}

void SqlView::resizeEvent(QResizeEvent *event)
{
    QPlainTextEdit::resizeEvent(event);
    m_gutter->setGeometry(contentsRect().left(), viewport()->y(), m_gutter->width(),
                          viewport()->height());
}

void SqlView::changeEvent(QEvent *event)
{
    m_themeSerial += event->type() == QEvent::StyleChange ? 1 : 0;
    QPlainTextEdit::changeEvent(event);
}

void SqlView::paintEvent(QPaintEvent *event)
{
    colourLinesInView();
    QPlainTextEdit::paintEvent(event);
}

void SqlView::colourLinesInView()
{
    QTextBlock block = firstVisibleBlock();
    for (qreal top = contentOffset().y(); block.isValid() && top < viewport()->height();
         block = block.next()) {
        if (block.userState() != m_themeSerial) {
            block.setUserState(m_themeSerial);
            QList<QTextLayout::FormatRange> formats;
            for (const SqlListing::Span &span : m_listing->lines.at(block.blockNumber()).spans)
                formats.append({span.start, span.length, formatOf(span.style)});
            block.layout()->setFormats(formats);
            document()->markContentsDirty(block.position(), block.length());
        }
        top += blockBoundingRect(block).height();
    }
}

void SqlView::paintNumbers()
{
    QPainter painter(m_gutter);
    painter.setFont(font());
    painter.setPen(colors().faint);
    QTextBlock block = firstVisibleBlock();
    qreal top = blockBoundingGeometry(block).translated(contentOffset()).top();
    for (; block.isValid() && top < m_gutter->height(); block = block.next()) {
        if (const int number = m_listing->lines.at(block.blockNumber()).number)
            painter.drawText(QRectF(0, top, m_gutter->width() - 2, fontMetrics().height()),
                             Qt::AlignRight, QString::number(number));
        top += blockBoundingRect(block).height();
    }
}

} // namespace countersign::ui
