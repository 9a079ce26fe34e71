#include "ui/activity/activity_list.h"

#include "mcp/undo/undo_store.h"
#include "ui/activity/activity_table.h"
#include "ui/activity/detail_pane.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/page.h"

#include <QGuiApplication>
#include <QScrollBar>
#include <QStackedLayout>

namespace countersign::ui {
namespace {

constexpr size_t rowsAtATime = 100;

enum ListView { TableView, NothingLoggedView, NoMatchView };

bool canUndo(const UndoStore &records, const Activity &activity)
{
    return activity.outcome == "committed" && records.has(activity.writeId);
}

} // namespace

ActivityList::ActivityList(AppState &state)
    : m_state(state),
      m_rows(state),
      m_details(state),
      m_model(new ActivityModel(this)),
      m_table(new ActivityTable(m_model)),
      m_newest(button(
          "Show the newest", [this] { search(m_filter); }, "quiet", "refresh")),
      m_pane(new DetailPane([this] { emit undoRequested(m_chosen->writeId); },
                            [this] { choose(-1); })),
      m_side(widgetOf(row({frame("divider"), m_pane}, 0))),
      m_views(new QStackedLayout)
{
    setProperty("role", "card");
    setLayout(padded(row({{column({{m_views, 1}, m_newest}, 0), 1}, m_side}, 0), 4, 4));
    m_views->addWidget(m_table);
    m_views->addWidget(emptyState("pulse", "Nothing has happened yet",
                                  "Each call of an agent appears here as it is made."));
    m_views->addWidget(
        emptyState("search", "Nothing matches", "No entry of the log fits all of the filters.",
                   {button("Clear the filters", [this] { emit clearingRequested(); })}));
    m_newest->hide();
    m_side->hide();

    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection &chosen) {
                if (!chosen.isEmpty())
                    choose(chosen.front().top());
            });
    // On the press: opening the details moves the columns before the release.
    connect(m_table, &QTableView::pressed, this, [this](const QModelIndex &index) {
        const ActivityModel::Row &row = m_model->rows().at(index.row());
        if (index.column() == ActivityModel::Undo && row.canUndo
            && QGuiApplication::mouseButtons() == Qt::LeftButton)
            emit undoRequested(row.activity.writeId);
    });
    connect(m_table->verticalScrollBar(), &QScrollBar::valueChanged, this, [this](int position) {
        if (m_rows.isBusy())
            return;
        if (position == 0 && m_newest->isVisible())
            load(false);
        else if (m_olderThan && position + 20 >= m_table->verticalScrollBar()->maximum())
            load(true);
    });
}

void ActivityList::search(const AuditFilter &filter)
{
    m_filter = filter;
    m_table->scrollToTop();
    load(false);
}

void ActivityList::follow(const AuditFilter &filter)
{
    m_filter = filter;
    if (isBeingRead())
        m_newest->show();
    else
        load(false);
    if (m_chosen && !m_chosen->writeId.empty())
        loadDetails();
}

bool ActivityList::isBeingRead() const
{
    return m_table->verticalScrollBar()->value() > 0;
}

void ActivityList::load(bool isOlder)
{
    using Rows = std::vector<ActivityModel::Row>;
    const long long before = isOlder ? *m_olderThan : std::numeric_limits<long long>::max();
    const auto find = [filter = m_filter, before, &records = m_state.service().undoRecords()](
                          AuditStore &store, const std::stop_token &stop) {
        return findActivities(store, filter, rowsAtATime, before, stop).map([&](const auto &found) {
            Rows rows;
            for (const Activity &activity : found)
                rows.push_back({activity, canUndo(records, activity)});
            return rows;
        });
    };
    m_rows.start(find, [this, isOlder](const Result<Rows> &rows) {
        if (rows)
            present(*rows, isOlder);
        else
            emit failed(rows.error());
    });
}

void ActivityList::present(std::vector<ActivityModel::Row> rows, bool isOlder)
{
    m_olderThan = rows.size() < rowsAtATime ? std::nullopt : std::optional(rows.back().activity.id);
    if (isOlder)
        return m_model->addOlder(std::move(rows));
    m_newest->hide();
    m_views->setCurrentIndex(!rows.empty()               ? TableView
                             : m_filter == AuditFilter() ? NothingLoggedView
                                                         : NoMatchView);
    m_model->setRows(std::move(rows));
    if (const int row = m_chosen ? m_model->rowOf(m_chosen->key()) : -1; row >= 0) {
        m_table->setAutoScroll(false);
        m_table->selectRow(row);
        m_table->setAutoScroll(true);
    }
}

void ActivityList::choose(int row)
{
    if (row < 0) {
        m_chosen.reset();
        m_details.stop();
        m_table->clearSelection();
        m_side->hide();
        return;
    }
    const Activity &activity = m_model->rows().at(row).activity;
    if (m_chosen && m_chosen->key() == activity.key())
        return;
    m_chosen = activity;
    // Its Undo button is still that of another write.
    m_pane->withdrawUndo();
    loadDetails();
}

void ActivityList::loadDetails()
{
    using Found = std::pair<ActivityDetails, bool>;
    const auto find = [activity = *m_chosen, &records = m_state.service().undoRecords()](
                          AuditStore &store, const std::stop_token &) {
        return detailsOf(store, activity).map([&](const ActivityDetails &details) {
            return Found(details, canUndo(records, details.activity));
        });
    };
    m_details.start(find, [this](const Result<Found> &found) {
        if (!found) {
            choose(-1);
            emit failed(found.error());
            return;
        }
        m_pane->set(found->first, found->second);
        m_side->show();
    });
}

} // namespace countersign::ui
