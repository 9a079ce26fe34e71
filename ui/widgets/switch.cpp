#include "ui/widgets/switch.h"

#include "ui/style/theme.h"

#include <QPainter>

namespace countersign::ui {

Switch::Switch(const QString &accessibleName)
{
    setAccessibleName(accessibleName);
    setFocusPolicy(Qt::TabFocus);
    setFixedSize(Switch::sizeHint());
}

void Switch::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setOpacity(isEnabled() ? 1 : 0.4);
    if (hasFocus()) {
        painter.setPen(QPen(colors().accentText, 1.5));
        painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 13, 13);
    }
    const QRectF track = QRectF(rect()).adjusted(3, 3, -3, -3);
    const qreal radius = track.height() / 2;
    painter.setPen(Qt::NoPen);
    painter.setBrush(isChecked() ? colors().accent : colors().faint);
    painter.drawRoundedRect(track, radius, radius);
    painter.setBrush(Qt::white);
    painter.drawEllipse(
        QPointF(isChecked() ? track.right() - radius : track.left() + radius, track.center().y()),
        radius - 3, radius - 3);
}

} // namespace countersign::ui
