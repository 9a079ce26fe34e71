#include "ui/extensions/extension_dialogs.h"
#include "ui/widgets/code_view.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialog_frame.h"

#include <QTimer>

namespace countersign::ui {

void openExtensionLog(const ExtensionStatus &status, QWidget *parent)
{
    auto *dialog = new DialogFrame("Log of " + revealed(status.manifest.name), parent);
    auto *view = new CodeView("Log");
    view->setPlaceholderText(
        "Nothing yet. What it prints and logs, and why its calls fail, appears here.");

    auto follow = [view, activity = status.activity, shown = 0LL]() mutable {
        if (view->textCursor().hasSelection() || shown == activity->linesLogged)
            return;
        shown = activity->linesLogged;
        view->setPlainText(revealed(activity->logText()));
        view->moveCursor(QTextCursor::End);
    };
    follow();
    auto *timer = new QTimer(dialog);
    timer->callOnTimeout(follow);
    timer->start(500);
    dialog->open(column({view}),
                 {copyButton("Copy the log", [view] { return view->toPlainText(); }),
                  button("Close", [dialog] { dialog->reject(); })},
                 780, 520);
}

} // namespace countersign::ui
