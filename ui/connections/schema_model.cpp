#include "ui/connections/schema_model.h"

#include "mcp/base/text.h"
#include "mcp/tools/schema_json.h"
#include "ui/style/icons.h"
#include "ui/widgets/visible_text.h"

// A child's internal id is its table's row plus one; a table's is 0.
namespace countersign::ui {

void SchemaModel::setTables(const std::vector<TableSummary> &tables)
{
    beginResetModel();
    m_tables.clear();
    for (const TableSummary &table : tables)
        m_tables.push_back({table});
    endResetModel();
}

void SchemaModel::setDescription(const Result<TableDescription> &description,
                                 const TableName &table)
{
    const auto found = std::ranges::find_if(
        m_tables, [&table](const Table &other) { return other.summary.id == table; });
    const QString problem = description ? QString() : revealed(description.error().message);
    std::vector<Child> children = description
                                      ? childrenOf(*description)
                                      : std::vector<Child>{{problem, {}, problem, "warning"}};
    if (found == m_tables.end() || !found->children.empty() || children.empty())
        return;
    beginInsertRows(index(int(found - m_tables.begin()), 0), 0, int(children.size()) - 1);
    found->children = std::move(children);
    endInsertRows();
}

std::vector<SchemaModel::Child> SchemaModel::childrenOf(const TableDescription &table)
{
    std::vector<Child> children;
    for (const ColumnDescription &column : table.columns) {
        std::vector<std::string> facts{column.name + " " + column.type
                                       + (column.isNullable ? "" : " NOT NULL")};
        const char *iconName = nullptr;
        if (column.defaultValue)
            facts.push_back("Default: " + *column.defaultValue);
        if (!column.enumLabels.empty())
            facts.push_back("One of: " + joined(column.enumLabels));
        for (const ForeignKey &key : table.foreignKeys) {
            if (contains(key.columns, column.name)) {
                facts.push_back(
                    fmt::format("References {} ({})", key.target.name, joined(key.targetColumns)));
                iconName = "link";
            }
        }
        if (contains(table.primaryKey, column.name)) {
            facts.emplace_back("Primary key");
            iconName = "key";
        }
        if (!column.comment.empty())
            facts.push_back(column.comment);
        children.push_back({revealed(column.name), revealed(column.type),
                            revealed(joined(facts, "\n")), iconName});
    }
    return children;
}

const TableSummary &SchemaModel::tableAt(const QModelIndex &index) const
{
    return m_tables.at(index.internalId() == 0 ? index.row() : index.internalId() - 1).summary;
}

bool SchemaModel::isTable(const QModelIndex &index)
{
    return index.isValid() && index.internalId() == 0 && index.column() == 0;
}

QModelIndex SchemaModel::index(int row, int column, const QModelIndex &parent) const
{
    return hasIndex(row, column, parent) ? createIndex(row, column, quintptr(parent.row()) + 1)
                                         : QModelIndex();
}

QModelIndex SchemaModel::parent(const QModelIndex &child) const
{
    return child.internalId() == 0 ? QModelIndex() : createIndex(int(child.internalId() - 1), 0);
}

int SchemaModel::rowCount(const QModelIndex &parent) const
{
    if (!parent.isValid())
        return int(m_tables.size());
    return isTable(parent) ? int(m_tables.at(parent.row()).children.size()) : 0;
}

QVariant SchemaModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const TableSummary &table = tableAt(index);
    const bool isName = index.column() == 0;
    const Child row = index.internalId() != 0
                          ? m_tables.at(index.internalId() - 1).children.at(index.row())
                          : Child{revealed(displayName(table)),
                                  {},
                                  {},
                                  table.kind.ends_with("view") ? "view" : "table"};
    switch (role) {
    case Qt::DisplayRole:
        return isName ? row.name : row.detail;
    case Qt::ToolTipRole:
        return plainToolTip(index.internalId() != 0 ? row.toolTip
                                                    : row.name + "\n" + qt(table.kind));
    case Qt::DecorationRole:
        return isName ? icon(row.iconName ? row.iconName : "column") : QVariant();
    case Qt::ForegroundRole:
        return isName ? QVariant() : colors().muted;
    default:
        return {};
    }
}

bool SchemaModel::hasChildren(const QModelIndex &parent) const
{
    return parent.isValid() ? isTable(parent) : !m_tables.empty();
}

bool SchemaModel::canFetchMore(const QModelIndex &parent) const
{
    return isTable(parent) && !m_tables.at(parent.row()).wasRequested;
}

void SchemaModel::fetchMore(const QModelIndex &parent)
{
    if (!canFetchMore(parent))
        return;
    m_tables.at(parent.row()).wasRequested = true;
    emit descriptionWanted(tableAt(parent));
}

} // namespace countersign::ui
