#pragma once

#include "mcp/audit/activity.h"

#include <QWidget>

namespace countersign::ui {

// Calls over time, as stacked bars.
class CallsChart final : public QWidget {
public:
    CallsChart();

    void set(CallCounts counts);

private:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *) override;
    void paintLegend(QPainter &painter) const;
    void paintBars(QPainter &painter, long long tallest) const;
    [[nodiscard]] QRect plot() const;
    [[nodiscard]] QString timeOfBar(size_t bar) const;

    CallCounts m_counts;
    CallCounts::Bar m_sum;
};

} // namespace countersign::ui
