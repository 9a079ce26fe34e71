#include "ui/connections/schema_browser.h"

#include "mcp/tools/name_search.h"
#include "mcp/tools/schema_tools.h"
#include "ui/connections/schema_model.h"
#include "ui/state/app_state.h"
#include "ui/widgets/controls.h"

#include <QHeaderView>
#include <QLineEdit>
#include <QShortcut>
#include <QTimer>
#include <QTreeView>

namespace countersign::ui {

SchemaBrowser::SchemaBrowser(AppState &state)
    : m_state(state),
      m_filter(lineEdit("Find a table", "Find a table")),
      m_model(new SchemaModel(this)),
      m_tree(new QTreeView),
      m_message(paragraph())
{
    m_filter->addAction(icon("search"), QLineEdit::LeadingPosition);
    m_tree->setAccessibleName("Tables");
    m_tree->setModel(m_model);
    m_tree->setHeaderHidden(true);
    m_tree->setUniformRowHeights(true);
    m_tree->setExpandsOnDoubleClick(false);
    m_tree->setIndentation(14);
    m_tree->header()->setStretchLastSection(false);
    m_tree->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_tree->setColumnWidth(1, 72);
    m_message->setAlignment(Qt::AlignCenter);
    QPushButton *refresh = iconButton("refresh", "Read the tables again", [this] { reload(); });
    setLayout(
        padded(column({row({{m_filter, 1}, refresh}, space::tight), {m_tree, 1}, {m_message, 1}}),
               10, 12));

    new QShortcut(QKeySequence::Find, this, [this] {
        m_filter->setFocus();
        m_filter->selectAll();
    });
    connect(m_filter, &QLineEdit::textChanged, this, &SchemaBrowser::showMatchingTables);
    connect(m_model, &SchemaModel::descriptionWanted, this, &SchemaBrowser::describe);
    connect(m_tree, &QTreeView::activated, this,
            [this](const QModelIndex &index) { emit tableChosen(m_model->tableAt(index)); });
}

void SchemaBrowser::setConnection(const std::string &name)
{
    m_connection = name;
    m_filter->clear();
    reload();
}

void SchemaBrowser::showEvent(QShowEvent *)
{
    readIfStale();
}

void SchemaBrowser::reload()
{
    ++m_serial;
    m_call.cancel();
    m_tables.clear();
    m_model->setTables({});
    showMessage("Reading the tables…");
    m_isStale = true;
    // One change can ask several times, and each reading that is cancelled would be in the log.
    QTimer::singleShot(0, this, &SchemaBrowser::readIfStale);
}

void SchemaBrowser::readIfStale()
{
    if (!m_isStale || !isVisible() || m_connection.empty())
        return;
    m_isStale = false;
    m_context = m_call.start("list_tables");
    const auto work = [&database = m_state.service().database(), call = m_context,
                       connection = m_connection] {
        return fromCatalog(
            database, call, connection,
            [](Catalog &catalog, const ConnectionSettings &) { return sortedTables(catalog); });
    };
    m_state.inBackground(
        this, work, [this, serial = m_serial](const Result<std::vector<TableSummary>> &tables) {
            if (serial != m_serial)
                return;
            if (!tables)
                return showMessage("The tables cannot be read.");
            m_tables = *tables;
            showMatchingTables();
        });
}

void SchemaBrowser::describe(const TableSummary &table)
{
    m_context.operation = "describe_table";
    const auto work = [&database = m_state.service().database(), call = m_context,
                       connection = m_connection, table] {
        return fromCatalog(database, call, connection,
                           [&table](Catalog &catalog, const ConnectionSettings &) {
                               return describeOne(catalog, table);
                           });
    };
    m_state.inBackground(
        this, work,
        [this, serial = m_serial, name = table.id](const Result<TableDescription> &description) {
            if (serial == m_serial)
                m_model->setDescription(description, name);
        });
}

void SchemaBrowser::showMatchingTables()
{
    const std::string pattern = m_filter->text().toStdString();
    std::vector<TableSummary> matching;
    std::ranges::copy_if(m_tables, std::back_inserter(matching),
                         [&pattern](const TableSummary &table) {
                             return matchesPattern(pattern, table.id.schema, table.id.name);
                         });
    m_model->setTables(matching);
    // Tables have no type beside them, so their names get the whole width.
    for (int row = 0; row < int(matching.size()); ++row)
        m_tree->setFirstColumnSpanned(row, {}, true);
    showMessage(!matching.empty()  ? ""
                : m_tables.empty() ? "There are no tables."
                                   : "No table has such a name.");
}

void SchemaBrowser::showMessage(const QString &message)
{
    m_message->setText(message);
    m_message->setVisible(!message.isEmpty());
    m_tree->setVisible(message.isEmpty());
}

} // namespace countersign::ui
