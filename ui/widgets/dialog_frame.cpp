#include "ui/widgets/dialog_frame.h"

#include "ui/widgets/controls.h"

#include <QScreen>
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
    QHBoxLayout *actions = row({Stretch()});
    for (QWidget *action : buttons)
        actions->addWidget(action);
    QLayout *content =
        padded(column({paragraph(windowTitle(), "headline"), {body, 1}}, 10), 24, space::card);
    QFrame *footer = frame("footer", padded(actions, 24, 14));
    QScrollArea *area = scrolling(content);
    setLayout(column({{area, 1}, footer}, 0));
    ensurePolished();
    const auto fit = [this](int wanted) {
        resize(this->width(), std::min(wanted, screen()->availableSize().height() - 60));
    };
    resize(width, height);
    fit(std::max(height, content->heightForWidth(width) + footer->sizeHint().height() + 2));
    // A message that appears must not be out of view.
    connect(area->verticalScrollBar(), &QScrollBar::rangeChanged, this,
            [this, fit](int, int hidden) {
                if (hidden > 0 && isVisible())
                    fit(this->height() + hidden);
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
