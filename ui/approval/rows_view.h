#pragma once

#include "mcp/preview/preview.h"

#include <QWidget>

#include <memory>

namespace countersign::ui {

class PreviewGrid;

// A preview's grid under its caption and, once a row is selected, that row in full beside it.
class RowsView final : public QWidget {
public:
    explicit RowsView(const std::shared_ptr<const Preview> &preview);

    [[nodiscard]] bool isEmpty() const;
    // At which nothing would scroll, if that is within `widest`.
    [[nodiscard]] int wantedWidth(int widest) const;
    [[nodiscard]] int wantedGridHeight(int width) const;
    void setLeastGridHeight(int height);

private:
    PreviewGrid *m_grid;
    QWidget *m_frame;
};

} // namespace countersign::ui
