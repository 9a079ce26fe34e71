#pragma once

#include "ui/approval/preview_lines.h"
#include "ui/approval/section_layout.h"

#include <QTableView>

#include <map>

namespace countersign::ui {

// Shows PreviewLines. A section is laid out when it comes into view, and its column names stay on
// top while its rows scroll.
class PreviewGrid final : public QTableView {
public:
    static constexpr int lineHeight = 28;

    explicit PreviewGrid(std::shared_ptr<const Preview> preview);

    [[nodiscard]] const PreviewLines &lines() const { return m_lines; }
    // That of the first section with rows.
    [[nodiscard]] SectionLayout firstLayout(int available) const;

    void scrollTo(const QModelIndex &index, ScrollHint hint) override;

private:
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;
    void scrollContentsBy(int dx, int dy) override;
    void keyboardSearch(const QString &) override {}

    [[nodiscard]] const std::vector<ColumnNeeds> &needsOf(int section) const;
    [[nodiscard]] const SectionLayout &layoutOf(int section);
    [[nodiscard]] int endOfLinesInView() const;
    void fitSectionsInView();

    PreviewLines m_lines;
    mutable std::map<int, std::vector<ColumnNeeds>> m_needs;
    std::map<int, SectionLayout> m_layouts;
};

} // namespace countersign::ui
