#include "ui/widgets/layouts.h"

#include <QScrollArea>
#include <QSplitter>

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

void collectTabStops(QWidget *widget, QWidgetList &stops);

void collectTabStops(const QLayout *layout, QWidgetList &stops)
{
    for (int i = 0; layout && i < layout->count(); ++i) {
        if (QWidget *widget = layout->itemAt(i)->widget())
            collectTabStops(widget, stops);
        else
            collectTabStops(layout->itemAt(i)->layout(), stops);
    }
}

void collectTabStops(QWidget *widget, QWidgetList &stops)
{
    if (const auto *area = qobject_cast<QScrollArea *>(widget)) {
        collectTabStops(area->widget(), stops);
    } else if (const auto *splitter = qobject_cast<QSplitter *>(widget)) {
        for (int i = 0; i < splitter->count(); ++i)
            collectTabStops(splitter->widget(i), stops);
    } else if ((widget->focusPolicy() & Qt::TabFocus) != 0) {
        stops.append(widget);
    } else {
        collectTabStops(widget->layout(), stops);
    }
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

void orderTabsByLayout(QWidget *window)
{
    QWidgetList stops;
    collectTabStops(window->layout(), stops);
    for (qsizetype i = 1; i < stops.size(); ++i)
        QWidget::setTabOrder(stops[i - 1], stops[i]);
}

} // namespace countersign::ui
