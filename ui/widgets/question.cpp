#include "ui/widgets/question.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/dialog_frame.h"
#include "ui/widgets/phrases.h"

namespace countersign::ui {

void ask(QWidget *parent, const Question &question, const std::function<void()> &onYes)
{
    auto *dialog = new DialogFrame(question.title, parent);
    QVBoxLayout *body = column({paragraph(question.text)}, 10);
    if (!question.items.isEmpty()) {
        // The count tells that there is more than fits.
        QVBoxLayout *list =
            column({label(countText(question.items.size(), "item", "items"), "caption")}, 10);
        for (const QString &item : question.items)
            list->addLayout(row({{new IconView(icon("key", Tone::Warning), 16), 0, Qt::AlignTop},
                                 {paragraph(item, ""), 1}},
                                10));
        QFrame *items = card(list);
        items->setAccessibleName(question.items.join(' '));
        items->setFocusPolicy(Qt::TabFocus); // For scrolling with the keyboard.
        body->addWidget(items);
    }
    body->addStretch();

    QPushButton *no = button("Cancel", [dialog] { dialog->reject(); });
    QPushButton *yes = button(
        "&" + question.action, [dialog] { dialog->accept(); },
        question.isDestructive ? "danger" : "primary");
    QObject::connect(dialog, &QDialog::accepted, parent, onYes);
    dialog->open(body, {no, yes}, 500);
    no->setDefault(true);
    no->setFocus();
}

} // namespace countersign::ui
