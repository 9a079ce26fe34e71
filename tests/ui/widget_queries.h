#pragma once

#include "tests/support/testing.h"

#include <QWidget>

// Tests find controls as a screen reader does: by accessible name, among those on the screen.
namespace countersign::testing {

// Waits for it. If none comes, the test run ends.
[[nodiscard]] QWidget *findNamed(const QWidget *root, const QString &name, const QMetaObject &type);

template <typename Widget = QWidget>
[[nodiscard]] Widget *named(const QWidget *root, const QString &name)
{
    return static_cast<Widget *>(findNamed(root, name, Widget::staticMetaObject));
}

void press(const QWidget *root, const QString &buttonName);
void type(const QWidget *root, const QString &fieldName, const QString &text);
// All that the labels and text views on the screen say.
[[nodiscard]] QString visibleText(const QWidget *root);
// The class names of controls that the keyboard reaches and that have no accessible name.
[[nodiscard]] QStringList unnamedControls(const QWidget *root);

} // namespace countersign::testing

#define VERIFY_SHOWS(root, text)                                                                   \
    QTRY_VERIFY2_WITH_TIMEOUT(visibleText(root).contains(text), qPrintable(visibleText(root)),     \
                              20'000)
