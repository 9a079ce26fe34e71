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

// Returns at once. Enter and Escape say no.
void ask(QWidget *parent, const Question &question, const std::function<void()> &onYes);

} // namespace countersign::ui
