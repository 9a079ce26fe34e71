#pragma once

#include <QWidget>

class QListView;

namespace countersign {
struct ConnectionSettings;
}

namespace countersign::ui {

class AppState;
class ConnectionDetail;
class ConnectionList;

class ConnectionsPage final : public QWidget {
public:
    explicit ConnectionsPage(AppState &state);

    void addConnection();

private:
    [[nodiscard]] QWidget *makeEmptyState();
    void openDialog(const ConnectionSettings &connection);
    void restoreSelection();
    void showSelected();

    AppState &m_state;
    std::string m_selected;
    ConnectionList *m_model;
    QListView *m_list;
    ConnectionDetail *m_detail;
    QWidget *m_content;
    QWidget *m_empty;
};

} // namespace countersign::ui
