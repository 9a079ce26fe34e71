#pragma once

#include "ui/widgets/kept_rows.h"

#include <QTimer>
#include <QWidget>

namespace countersign {
class Allowances;
}

namespace countersign::ui {

// A line for each client that may write unasked, with its time left and a way to end it.
class AllowanceNotices final : public QWidget {
public:
    explicit AllowanceNotices(Allowances &allowances);

    // Hidden while there are none.
    void refresh();

private:
    class Line;

    Allowances &m_allowances;
    KeptRows<Line> m_lines;
    QTimer m_ticking;
};

} // namespace countersign::ui
