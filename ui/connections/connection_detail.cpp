#include "ui/connections/connection_detail.h"

#include "mcp/sql/lexer.h"
#include "ui/connections/findings_view.h"
#include "ui/connections/query_console.h"
#include "ui/connections/schema_browser.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/phrases.h"
#include "ui/widgets/pill.h"
#include "ui/widgets/question.h"

#include <QSplitter>

namespace countersign::ui {
namespace {

QString locationOf(const ConnectionRow &row)
{
    if (row.state.dialect)
        return titleOf(*row.state.dialect) + "  ·  " + revealed(row.state.summary);
    if (row.settings.isInKeychain())
        return "Its DSN is in the keychain";
    return row.settings.dsnEnv.empty() ? revealed(row.settings.dsn)
                                       : "Its DSN is in the variable " + qt(row.settings.dsnEnv);
}

} // namespace

ConnectionDetail::ConnectionDetail(AppState &state)
    : m_state(state),
      m_name(new ElidedLabel({}, "headline")),
      m_location(new ElidedLabel({}, "muted")),
      m_environment(new Pill),
      m_reach(new Pill),
      m_notice(new Banner),
      m_problem(new Banner),
      m_findings(new FindingsView(state)),
      m_schema(new SchemaBrowser(state)),
      m_console(new QueryConsole(state))
{
    auto *splitter = new QSplitter;
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(m_schema);
    splitter->addWidget(m_console);
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({200, 400});

    QLayout *title = column({row({m_name, m_environment, m_reach, Stretch()}), m_location}, 2);
    QLayout *header = row({{title, 1},
                           button(
                               "&Test", [this] { test(); }, "", "pulse"),
                           button(
                               "&Edit", [this] { emit editRequested(); }, "", "edit"),
                           iconButton("trash", "Remove this connection", [this] { remove(); })});
    setLayout(column({header,
                      m_notice,
                      m_problem,
                      m_findings,
                      {frame("card", padded(column({splitter}), 1, 3)), 1}},
                     12));

    connect(m_schema, &SchemaBrowser::tableChosen, this, &ConnectionDetail::preview);
    connect(m_findings, &FindingsView::tested, this, [this](bool wasReached) {
        if (!m_row.state.problem.empty())
            m_notice->clear();
        // A test has a session of its own. This brings the live state, which is the pool's, up to
        // date.
        if (wasReached != (m_row.state.reach == ConnectionState::Reach::Reachable))
            m_schema->reload();
    });
}

void ConnectionDetail::set(const ConnectionRow &row)
{
    const ConnectionRow previous = std::exchange(m_row, row);
    m_name->setText(qt(row.settings.name));
    m_location->setText(locationOf(row));
    m_environment->set(titleOf(row.settings.environment), toneOf(row.settings.environment));
    m_reach->set(row.stateText(), row.stateTone());
    if (row.state.dialect)
        m_console->setDialect(*row.state.dialect);
    if (previous.settings != row.settings || previous.isServed != row.isServed)
        reload();

    if (!row.isServed)
        m_notice->set(Tone::Warning,
                      "This connection is off until the notice above is dealt with.");
    else if (!row.state.problem.empty())
        m_notice->set(Tone::Danger,
                      m_findings->isHidden() ? revealed(row.state.problem) : QString());
    else if (m_state.configuration().isInMemoryOnly(row.settings.name))
        m_notice->set(
            Tone::Warning,
            "There is no keychain here, so this DSN is kept only until Countersign quits.");
    else
        m_notice->clear();
}

void ConnectionDetail::reload()
{
    m_findings->clear();
    m_problem->clear();
    m_console->setConnection(m_row.settings.name);
    m_schema->setConnection(m_row.settings.name);
}

void ConnectionDetail::test()
{
    // Even testing runs what the DSN names, such as an ODBC driver.
    if (!m_row.isServed)
        return;
    m_findings->showProgress();
    m_state.configuration().readDsn(
        m_row.settings.name,
        [self = QPointer(this), settings = m_row.settings](const Result<Dsn> &dsn) {
            if (self && self->m_row.settings == settings)
                self->m_findings->test(dsn, settings);
        });
}

void ConnectionDetail::remove()
{
    const Question question{
        .title = QString("Remove %1?").arg(qt(m_row.settings.name)),
        .text =
            QString("Agents lose it at once%1. The database itself is not touched.")
                .arg(m_row.settings.isInKeychain() ? ", and its DSN is deleted from the keychain"
                                                   : ""),
        .action = "Remove",
        .isDestructive = true};
    ask(this, question, [this, name = m_row.settings.name] {
        m_state.configuration().removeConnection(name, m_problem->reporter());
    });
}

void ConnectionDetail::preview(const TableSummary &table)
{
    const sql::Dialect dialect = m_row.state.dialect.value_or(sql::Dialect::Sqlite);
    const char quote = dialect == sql::Dialect::MySql ? '`' : '"';
    const std::string schema =
        table.needsSchema ? sql::quotedName(table.id.schema, quote) + "." : "";
    // ODBC has no LIMIT that every engine knows; max_rows caps it.
    m_console->runQuery(
        qt(fmt::format("SELECT * FROM {}{}{}", schema, sql::quotedName(table.id.name, quote),
                       dialect == sql::Dialect::Odbc ? "" : " LIMIT 100")));
}

} // namespace countersign::ui
