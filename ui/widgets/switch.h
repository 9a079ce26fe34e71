#pragma once

#include <QCheckBox>

namespace countersign::ui {

// A click only asks: the switch moves when its owner calls setChecked().
class Switch final : public QCheckBox {
public:
    explicit Switch(const QString &accessibleName);
    [[nodiscard]] QSize sizeHint() const override { return {46, 28}; }

private:
    void nextCheckState() override {}
    [[nodiscard]] bool hitButton(const QPoint &position) const override
    {
        return rect().contains(position);
    }
    void paintEvent(QPaintEvent *) override;
};

} // namespace countersign::ui
