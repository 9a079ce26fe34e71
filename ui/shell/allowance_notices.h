#pragma once

#include <QTimer>
#include <QWidget>

#include <map>

class QLabel;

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
    struct Line {
        QWidget *banner;
        QLabel *timeLeft;
    };

    Allowances &m_allowances;
    std::map<std::string, Line> m_lines;
    QTimer m_ticking;
};

} // namespace countersign::ui
