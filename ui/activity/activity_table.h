#pragma once

#include <QTableView>

namespace countersign::ui {

class ActivityModel;

class ActivityTable final : public QTableView {
public:
    explicit ActivityTable(ActivityModel *model);

private:
    void paintEvent(QPaintEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
};

} // namespace countersign::ui
