#pragma once

#include <QStringList>

#include <functional>

class QWidget;

namespace countersign::ui {

struct Question {
    QString title;
    QString text;
    QStringList items; // Listed under the text.
    QString action;    // The button that says yes.
    bool isDestructive = false;
};

// Returns at once. The focus starts on the button that says no.
void ask(QWidget *parent, const Question &question, const std::function<void()> &onYes);

} // namespace countersign::ui
