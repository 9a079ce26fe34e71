#include "ui/shell/sidebar.h"

#include "ui/state/app_state.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/phrases.h"

#include <QActionGroup>
#include <QButtonGroup>
#include <QMenu>
#include <QShortcut>

namespace countersign::ui {
namespace {

QPushButton *navigationButton(const QString &title, const QString &iconName)
{
    QPushButton *made = button({}, {}, "navigation", iconName);
    made->setToolTip(title);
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

} // namespace

Sidebar::Sidebar(AppState &state)
    : m_state(state),
      m_pages(new QButtonGroup(this)),
      m_buttons(column({}, 2)),
      m_brand(label("Countersign", "heading")),
      m_waiting(button(
          {}, [&state] { emit state.approvals().reviewRequested(); }, "primary", "clock")),
      m_appearance(appearanceButton()),
      m_serverMark(new IconView(iconFor(Tone::Neutral), 18)),
      m_server(label("Starting…", "muted"))
{
    setProperty("role", "sidebar");
    setAccessibleName("Pages");
    m_waiting->setObjectName("waiting");
    QLayout *brand = padded(row({new IconView(logo(), 28), {m_brand, 1}}, 10), 6, 12);
    QLayout *server = padded(row({m_serverMark, {m_server, 1}}, 11), 11, 6);
    setLayout(
        padded(column({brand, m_buttons, Stretch(), m_waiting, column({m_appearance, server}, 2)}),
               12, 12));
    connect(&state, &AppState::statusChanged, this, &Sidebar::showServer);
    connect(&state.approvals(), &WaitingApprovals::changed, this, &Sidebar::showWaiting);
    connect(m_pages, &QButtonGroup::idToggled, this, [this](int page, bool isChosen) {
        // Tab stops at the open page, and the arrow keys move on from there.
        m_pages->button(page)->setFocusPolicy(isChosen ? Qt::TabFocus : Qt::NoFocus);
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
    entry->setFocusPolicy(page == 0 ? Qt::TabFocus : Qt::NoFocus);
    entry->setToolTip(QString("%1 (%2)").arg(title, keys.toString(QKeySequence::NativeText)));
    // Or a click would pass the old page's focus on, as a ring on the new page's first control.
    connect(entry, &QPushButton::pressed, this, [this, entry] {
        if (!entry->hasFocus())
            window()->setFocus();
    });
    m_pages->addButton(entry, page);
    m_buttons->addWidget(entry);
    new QShortcut(keys, this, [this, page] {
        choose(page);
        emit pageChosenByKey();
    });
}

void Sidebar::choose(int page)
{
    m_pages->button(page)->setChecked(true);
}

void Sidebar::setCompact(bool isCompact)
{
    m_isCompact = isCompact;
    setFixedWidth(isCompact ? 65 : 212);
    m_brand->setHidden(isCompact);
    m_server->setHidden(isCompact);
    const QList<QAbstractButton *> entries = m_pages->buttons() << m_appearance;
    for (QAbstractButton *entry : entries)
        entry->setText(isCompact ? "" : "  " + entry->accessibleName());
    showWaiting();
}

void Sidebar::showServer()
{
    const int port = m_state.http().port;
    m_server->setText(port != 0 ? QString("Serving on port %1").arg(port) : "HTTP is off");
    m_serverMark->setIcon(iconFor(port != 0 ? Tone::Success : Tone::Danger));
    m_serverMark->setToolTip(m_server->text());
}

void Sidebar::showWaiting()
{
    const qsizetype count = std::ssize(m_state.approvals().entries());
    m_waiting->setAccessibleName("Review " + countText(count, "write", "writes"));
    m_waiting->setToolTip(m_waiting->accessibleName() + " (Alt+W)");
    m_waiting->setText(m_isCompact ? "" : " Review " + countText(count, "&write", "&writes"));
    m_waiting->setShortcut(Qt::ALT | Qt::Key_W);
    m_waiting->setVisible(count > 0);
}

} // namespace countersign::ui
