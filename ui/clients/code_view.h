#pragma once

#include <QPlainTextEdit>

namespace countersign::ui {

// Configuration to read. A line that starts with + or − is coloured as added or removed.
class CodeView final : public QPlainTextEdit {
public:
    explicit CodeView(const QString &accessibleName);

    void setCode(const QString &text);

private:
    void changeEvent(QEvent *event) override;
    void colourLines();
};

} // namespace countersign::ui
