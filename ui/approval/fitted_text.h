#pragma once

#include "mcp/approval/approver.h"
#include "ui/style/theme.h"

#include <QTextEdit>

namespace countersign::ui {

// Someone else's words, and a table. It wraps anywhere and reveals invisible characters.
class FittedText final : public QTextEdit {
public:
    FittedText(const QString &accessibleName, std::string words, ApprovalRequest::Details table,
               QColor Colors::*ink = &Colors::text);

    // The height at which nothing scrolls, or `most`.
    [[nodiscard]] int heightToFit(int width, int most);

private:
    void changeEvent(QEvent *event) override;
    void fill();

    std::string m_words;
    ApprovalRequest::Details m_table;
    QColor Colors::*m_ink;
};

} // namespace countersign::ui
