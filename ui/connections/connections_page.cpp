#include "ui/connections/connections_page.h"

#include "ui/connections/connection_delegate.h"
#include "ui/connections/connection_detail.h"
#include "ui/connections/connection_dialog.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/page.h"

#include <QListView>

namespace countersign::ui {

ConnectionsPage::ConnectionsPage(AppState &state)
    : m_state(state),
      m_model(new ConnectionList(state, this)),
      m_list(new QListView),
      m_detail(new ConnectionDetail(state)),
      m_content(widgetOf(row({m_list, {m_detail, 1}}, space::group))),
      m_empty(makeEmptyState())
{
    m_list->setAccessibleName("Connections");
    m_list->setModel(m_model);
    m_list->setItemDelegate(new ConnectionDelegate(m_list));
    m_list->setUniformItemSizes(true);
    m_list->setVerticalScrollMode(QListView::ScrollPerPixel);
    m_list->setFixedWidth(196);
    QPushButton *add = button("Add &connection", [this] { addConnection(); }, "primary", "plus");
    QLayout *header = pageHeader(
        "Connections", "The databases that agents can reach. Changes apply at once.", {add});
    setLayout(padded(column({header, {m_content, 1}, {m_empty, 1}}, space::card), space::page, 24));

    const auto edit = [this] {
        // What is in effect: saving the form must not confirm a change that it did not show.
        if (m_list->currentIndex().isValid())
            openDialog(m_model->at(m_list->currentIndex()).settings);
    };
    connect(m_detail, &ConnectionDetail::editRequested, this, edit);
    connect(m_list, &QListView::activated, this, edit);
    connect(m_list->selectionModel(), &QItemSelectionModel::currentChanged, this,
            &ConnectionsPage::showSelected);
    connect(m_model, &ConnectionList::dataChanged, this, &ConnectionsPage::showSelected);
    connect(m_model, &ConnectionList::modelReset, this, &ConnectionsPage::restoreSelection);
    restoreSelection();
}

QWidget *ConnectionsPage::makeEmptyState()
{
    auto *problem = new Banner;
    QPushButton *demo =
        button("Use the &demo shop", [this, problem] { m_state.addDemo(problem->reporter()); });
    return widgetOf(column(
        {problem,
         {emptyState(
              "database", "No connections yet",
              "Add a database for agents to read. It stays read-only until you say otherwise, "
              "and its password goes into the system keychain.",
              {demo}),
          1}}));
}

void ConnectionsPage::addConnection()
{
    openDialog({});
}

void ConnectionsPage::openDialog(const ConnectionSettings &connection)
{
    auto *dialog = new ConnectionDialog(m_state, connection, this);
    connect(dialog, &ConnectionDialog::saved, this, [this](const std::string &name) {
        m_selected = name;
        restoreSelection();
        m_detail->reload();
    });
    dialog->open();
}

void ConnectionsPage::restoreSelection()
{
    const bool isEmpty = m_model->rowCount() == 0;
    m_content->setVisible(!isEmpty);
    m_empty->setVisible(isEmpty);
    const QModelIndex same = m_model->indexOf(m_selected);
    m_list->setCurrentIndex(same.isValid() ? same : m_model->index(0));
}

void ConnectionsPage::showSelected()
{
    if (!m_list->currentIndex().isValid())
        return;
    const ConnectionRow &row = m_model->at(m_list->currentIndex());
    m_selected = row.settings.name;
    m_detail->set(row);
}

} // namespace countersign::ui
