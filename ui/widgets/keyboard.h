#pragma once

class QAbstractButton;
class QWidget;

namespace countersign::ui {

// Makes Tab follow the order of the window's layouts, whatever the order its widgets were made in.
void orderTabsByLayout(QWidget *window);
// While it has the focus. Qt would press the dialog's default button, even from Cancel.
void pressOnEnter(QAbstractButton *button);

// The control in which work on its page starts.
void markAsWorkplace(QWidget *control);
// Does nothing if the page shows none.
void focusWorkplace(const QWidget *page);

} // namespace countersign::ui
