#include "ui/connections/connection_dialog.h"

#include "mcp/settings/settings_json.h"
#include "ui/connections/dsn_form.h"
#include "ui/connections/findings_view.h"
#include "ui/connections/policy_form.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/keyboard.h"
#include "ui/widgets/question.h"

#include <QScrollArea>

namespace countersign::ui {

ConnectionDialog::ConnectionDialog(AppState &state, const ConnectionSettings &connection,
                                   QWidget *parent)
    : QDialog(parent),
      m_state(state),
      m_previousName(connection.name),
      m_dsnVariable(connection.dsnEnv),
      m_storedDsn(fail(Error::Code::Unavailable, "The DSN is still being read.")),
      m_hasNewDsn(connection.name.empty()),
      m_dsn(new DsnForm),
      m_policy(new PolicyForm(state.settings(), connection)),
      m_findings(new FindingsView(state)),
      m_problem(new Banner),
      m_storage(paragraph()),
      m_save(button("&Save", [this] { save(); }, "primary"))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(m_previousName.empty() ? "Add connection" : "Edit connection");
    QPushButton *test = button(
        "&Test", [this] { m_findings->test(currentDsn(), m_policy->connection()); }, "", "pulse");
    QFrame *policyCard = card(column({m_policy}));
    policyCard->setFixedWidth(330);
    QScrollArea *forms =
        scrolling(padded(column({label(windowTitle(), "headline"),
                                 {row({{card(column({m_dsn})), 1}, policyCard}, 12), 1}},
                                14),
                         24, space::card));
    QLayout *buttons = row({test,
                            {padded(row({m_storage}), space::related, 0), 1},
                            button("Cancel", [this] { reject(); }),
                            m_save});
    setLayout(column(
        {{forms, 1}, frame("footer", padded(column({m_findings, m_problem, buttons}, 10), 24, 14))},
        0));
    resize(fittingTheScreen(this, {920, 680}));
    orderTabsByLayout(this);
    m_save->setDefault(true);

    connect(m_dsn, &DsnForm::edited, this, [this] {
        m_hasNewDsn = true;
        m_policy->suggestName(m_dsn->suggestedName());
        m_findings->clear();
        m_problem->clear();
        showWhereDsnGoes();
    });
    // Whether the account may do too much depends on it.
    connect(m_policy, &PolicyForm::accessChanged, m_findings, &FindingsView::clear);
    connect(&state, &AppState::settingsChanged, this, &ConnectionDialog::showWhereDsnGoes);
    showWhereDsnGoes();
    if (!m_previousName.empty())
        loadDsn();
}

void ConnectionDialog::loadDsn()
{
    m_dsn->setEnabled(false);
    m_state.configuration().readDsn(
        m_previousName, [self = QPointer(this)](const Result<Dsn> &dsn) {
            if (!self)
                return;
            self->m_storedDsn = dsn;
            self->m_dsn->setEnabled(self->m_dsnVariable.empty());
            if (dsn)
                self->m_dsn->setDsn(*dsn);
            else
                self->m_problem->set(Tone::Warning, revealed(dsn.error().message));
            self->showWhereDsnGoes();
        });
}

void ConnectionDialog::showWhereDsnGoes()
{
    if (!m_dsnVariable.empty())
        m_storage->setText(QString("The DSN comes from the variable %1.").arg(qt(m_dsnVariable)));
    else if (m_dsn->dialect() == sql::Dialect::Sqlite || !m_hasNewDsn)
        m_storage->clear();
    else if (m_state.configuration().keychainState() == Configuration::KeychainState::Absent)
        m_storage->setText(
            "There is no keychain here, so the DSN is kept only until Countersign quits.");
    else
        m_storage->setText("The DSN goes into the system keychain, never into a file.");
}

Result<Dsn> ConnectionDialog::currentDsn() const
{
    return m_hasNewDsn ? m_dsn->dsn() : m_storedDsn;
}

void ConnectionDialog::save()
{
    const ConnectionSettings connection = m_policy->connection();
    const ConnectionSettings *namesake = m_state.settings().connection(connection.name);
    const Result<Dsn> dsn = currentDsn();
    if (m_hasNewDsn && !dsn)
        return m_problem->report(fail(dsn.error()));
    if (const Result<> valid = checkName(connection.name); !valid)
        return m_problem->report(valid);
    if (namesake && namesake->name != m_previousName)
        return m_problem->set(Tone::Danger, "There is a connection of that name already.");

    // From the first stored DSN on, what is in effect counts as confirmed. The form shows the
    // clients, but not the extensions, which run inside this process.
    const std::vector<std::string> rights = m_state.configuration().confirmedByFirstDsn();
    if (rights.empty() || m_state.settings().extensions.empty() || !m_hasNewDsn
        || dsn->dialect == sql::Dialect::Sqlite)
        return store();
    Question question{.title = "Store your first DSN?",
                      .text = "From now on, rights that are raised outside this window stay off "
                              "until you confirm them. "
                              "These are in effect already, and will count as confirmed.",
                      .action = "Store it"};
    std::ranges::transform(rights, std::back_inserter(question.items), revealed);
    ask(this, question, [this] { store(); });
}

void ConnectionDialog::store()
{
    const ConnectionSettings connection = m_policy->connection();
    m_save->setEnabled(false);
    m_state.configuration().saveConnection(
        m_previousName, connection, m_hasNewDsn ? std::optional(*currentDsn()) : std::nullopt,
        m_policy->clients(),
        [self = QPointer(this), name = connection.name](const Result<> &outcome) {
            if (!self)
                return;
            self->m_save->setEnabled(true);
            self->m_problem->report(outcome);
            if (!outcome)
                return;
            emit self->saved(name);
            self->accept();
        });
}

} // namespace countersign::ui
