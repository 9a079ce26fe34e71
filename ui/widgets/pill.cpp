#include "ui/widgets/pill.h"

#include "ui/widgets/visible_text.h"

#include <QPainter>

namespace countersign::ui {

Tone toneOf(Environment environment)
{
    constexpr Tone tones[] = {Tone::Danger, Tone::Warning, Tone::Success};
    return tones[int(environment)];
}

QString titleOf(Environment environment)
{
    const QString name = qt(toString(environment));
    return name.front().toUpper() + name.mid(1);
}

Pill::Pill(const QString &text, Tone tone) : m_tone(tone)
{
    QFont small = font();
    small.setPixelSize(12);
    small.setWeight(QFont::DemiBold);
    setFont(small);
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
    return {fontMetrics().horizontalAdvance(text()) + 18, 22};
}

void Pill::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors().wash(m_tone));
    painter.drawRoundedRect(rect(), height() / 2.0, height() / 2.0);
    painter.setPen(colors().ink(m_tone));
    painter.drawText(rect(), Qt::AlignCenter, text());
}

} // namespace countersign::ui
