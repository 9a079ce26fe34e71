#include "ui/activity/filter_bar.h"

#include "mcp/access/window_client.h"
#include "ui/state/app_state.h"
#include "ui/widgets/controls.h"

#include <QComboBox>
#include <QLineEdit>
#include <QShortcut>

namespace countersign::ui {
namespace {

QComboBox *filterChoice(const QString &accessibleName, const QStringList &items)
{
    auto *made = new QComboBox;
    made->setAccessibleName(accessibleName);
    made->addItems(items);
    made->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    made->setFixedWidth(made->fontMetrics().horizontalAdvance(items.front()) + 56);
    return made;
}

// Names stay once listed, since the log remembers what the settings no longer have.
template <typename Named>
void addNames(QComboBox *choice, const std::vector<Named> &all)
{
    for (const Named &one : all) {
        if (choice->findData(qt(one.name)) < 0)
            choice->addItem(qt(one.name), qt(one.name));
    }
}

} // namespace

FilterBar::FilterBar(AppState &state)
    : m_text(lineEdit("Search the log", "Search SQL, values, errors…")),
      m_show(filterChoice("Show", {"Everything", "Reads", "Writes", "Changes", "Problems"})),
      m_client(filterChoice("Client", {"All clients"})),
      m_connection(filterChoice("Connection", {"All connections"})),
      m_period(filterChoice("Period",
                            {"At any time", "Last hour", "Last day", "Last week", "Last 30 days"}))
{
    m_text->setMaxLength(500);
    m_text->addAction(icon("search"), QLineEdit::LeadingPosition);
    m_client->addItem(windowClientName, windowClientName);
    setLayout(row({{m_text, 1}, m_show, m_client, m_connection, m_period}));

    const auto listNames = [this, &state] {
        addNames(m_client, state.settings().clients);
        addNames(m_connection, state.settings().connections);
    };
    listNames();
    connect(&state, &AppState::settingsChanged, this, listNames);
    connect(m_text, &QLineEdit::textChanged, this, &FilterBar::changed);
    for (const QComboBox *choice : {m_show, m_client, m_connection, m_period})
        connect(choice, &QComboBox::currentIndexChanged, this, &FilterBar::changed);
    new QShortcut(QKeySequence::Find, this, [this] {
        m_text->setFocus();
        m_text->selectAll();
    });
}

AuditFilter FilterBar::filter() const
{
    constexpr int hours[] = {0, 1, 24, 7 * 24, 30 * 24};
    AuditFilter made{.text = m_text->text().trimmed().toStdString(),
                     .client = m_client->currentData().toString().toStdString(),
                     .connection = m_connection->currentData().toString().toStdString(),
                     .show = AuditFilter::Show(m_show->currentIndex())};
    if (m_period->currentIndex() > 0)
        made.since = AuditEntry::Clock::now() - std::chrono::hours(hours[m_period->currentIndex()]);
    return made;
}

void FilterBar::clear()
{
    m_text->clear();
    for (QComboBox *choice : {m_show, m_client, m_connection, m_period})
        choice->setCurrentIndex(0);
}

} // namespace countersign::ui
