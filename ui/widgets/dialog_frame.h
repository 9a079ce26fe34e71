#pragma once

#include <QDialog>

namespace countersign::ui {

// A dialog with a headline, a body and a row of buttons. It deletes itself when closed.
class DialogFrame : public QDialog {
public:
    DialogFrame(const QString &title, QWidget *parent);

    // With no `height`, as tall as its body needs.
    void open(QLayout *body, std::initializer_list<QWidget *> buttons, int width, int height = 0);

private:
    using QDialog::open;
    bool focusNextPrevChild(bool next) override;
};

} // namespace countersign::ui
