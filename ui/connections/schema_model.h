#pragma once

#include "mcp/database/catalog.h"

#include <QAbstractItemModel>

namespace countersign::ui {

// Tables, each with its columns once they have been asked for.
class SchemaModel final : public QAbstractItemModel {
    Q_OBJECT

public:
    using QAbstractItemModel::QAbstractItemModel;

    void setTables(const std::vector<TableSummary> &tables);
    void setDescription(const Result<TableDescription> &description, const TableName &table);
    // For a table's row or one of its columns'.
    [[nodiscard]] const TableSummary &tableAt(const QModelIndex &index) const;

    [[nodiscard]] QModelIndex index(int row, int column,
                                    const QModelIndex &parent = {}) const override;
    [[nodiscard]] QModelIndex parent(const QModelIndex &child) const override;
    [[nodiscard]] int rowCount(const QModelIndex &parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex & = {}) const override { return 2; }
    [[nodiscard]] QVariant data(const QModelIndex &index, int role) const override;
    [[nodiscard]] bool hasChildren(const QModelIndex &parent = {}) const override;
    [[nodiscard]] bool canFetchMore(const QModelIndex &parent) const override;
    void fetchMore(const QModelIndex &parent) override;

signals:
    void descriptionWanted(const countersign::TableSummary &table);

private:
    struct Child {
        QString name;
        QString detail;
        QString toolTip;
        const char *iconName = nullptr;
    };

    struct Table {
        TableSummary summary;
        bool wasRequested = false;
        std::vector<Child> children;
    };

    [[nodiscard]] static std::vector<Child> childrenOf(const TableDescription &table);
    [[nodiscard]] static bool isTable(const QModelIndex &index);

    std::vector<Table> m_tables;
};

} // namespace countersign::ui
