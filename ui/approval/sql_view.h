#pragma once

#include "ui/approval/sql_listing.h"

#include <QPlainTextEdit>

namespace countersign::ui {

// Shows a listing of any length, wrapped, with line numbers. Only the lines in view are coloured.
class SqlView final : public QPlainTextEdit {
public:
    explicit SqlView(std::shared_ptr<const SqlListing> listing);

    // The height at which nothing scrolls, or `most`.
    [[nodiscard]] int heightToFit(int width, int most) const;

private:
    bool eventFilter(QObject *watched, QEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void changeEvent(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void colourLinesInView();
    void paintNumbers();

    std::shared_ptr<const SqlListing> m_listing;
    QWidget *m_gutter;
    int m_themeSerial = 0;
};

} // namespace countersign::ui
