#pragma once

#include "mcp/preview/preview.h"

#include <QAbstractListModel>

#include <memory>

namespace countersign::ui {

// A preview's sections as one list of lines, so that none hides behind a tab. A difference comes
// first. Each line's text says all that the grid paints for it.
class PreviewLines final : public QAbstractListModel {
public:
    struct Line {
        enum class Kind { Heading, Unavailable, ColumnNames, Row, Remainder };

        Kind kind;
        int section;
        int row = 0; // In the section's sample.
    };

    explicit PreviewLines(std::shared_ptr<const Preview> preview);

    [[nodiscard]] int rowCount(const QModelIndex &parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex &index, int role) const override;

    [[nodiscard]] const Line &line(int number) const { return m_lines.at(number); }
    [[nodiscard]] const std::vector<const Preview::Section *> &sections() const
    {
        return m_sections;
    }
    [[nodiscard]] const Preview::Section &sectionOf(const Line &line) const
    {
        return *m_sections.at(line.section);
    }
    [[nodiscard]] bool isDifference(const Line &line) const
    {
        return m_preview->difference && &sectionOf(line) == &*m_preview->difference;
    }
    [[nodiscard]] QString textOf(const Line &line) const;

private:
    std::shared_ptr<const Preview> m_preview;
    std::vector<const Preview::Section *> m_sections;
    std::vector<Line> m_lines;
};

} // namespace countersign::ui
