#pragma once

#include "ui/widgets/layouts.h"

#include <QScrollArea>

namespace countersign::ui {

// A page of cards under a header. It scrolls, and stays narrow enough to read.
inline QLayout *cardPage(QLayout *header, std::initializer_list<Item> cards)
{
    QWidget *content = widgetOf(column({header, column(cards, 12), Stretch()}, space::card));
    content->setMaximumWidth(1000);
    return column({scrolling(padded(row({{content, 100}, Stretch()}, 0), space::page, 24))});
}

} // namespace countersign::ui
