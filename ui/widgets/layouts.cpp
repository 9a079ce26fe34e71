#include "ui/widgets/layouts.h"

#include <QScreen>
#include <QScrollArea>

namespace countersign::ui {
namespace {

template <typename Layout>
Layout *filled(std::initializer_list<Item> items, int spacing)
{
    auto *layout = new Layout;
    layout->setContentsMargins({});
    layout->setSpacing(spacing);
    for (const Item &item : items) {
        if (const auto *widget = std::get_if<QWidget *>(&item.content))
            layout->addWidget(*widget, item.stretch, item.alignment);
        else if (const auto *inner = std::get_if<QLayout *>(&item.content))
            layout->addLayout(*inner, item.stretch);
        else
            layout->addStretch(item.stretch);
    }
    return layout;
}

} // namespace

QHBoxLayout *row(std::initializer_list<Item> items, int spacing)
{
    return filled<QHBoxLayout>(items, spacing);
}

QVBoxLayout *column(std::initializer_list<Item> items, int spacing)
{
    return filled<QVBoxLayout>(items, spacing);
}

QHBoxLayout *withWidgets(QHBoxLayout *layout, std::initializer_list<QWidget *> widgets)
{
    for (QWidget *widget : widgets)
        layout->addWidget(widget);
    return layout;
}

QLayout *padded(QLayout *layout, int horizontal, int vertical)
{
    layout->setContentsMargins(horizontal, vertical, horizontal, vertical);
    return layout;
}

QWidget *widgetOf(QLayout *layout)
{
    auto *widget = new QWidget;
    widget->setLayout(layout);
    return widget;
}

QFrame *frame(const char *role, QLayout *content)
{
    auto *made = new QFrame;
    made->setProperty("role", role);
    if (content)
        made->setLayout(content);
    return made;
}

QFrame *card(QLayout *content)
{
    return frame("card", padded(content, space::card, space::group));
}

QScrollArea *scrolling(QLayout *content)
{
    auto *area = new QScrollArea;
    area->setWidget(widgetOf(content));
    area->setWidgetResizable(true);
    area->setFocusPolicy(Qt::NoFocus);
    return area;
}

void clearLayout(QLayout *layout)
{
    while (const std::unique_ptr<QLayoutItem> item{layout->takeAt(0)}) {
        if (QWidget *widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        } else if (item->layout()) {
            clearLayout(item->layout());
        }
    }
}

QSize fittingTheScreen(const QWidget *window, QSize wanted)
{
    constexpr QSize frame(16, 48);
    return wanted.boundedTo(window->screen()->availableSize() - frame);
}

} // namespace countersign::ui
