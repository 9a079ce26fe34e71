#include "ui/connections/query_console.h"

#include "mcp/base/text.h"
#include "ui/connections/result_model.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/code_view.h"
#include "ui/widgets/keyboard.h"
#include "ui/widgets/page.h"
#include "ui/widgets/phrases.h"
#include "ui/widgets/sql_editor.h"

#include <QApplication>
#include <QClipboard>
#include <QElapsedTimer>
#include <QHeaderView>
#include <QShortcut>
#include <QStackedLayout>
#include <QTabBar>
#include <QTableView>
#include <nlohmann/json.hpp>

namespace countersign::ui {
namespace {

QTableView *makeTable(ResultModel *model)
{
    auto *table = new QTableView;
    table->setAccessibleName("Result");
    table->setModel(model);
    table->setWordWrap(false);
    table->setTabKeyNavigation(false);
    table->setSelectionMode(QTableView::SingleSelection);
    table->setHorizontalScrollMode(QTableView::ScrollPerPixel);
    table->verticalHeader()->hide();
    table->verticalHeader()->setDefaultSectionSize(28);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setResizeContentsPrecision(30);
    const auto copy = [table] {
        QApplication::clipboard()->setText(table->currentIndex().data(Qt::EditRole).toString());
    };
    new QShortcut(QKeySequence::Copy, table, copy, Qt::WidgetShortcut);
    return table;
}

} // namespace

QueryConsole::QueryConsole(AppState &state)
    : m_state(state),
      m_editor(new SqlEditor),
      m_run(button(
          {}, [this] { m_isRunning ? m_call.cancel() : run(); }, "primary")),
      m_status(new ElidedLabel({}, "muted")),
      m_views(tabs("Show the result as", {"Table", "Agent's view"})),
      m_notice(new Banner),
      m_model(new ResultModel(this)),
      m_table(makeTable(m_model)),
      m_raw(new CodeView("The reply as an agent gets it")),
      m_results(new QStackedLayout)
{
    m_editor->setPlaceholderText("SELECT …");
    m_editor->setProperty("role", "code");
    m_editor->setFixedHeight(96);
    m_run->setMinimumWidth(84);
    m_raw->setProperty("role", "bare");
    markAsWorkplace(m_editor);

    QLayout *controls =
        padded(column({m_editor, row({m_run, {m_status, 1}, m_views}, 12), m_notice}, 10), 12, 12);
    setLayout(column({controls, frame("rule"), {m_results, 1}}, 0));
    m_results->addWidget(m_table);
    m_results->addWidget(m_raw);
    m_results->addWidget(
        emptyState("table", "See what an agent sees",
                   "Write a query, or double-click a table. This console only reads."));

    connect(m_views, &QTabBar::currentChanged, this, &QueryConsole::showChosenView);
    for (const Qt::Key key : {Qt::Key_Return, Qt::Key_Enter})
        new QShortcut(Qt::CTRL | key, this, [this] { run(); });
    new QShortcut(Qt::Key_Escape, this, [this] { m_call.cancel(); });
    setConnection({});
}

void QueryConsole::setConnection(const std::string &name)
{
    m_drafts[std::exchange(m_connection, name)] = qt(m_editor->sql());
    m_editor->setPlainText(m_drafts.value(name));
    m_call.cancel();
    ++m_serial;
    present({});
}

void QueryConsole::setDialect(sql::Dialect dialect)
{
    m_editor->setDialect(dialect);
}

void QueryConsole::runQuery(const QString &text)
{
    // As an edit, so that Undo brings back what the person had written.
    m_editor->selectAll();
    m_editor->insertPlainText(text);
    run();
}

void QueryConsole::run()
{
    setRunning(true);
    const auto work = [&database = m_state.service().database(),
                       call = m_call.start("execute_query"), connection = m_connection,
                       text = m_editor->sql()] {
        QElapsedTimer timer;
        timer.start();
        Result<std::string> result = database.query(call, connection, {text});
        Reply reply{result ? std::move(*result) : failureJson(result.error()), {}, timer.elapsed()};
        reply.json = std::make_shared<const Json>(parseJson(reply.text).value_or(Json()));
        return reply;
    };
    m_state.inBackground(this, work, [this, serial = ++m_serial](const Reply &reply) {
        if (serial == m_serial)
            present(reply);
    });
}

void QueryConsole::present(const Reply &reply)
{
    setRunning(false);
    m_replyText = reply.text;
    m_model->setReply(reply.json);
    const std::string_view error = reply.json ? stringMember(*reply.json, "error") : "";
    const std::string_view warning = reply.json ? stringMember(*reply.json, "warning") : "";
    m_notice->set(error.empty() ? Tone::Warning : Tone::Danger,
                  revealed(utf8Prefix(error.empty() ? warning : error, 1000)));
    if (reply.json && error.empty())
        m_status->setText(QString("%1 in %L2 ms")
                              .arg(countText(m_model->rowCount(), "row", "rows"))
                              .arg(std::max<qint64>(reply.milliseconds, 1)));
    for (int column = 0; column < std::min(m_model->columnCount(), 100); ++column) {
        m_table->resizeColumnToContents(column);
        m_table->setColumnWidth(column, std::clamp(m_table->columnWidth(column) + 8, 56, 320));
    }
    showChosenView();
}

void QueryConsole::setRunning(bool isRunning)
{
    m_isRunning = isRunning;
    m_run->setText(isRunning ? " Stop" : " Run");
    m_run->setIcon(whiteIcon(isRunning ? "stop" : "play"));
    m_status->setText(isRunning ? "Running… Esc stops it." : "Ctrl+Enter runs it.");
}

void QueryConsole::showChosenView()
{
    const bool showsRaw = m_views->currentIndex() == 1;
    m_raw->setReply(showsRaw ? m_replyText : std::string_view());
    m_results->setCurrentIndex(m_replyText.empty() ? 2 : m_views->currentIndex());
}

} // namespace countersign::ui
