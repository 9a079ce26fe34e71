#pragma once

#include "ui/approval/datum_text.h"
#include "ui/approval/preview_lines.h"

#include <QTextEdit>

namespace countersign::ui {

// One line of the grid in full: each value of a row, those that change first, with the part that
// differs marked.
class RowDetail final : public QTextEdit {
public:
    explicit RowDetail(const PreviewLines &lines);

    void showLine(const PreviewLines::Line &line);

private:
    void changeEvent(QEvent *event) override;
    void addCell(QTextCursor &cursor, const Preview::Column &column, const CellText &cell);
    void addChange(QTextCursor &cursor, const CellText::Value &old, const CellText::Value &value);
    [[nodiscard]] QTextCharFormat plainFormat(const CellText::Value &value) const;

    const PreviewLines &m_lines;
    std::optional<PreviewLines::Line> m_line;
    int m_lateChange = 0; // Where a long value first differs, to scroll to.
};

} // namespace countersign::ui
