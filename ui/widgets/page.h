#pragma once

#include "ui/widgets/layouts.h"

// What the window's pages are made of.
namespace countersign::ui {

// What a screen shows in place of content that it does not have yet.
QWidget *emptyState(const QString &iconName, const QString &title, const QString &explanation,
                    std::initializer_list<QWidget *> actions = {});
QLayout *pageHeader(const QString &title, const QString &explanation,
                    std::initializer_list<QWidget *> actions = {});
// Cards under a header. They scroll, and stay narrow enough to read.
QLayout *cardPage(QLayout *header, std::initializer_list<Item> cards);

} // namespace countersign::ui
