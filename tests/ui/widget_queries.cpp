#include "tests/ui/widget_queries.h"

#include <QAbstractButton>
#include <QAccessible>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace countersign::testing {
namespace {

QString nameOf(QWidget *widget)
{
    const QString own = widget->accessibleName();
    return own.isEmpty()
               ? QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).trimmed()
               : own;
}

QWidgetList visibleWidgets(const QWidget *root)
{
    QWidgetList widgets = root->findChildren<QWidget *>();
    widgets.removeIf([](const QWidget *widget) { return !widget->isVisible(); });
    return widgets;
}

} // namespace

QWidget *findNamed(const QWidget *root, const QString &name, const QMetaObject &type)
{
    QWidget *found = nullptr;
    const auto look = [&] {
        // The last is in the dialog on top, if there is one.
        for (QWidget *widget : visibleWidgets(root))
            found =
                type.cast(widget) && widget->isEnabled() && nameOf(widget) == name ? widget : found;
        return found != nullptr;
    };
    if (!QTest::qWaitFor(look, 20'000))
        qFatal("No %s named \"%s\" among: %s", type.className(), qPrintable(name),
               qPrintable(visibleText(root)));
    return found;
}

void press(const QWidget *root, const QString &buttonName)
{
    QTest::mouseClick(named<QAbstractButton>(root, buttonName), Qt::LeftButton);
}

void type(const QWidget *root, const QString &fieldName, const QString &text)
{
    auto *field = named<QLineEdit>(root, fieldName);
    field->selectAll();
    field->insert(text);
}

QString visibleText(const QWidget *root)
{
    QStringList texts;
    for (const QWidget *widget : visibleWidgets(root)) {
        if (const auto *label = qobject_cast<const QLabel *>(widget))
            texts << label->text();
        else if (const auto *plain = qobject_cast<const QPlainTextEdit *>(widget))
            texts << plain->toPlainText();
        else if (const auto *rich = qobject_cast<const QTextEdit *>(widget))
            texts << rich->toPlainText();
    }
    return texts.join('\n');
}

QStringList unnamedControls(const QWidget *root)
{
    QStringList unnamed;
    for (QWidget *widget : visibleWidgets(root)) {
        if ((widget->focusPolicy() & Qt::TabFocus) != 0 && !widget->focusProxy()
            && nameOf(widget).isEmpty())
            unnamed << widget->metaObject()->className();
    }
    return unnamed;
}

} // namespace countersign::testing
