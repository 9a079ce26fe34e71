#include "ui/approval/preview_grid.h"

#include "ui/approval/line_painter.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>

namespace countersign::ui {

PreviewGrid::PreviewGrid(std::shared_ptr<const Preview> preview) : m_lines(std::move(preview))
{
    setAccessibleName("Rows");
    horizontalHeader()->hide();
    horizontalHeader()->setMaximumSectionSize(1'000'000);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(lineHeight);
    verticalHeader()->setDefaultSectionSize(lineHeight);
    setSelectionMode(SingleSelection);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    setVerticalScrollMode(ScrollPerItem);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setModel(&m_lines);
}

SectionLayout PreviewGrid::firstLayout(int available) const
{
    for (int section = 0; section < std::ssize(m_lines.sections()); ++section) {
        if (!needsOf(section).empty())
            return SectionLayout::of(needsOf(section), available);
    }
    return {};
}

void PreviewGrid::scrollTo(const QModelIndex &index, ScrollHint hint)
{
    const int sideways = horizontalScrollBar()->value();
    QTableView::scrollTo(index, hint);
    horizontalScrollBar()->setValue(sideways);
    // The column names cover the top line.
    if (index.row() == rowAt(0))
        verticalScrollBar()->setValue(index.row() - 1);
}

void PreviewGrid::paintEvent(QPaintEvent *)
{
    using Kind = PreviewLines::Line::Kind;
    QPainter painter(viewport());
    const int top = std::max(rowAt(0), 0);
    for (int number = top; number < endOfLinesInView(); ++number) {
        PreviewLines::Line line = m_lines.line(number);
        if (number == top && line.kind == Kind::Row)
            line.kind = Kind::ColumnNames;
        const QModelIndex index = m_lines.index(number);
        LinePainter(painter, font(), visualRect(index).adjusted(0, 0, 1, 1), viewport()->rect())
            .paint(m_lines, line, layoutOf(line.section), selectionModel()->isSelected(index));
    }
}

void PreviewGrid::resizeEvent(QResizeEvent *event)
{
    QTableView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        m_layouts.clear();
    fitSectionsInView();
}

void PreviewGrid::keyPressEvent(QKeyEvent *event)
{
    const int direction = int(event->key() == Qt::Key_Right) - int(event->key() == Qt::Key_Left);
    if (direction == 0)
        return QTableView::keyPressEvent(event);
    horizontalScrollBar()->setValue(horizontalScrollBar()->value() + direction * 120);
}

void PreviewGrid::scrollContentsBy(int dx, int dy)
{
    QTableView::scrollContentsBy(dx, dy);
    if (dy != 0)
        fitSectionsInView();
    viewport()->update();
}

const std::vector<ColumnNeeds> &PreviewGrid::needsOf(int section) const
{
    const auto [found, isNew] = m_needs.try_emplace(section);
    if (isNew)
        found->second = ColumnNeeds::of(*m_lines.sections()[section], font());
    return found->second;
}

const SectionLayout &PreviewGrid::layoutOf(int section)
{
    const auto [found, isNew] = m_layouts.try_emplace(section);
    if (isNew)
        found->second = SectionLayout::of(needsOf(section), viewport()->width());
    return found->second;
}

int PreviewGrid::endOfLinesInView() const
{
    const int last = rowAt(viewport()->height() - 1);
    return last < 0 ? m_lines.rowCount() : last + 1;
}

void PreviewGrid::fitSectionsInView()
{
    int width = viewport()->width();
    for (int number = std::max(rowAt(0), 0); number < endOfLinesInView(); ++number)
        width = std::max(width, layoutOf(m_lines.line(number).section).width);
    setColumnWidth(0, width);
}

} // namespace countersign::ui
