#include "ui/shell/sidebar.h"

#include "ui/state/app_state.h"
#include "ui/widgets/controls.h"

#include <QActionGroup>
#include <QButtonGroup>
#include <QMenu>
#include <QShortcut>

namespace countersign::ui {
namespace {

QPushButton *navigationButton(const QString &title, const QString &iconName)
{
    QPushButton *made = button(" " + title, {}, "navigation", iconName);
    made->setAccessibleName(title);
    made->setIconSize({18, 18});
    return made;
}

QPushButton *appearanceButton()
{
    QPushButton *made = navigationButton("Appearance", "contrast");
    auto *menu = new QMenu(made);
    auto *group = new QActionGroup(menu);
    for (const char *name : {"As the desktop", "Light", "Dark"}) {
        const auto choice = Appearance(group->actions().size());
        QAction *action =
            group->addAction(menu->addAction(name, [choice] { setAppearance(choice); }));
        action->setCheckable(true);
        action->setChecked(choice == appearance());
    }
    QObject::connect(made, &QPushButton::clicked, menu, [made, menu] {
        menu->popup(made->mapToGlobal(QPoint(0, -menu->sizeHint().height())));
    });
    return made;
}

QPushButton *waitingButton(WaitingApprovals &approvals)
{
    QPushButton *made =
        button({}, [&approvals] { emit approvals.reviewRequested(); }, "primary", "clock");
    made->hide();
    QObject::connect(&approvals, &WaitingApprovals::changed, made, [made, &approvals] {
        const size_t count = approvals.entries().size();
        made->setText(count == 1 ? " Review 1 &write" : QString(" Review %1 &writes").arg(count));
        made->setVisible(count > 0);
    });
    return made;
}

QLayout *serverLine(AppState &state)
{
    auto *mark = new IconView(iconFor(Tone::Neutral), 18);
    QLabel *text = label("Starting…", "muted");
    QObject::connect(&state, &AppState::statusChanged, text, [&state, mark, text] {
        const int port = state.http().port;
        mark->setIcon(iconFor(port != 0 ? Tone::Success : Tone::Danger));
        text->setText(port != 0 ? QString("Serving on port %1").arg(port) : "HTTP is off");
    });
    return padded(row({mark, {text, 1}}, 11), 11, 6);
}

} // namespace

Sidebar::Sidebar(AppState &state) : m_pages(new QButtonGroup(this)), m_buttons(column({}, 2))
{
    setProperty("role", "sidebar");
    setAccessibleName("Pages");
    setFixedWidth(212);
    QLayout *brand =
        padded(row({new IconView(logo(), 28), {label("Countersign", "heading"), 1}}, 10), 6, 12);
    setLayout(padded(column({brand, m_buttons, Stretch(), waitingButton(state.approvals()),
                             column({appearanceButton(), serverLine(state)}, 2)}),
                     12, 12));
    connect(m_pages, &QButtonGroup::idToggled, this, [this](int page, bool isChosen) {
        if (isChosen)
            emit pageChosen(page);
    });
}

void Sidebar::addPage(const QString &title, const QString &iconName)
{
    const int page = m_buttons->count();
    const QKeySequence keys(Qt::CTRL | Qt::Key(Qt::Key_1 + page));
    QPushButton *entry = navigationButton(title, iconName);
    entry->setCheckable(true);
    entry->setChecked(page == 0);
    entry->setToolTip(keys.toString(QKeySequence::NativeText));
    // Or a click would pass the old page's focus on, as a ring on the new page's first control.
    connect(entry, &QPushButton::pressed, this, [this, entry] {
        if (!entry->hasFocus())
            window()->setFocus();
    });
    m_pages->addButton(entry, page);
    m_buttons->addWidget(entry);
    new QShortcut(keys, this, [this, page] { choose(page); });
}

void Sidebar::choose(int page)
{
    m_pages->button(page)->setChecked(true);
}

} // namespace countersign::ui
