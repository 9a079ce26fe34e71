#include "ui/widgets/pill.h"

#include <QPainter>

namespace countersign::ui {
namespace {

QFont pillFont()
{
    QFont small;
    small.setPixelSize(12);
    small.setWeight(QFont::DemiBold);
    return small;
}

QSize pillSize(const QString &text)
{
    return {QFontMetrics(pillFont()).horizontalAdvance(text) + 18, 22};
}

} // namespace

Tone toneOf(Environment environment)
{
    constexpr Tone tones[] = {Tone::Danger, Tone::Warning, Tone::Success};
    return tones[int(environment)];
}

void paintPill(QPainter &painter, const QRect &room, const QString &text, Tone tone)
{
    QRect shape(room.topLeft(), pillSize(text));
    shape.translate(0, (room.height() - shape.height()) / 2);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors().wash(tone));
    painter.drawRoundedRect(shape, shape.height() / 2.0, shape.height() / 2.0);
    painter.setFont(pillFont());
    painter.setPen(colors().ink(tone));
    painter.drawText(shape, Qt::AlignCenter, text);
}

Pill::Pill(const QString &text, Tone tone) : m_tone(tone)
{
    setFont(pillFont());
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    setText(text);
}

void Pill::set(const QString &text, Tone tone)
{
    m_tone = tone;
    setText(text);
    update();
}

QSize Pill::sizeHint() const
{
    return pillSize(text());
}

void Pill::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    paintPill(painter, rect(), text(), m_tone);
}

} // namespace countersign::ui
