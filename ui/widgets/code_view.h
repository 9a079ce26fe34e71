#pragma once

#include <QPlainTextEdit>

#include <string_view>

namespace countersign::ui {

// Text to read and copy, in the font of code.
class CodeView : public QPlainTextEdit {
public:
    explicit CodeView(const QString &accessibleName);

    // A tool's reply, which is cut if it is long.
    void setReply(std::string_view reply);
};

} // namespace countersign::ui
