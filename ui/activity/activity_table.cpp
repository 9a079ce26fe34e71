#include "ui/activity/activity_table.h"

#include "ui/activity/activity_model.h"
#include "ui/widgets/keyboard.h"
#include "ui/widgets/pill.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace countersign::ui {
namespace {

class ActivityDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter *painter, const QStyleOptionViewItem &option,
               const QModelIndex &index) const override
    {
        const Colors &c = colors();
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, option.widget->hasFocus() ? c.accentSoft : c.hover);
        const QRect room = option.rect.adjusted(8, 0, -4, 0);
        const QString text = index.data().toString();
        const int column = index.column();
        const auto tone = Tone(index.data(ActivityModel::toneRole).toInt());
        painter->save();
        // Most lines are plain reads, and the others should stand out.
        if (column == ActivityModel::Outcome && tone != Tone::Neutral) {
            paintPill(*painter, room, text, tone);
        } else {
            const QVariant font = index.data(Qt::FontRole);
            painter->setFont(font.isValid() ? font.value<QFont>() : option.font);
            painter->setPen(column == ActivityModel::Undo   ? c.accentText
                            : column == ActivityModel::What ? c.text
                                                            : c.muted);
            painter->drawText(
                room, Qt::AlignVCenter | Qt::TextSingleLine,
                painter->fontMetrics().elidedText(text, Qt::ElideRight, room.width()));
        }
        painter->restore();
    }
};

} // namespace

ActivityTable::ActivityTable(ActivityModel *model)
{
    setAccessibleName("Calls and changes");
    setModel(model);
    setItemDelegate(new ActivityDelegate(this));
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionMode(SingleSelection);
    setSelectionBehavior(SelectRows);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setProperty("role", "list");
    markAsWorkplace(this);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(30);
    QHeaderView *header = horizontalHeader();
    header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    header->setSectionsClickable(false);
    header->setHighlightSections(false);
    constexpr int widths[] = {104, 104, 104, 0, 104, 52};
    for (int column = 0; column < ActivityModel::ColumnCount; ++column)
        setColumnWidth(column, widths[column]);
    header->setSectionResizeMode(ActivityModel::What, QHeaderView::Stretch);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, viewport(),
            qOverload<>(&QWidget::update));
}

void ActivityTable::paintEvent(QPaintEvent *event)
{
    QTableView::paintEvent(event);
    if (!hasFocus() || selectionModel()->hasSelection() || model()->rowCount() == 0)
        return;
    // With no line chosen, nothing else would show where the keyboard is.
    const int line = std::max(currentIndex().row(), 0);
    QPainter painter(viewport());
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colors().accentText);
    painter.drawRoundedRect(
        QRectF(0.5, rowViewportPosition(line) + 0.5, viewport()->width() - 1, rowHeight(line) - 1),
        6, 6);
}

void ActivityTable::keyPressEvent(QKeyEvent *event)
{
    const bool opens = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter
                       || event->key() == Qt::Key_Down;
    if (opens && !selectionModel()->hasSelection())
        selectRow(std::max(currentIndex().row(), 0));
    else
        QTableView::keyPressEvent(event);
}

void ActivityTable::resizeEvent(QResizeEvent *event)
{
    setColumnHidden(ActivityModel::Connection, width() < 660);
    setColumnHidden(ActivityModel::Client, width() < 540);
    setColumnHidden(ActivityModel::Undo, width() < 420);
    QTableView::resizeEvent(event);
}

} // namespace countersign::ui
