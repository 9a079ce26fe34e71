#include "ui/widgets/page.h"

#include "ui/widgets/controls.h"

#include <QScrollArea>

namespace countersign::ui {

QWidget *emptyState(const QString &iconName, const QString &title, const QString &explanation,
                    std::initializer_list<QWidget *> actions)
{
    QLabel *text = paragraph(explanation);
    text->setAlignment(Qt::AlignCenter);
    text->setMaximumWidth(400);
    QHBoxLayout *buttons = withWidgets(row({Stretch()}), actions);
    buttons->addStretch(1);
    return widgetOf(
        padded(column({Stretch(),
                       {new IconView(icon(iconName, Tone::Accent), 36), 0, Qt::AlignHCenter},
                       {label(title, "heading"), 0, Qt::AlignHCenter},
                       row({Stretch(), {text, 100}, Stretch()}, 0),
                       padded(buttons, 0, space::related),
                       Stretch()}),
               space::card, space::related));
}

QLayout *pageHeader(const QString &title, const QString &explanation,
                    std::initializer_list<QWidget *> actions)
{
    return withWidgets(
        row({{column({label(title, "title"), paragraph(explanation)}, space::tight), 1}}), actions);
}

QLayout *cardPage(QLayout *header, std::initializer_list<Item> cards)
{
    QWidget *content = widgetOf(column({header, column(cards, 12), Stretch()}, space::card));
    content->setMaximumWidth(1000);
    QHBoxLayout *leftAligned = row({{content, 1}}, 0);
    leftAligned->addStretch(0);
    return column({scrolling(padded(leftAligned, space::page, 24))});
}

} // namespace countersign::ui
