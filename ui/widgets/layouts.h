#pragma once

#include "ui/style/theme.h"

#include <QBoxLayout>

#include <variant>

class QFrame;
class QScrollArea;

namespace countersign::ui {

struct Stretch {};

// A widget or layout, with how much of the spare room it takes.
struct Item {
    Item(QWidget *widget, int stretch = 0, Qt::Alignment alignment = {})
        : content(widget), stretch(stretch), alignment(alignment)
    {
    }
    Item(QLayout *layout, int stretch = 0) : content(layout), stretch(stretch) {}
    Item(Stretch) : stretch(1) {}

    std::variant<Stretch, QWidget *, QLayout *> content;
    int stretch;
    Qt::Alignment alignment;
};

QHBoxLayout *row(std::initializer_list<Item> items, int spacing = space::related);
QVBoxLayout *column(std::initializer_list<Item> items, int spacing = space::related);
QHBoxLayout *withWidgets(QHBoxLayout *layout, std::initializer_list<QWidget *> widgets);
QLayout *padded(QLayout *layout, int horizontal, int vertical);

QWidget *widgetOf(QLayout *layout);
// `role` picks the look in theme.qss.
QFrame *frame(const char *role, QLayout *content = nullptr);
QFrame *card(QLayout *content);
QScrollArea *scrolling(QLayout *content);

// Safe from inside a signal of one of its widgets.
void clearLayout(QLayout *layout);
// Leaves room for the window's title bar.
[[nodiscard]] QSize fittingTheScreen(const QWidget *window, QSize wanted);

} // namespace countersign::ui
