#pragma once

#include "mcp/gate/connection.h"
#include "ui/style/theme.h"

#include <QAbstractListModel>

namespace countersign::ui {

class AppState;

struct ConnectionRow {
    ConnectionSettings settings;
    ConnectionState state;
    bool isServed = true;

    [[nodiscard]] QString stateText() const;
    [[nodiscard]] Tone stateTone() const;
};

// The configured connections, with their live state.
class ConnectionList final : public QAbstractListModel {
public:
    ConnectionList(AppState &state, QObject *parent);

    [[nodiscard]] int rowCount(const QModelIndex &parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex &index, int role) const override;

    [[nodiscard]] const ConnectionRow &at(const QModelIndex &index) const
    {
        return m_rows.at(index.row());
    }
    [[nodiscard]] QModelIndex indexOf(const std::string &name) const;

private:
    void refresh();

    AppState &m_state;
    std::vector<ConnectionRow> m_rows;
};

} // namespace countersign::ui
