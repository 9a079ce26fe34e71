#include "ui/activity/activity_model.h"

#include "ui/activity/wording.h"
#include "ui/widgets/visible_text.h"

namespace countersign::ui {
namespace {

QString cellText(const ActivityModel::Row &row, int column)
{
    const Activity &activity = row.activity;
    switch (column) {
    case ActivityModel::Time:
        return recentTimeText(activity.time);
    case ActivityModel::Client:
        return revealed(activity.client);
    case ActivityModel::Connection:
        return revealed(activity.connection);
    case ActivityModel::What:
        return revealed(activity.gist).simplified();
    case ActivityModel::Outcome:
        return outcomeTitle(activity.outcome);
    default:
        return row.canUndo ? "Undo" : "";
    }
}

} // namespace

void ActivityModel::setRows(std::vector<Row> rows)
{
    if (rows == m_rows)
        return;
    beginResetModel();
    m_rows = std::move(rows);
    endResetModel();
}

void ActivityModel::addOlder(std::vector<Row> rows)
{
    std::erase_if(rows, [this](const Row &row) {
        return !row.activity.writeId.empty() && rowOf(row.activity.writeId) >= 0;
    });
    if (rows.empty())
        return;
    beginInsertRows({}, rowCount(), rowCount() + int(rows.size()) - 1);
    std::ranges::move(rows, std::back_inserter(m_rows));
    endInsertRows();
}

int ActivityModel::rowOf(const std::string &key) const
{
    const auto found =
        std::ranges::find(m_rows, key, [](const Row &row) { return row.activity.key(); });
    return found == m_rows.end() ? -1 : int(found - m_rows.begin());
}

int ActivityModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_rows.size());
}

int ActivityModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant ActivityModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const Row &row = m_rows.at(index.row());
    if (role == toneRole)
        return int(outcomeTone(row.activity.outcome));
    // The main chain has writes, and changes, which are told in words.
    const bool isChange = row.activity.chain == Chain::Main && row.activity.writeId.empty();
    if (role == Qt::FontRole && index.column() == What && !isChange)
        return codeFont();
    return role == Qt::DisplayRole ? cellText(row, index.column()) : QVariant();
}

QVariant ActivityModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    constexpr const char *titles[] = {"Time", "Client", "Connection", "What", "Outcome", ""};
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return titles[section];
}

} // namespace countersign::ui
