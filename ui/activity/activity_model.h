#pragma once

#include "mcp/audit/activity.h"

#include <QAbstractTableModel>

namespace countersign::ui {

class ActivityModel final : public QAbstractTableModel {
public:
    enum Column { Time, Client, Connection, What, Outcome, Undo, ColumnCount };
    static constexpr int toneRole = Qt::UserRole;

    struct Row {
        Activity activity;
        bool canUndo = false;

        bool operator==(const Row &) const = default;
    };

    using QAbstractTableModel::QAbstractTableModel;

    void setRows(std::vector<Row> rows);
    // Leaves out the writes that are listed already.
    void addOlder(std::vector<Row> rows);
    [[nodiscard]] const std::vector<Row> &rows() const { return m_rows; }
    // -1 if it is not listed.
    [[nodiscard]] int rowOf(const std::string &key) const;

    [[nodiscard]] int rowCount(const QModelIndex &parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex &parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex &index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override;

private:
    std::vector<Row> m_rows;
};

} // namespace countersign::ui
