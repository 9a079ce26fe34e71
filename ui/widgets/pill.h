#pragma once

#include "mcp/settings/settings.h"
#include "ui/style/theme.h"

#include <QLabel>

namespace countersign::ui {

[[nodiscard]] Tone toneOf(Environment environment);

// For views: at the left of `room`, in the middle of its height.
void paintPill(QPainter &painter, const QRect &room, const QString &text, Tone tone);

// A word or two on a coloured ground.
class Pill final : public QLabel {
public:
    explicit Pill(const QString &text = {}, Tone tone = Tone::Neutral);

    void set(const QString &text, Tone tone);
    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override { return sizeHint(); }

private:
    void paintEvent(QPaintEvent *) override;

    Tone m_tone;
};

} // namespace countersign::ui
