#pragma once

#include "ui/widgets/code_view.h"

namespace countersign::ui {

// A line that starts with + or − is coloured as added or removed.
class DiffView final : public CodeView {
public:
    using CodeView::CodeView;

    void setLines(const QString &text);

private:
    void changeEvent(QEvent *event) override;
    void colourLines();
};

} // namespace countersign::ui
