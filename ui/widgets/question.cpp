#include "ui/widgets/question.h"

#include "ui/widgets/controls.h"

#include <QDialog>
#include <QScrollArea>

namespace countersign::ui {

void ask(QWidget *parent, const Question &question, const std::function<void()> &onYes)
{
    constexpr qsizetype itemsWithoutScrolling = 6;
    auto *dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(question.title);
    dialog->setFixedWidth(480);

    QVBoxLayout *body =
        column({paragraph(question.title, "headline"), paragraph(question.text)}, 10);
    if (!question.items.isEmpty()) {
        QVBoxLayout *list = column({}, 10);
        for (const QString &item : question.items)
            list->addLayout(row({{new IconView(icon("key", Tone::Warning), 16), 0, Qt::AlignTop},
                                 {paragraph(item, ""), 1}},
                                10));
        if (question.items.size() <= itemsWithoutScrolling) {
            body->addWidget(card(list));
        } else {
            QScrollArea *area = scrolling(list);
            area->setMinimumHeight(280);
            area->setFocusPolicy(Qt::TabFocus);
            area->setAccessibleName(QString("All %1 items").arg(question.items.size()));
            body->addWidget(card(column({label(area->accessibleName(), "caption"), area})));
        }
    }

    QPushButton *no = button("Cancel", [dialog] { dialog->reject(); });
    QPushButton *yes = button(
        "&" + question.action, [dialog] { dialog->accept(); },
        question.isDestructive ? "danger" : "primary");
    dialog->setLayout(column(
        {padded(body, 24, space::card), frame("footer", padded(row({Stretch(), no, yes}), 24, 14))},
        0));
    dialog->resize(dialog->width(), dialog->heightForWidth(dialog->width()));
    no->setDefault(true);
    no->setFocus();
    QObject::connect(dialog, &QDialog::accepted, parent, onYes);
    dialog->open();
}

} // namespace countersign::ui
