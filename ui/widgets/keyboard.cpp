#include "ui/widgets/keyboard.h"

#include <QAbstractButton>
#include <QKeyEvent>
#include <QLayout>
#include <QScrollArea>
#include <QSplitter>

namespace countersign::ui {
namespace {

constexpr const char *workplaceName = "workplace";

class EnterPresser final : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject *button, QEvent *event) override
    {
        if (event->type() != QEvent::KeyPress)
            return false;
        const auto *key = static_cast<QKeyEvent *>(event);
        if (key->key() != Qt::Key_Return && key->key() != Qt::Key_Enter)
            return false;
        // A key that is held down must not answer the dialog that it opened.
        if (!key->isAutoRepeat())
            static_cast<QAbstractButton *>(button)->click();
        return true;
    }
};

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

void orderTabsByLayout(QWidget *window)
{
    QWidgetList stops;
    collectTabStops(window->layout(), stops);
    for (qsizetype i = 1; i < stops.size(); ++i)
        QWidget::setTabOrder(stops[i - 1], stops[i]);
}

void pressOnEnter(QAbstractButton *button)
{
    button->installEventFilter(new EnterPresser(button));
}

void markAsWorkplace(QWidget *control)
{
    control->setObjectName(workplaceName);
}

void focusWorkplace(const QWidget *page)
{
    if (auto *control = page->findChild<QWidget *>(workplaceName); control && control->isVisible())
        control->setFocus(Qt::ShortcutFocusReason);
}

} // namespace countersign::ui
