#include "ui/connections/connection_delegate.h"

#include "ui/connections/connection_list.h"
#include "ui/widgets/phrases.h"
#include "ui/widgets/pill.h"
#include "ui/widgets/visible_text.h"

#include <QPainter>

namespace countersign::ui {

void ConnectionDelegate::paint(QPainter *painter, const QStyleOptionViewItem &option,
                               const QModelIndex &index) const
{
    const ConnectionRow &row = static_cast<const ConnectionList *>(index.model())->at(index);
    const QRect box = option.rect.adjusted(1, 1, -1, -3);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    if (option.state.testFlag(QStyle::State_Selected)) {
        painter->setPen(option.state.testFlag(QStyle::State_HasFocus) ? colors().accentText
                                                                      : colors().border);
        painter->setBrush(colors().surface);
        painter->drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
    }

    // Hollow until the database has been tried.
    const QColor stateColor = colors().ink(row.stateTone());
    painter->setPen(QPen(stateColor, 1.3));
    painter->setBrush(row.stateTone() == Tone::Neutral ? QBrush() : QBrush(stateColor));
    painter->drawEllipse(QPointF(box.left() + 15, box.top() + 16.5), 3.4, 3.4);

    QRect line(box.left() + 28, box.top() + 7, box.width() - 36, 19);
    QFont font = option.font;
    font.setWeight(QFont::DemiBold);
    painter->setFont(font);
    painter->setPen(colors().text);
    painter->drawText(
        line, Qt::AlignVCenter,
        painter->fontMetrics().elidedText(qt(row.settings.name), Qt::ElideMiddle, line.width()));

    line.translate(0, 18);
    font = option.font;
    font.setPixelSize(12);
    painter->setFont(font);
    painter->setPen(colors().ink(toneOf(row.settings.environment)));
    QRect used;
    painter->drawText(line, Qt::AlignVCenter, titleOf(row.settings.environment), &used);
    painter->setPen(colors().muted);
    painter->drawText(line.adjusted(used.width(), 0, 0, 0), Qt::AlignVCenter,
                      " · " + qt(toString(row.settings.mode)));
    painter->restore();
}

} // namespace countersign::ui
