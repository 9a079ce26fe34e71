#pragma once

#include "mcp/base/json.h"

#include <QAbstractTableModel>

namespace countersign::ui {

// The reply of execute_query as a table. NULL and empty text each have a look that no value has.
class ResultModel final : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    // Null for none.
    void setReply(std::shared_ptr<const Json> reply);

    [[nodiscard]] int rowCount(const QModelIndex &parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex &parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex &index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override;

private:
    std::shared_ptr<const Json> m_reply;
    std::vector<Qt::Alignment> m_alignments;
};

} // namespace countersign::ui
