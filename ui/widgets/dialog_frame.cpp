#include "ui/widgets/dialog_frame.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/keyboard.h"

#include <QScrollArea>
#include <QScrollBar>

namespace countersign::ui {

DialogFrame::DialogFrame(const QString &title, QWidget *parent) : QDialog(parent)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
}

void DialogFrame::open(QLayout *body, std::initializer_list<QWidget *> buttons, int width,
                       int height)
{
    QLayout *content =
        padded(column({paragraph(windowTitle(), "headline"), {body, 1}}, 10), 24, space::card);
    QFrame *footer = frame("footer", padded(withWidgets(row({Stretch()}), buttons), 24, 14));
    QScrollArea *area = scrolling(content);
    setLayout(column({{area, 1}, footer}, 0));
    ensurePolished();
    const int neededHeight = content->heightForWidth(width) + footer->sizeHint().height() + 2;
    resize(fittingTheScreen(this, {width, std::max(height, neededHeight)}));
    // A message that appears must not be out of view.
    connect(area->verticalScrollBar(), &QScrollBar::rangeChanged, this, [this](int, int hidden) {
        if (hidden > 0 && isVisible())
            resize(fittingTheScreen(this, size() + QSize(0, hidden)));
    });
    orderTabsByLayout(this);
    QDialog::open();
}

bool DialogFrame::focusNextPrevChild(bool next)
{
    orderTabsByLayout(this);
    return QDialog::focusNextPrevChild(next);
}

} // namespace countersign::ui
