#pragma once

#include "mcp/base/result.h"
#include "ui/widgets/controls.h"

namespace countersign::ui {

// A message on a coloured ground, with room for buttons. Hidden while it has no text.
class Banner final : public QWidget {
public:
    explicit Banner(std::initializer_list<QWidget *> actions = {});

    void set(Tone tone, const QString &text);
    void clear() { set(Tone::Neutral, {}); }
    // Shows a failure, and clears itself for a success.
    void report(const Result<> &result);
    // The same as a callback, which does nothing once this is gone.
    [[nodiscard]] std::function<void(const Result<> &)> reporter();

private:
    void paintEvent(QPaintEvent *) override;

    Tone m_tone = Tone::Neutral;
    IconView *m_icon;
    QLabel *m_text;
};

} // namespace countersign::ui
