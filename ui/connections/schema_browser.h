#pragma once

#include "mcp/database/catalog.h"
#include "ui/state/window_call.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QTreeView;

namespace countersign::ui {

class AppState;
class SchemaModel;

class SchemaBrowser final : public QWidget {
    Q_OBJECT

public:
    explicit SchemaBrowser(AppState &state);

    // The database is asked only while this is on the screen.
    void setConnection(const std::string &name);
    void reload();

signals:
    void tableChosen(const countersign::TableSummary &table);

private:
    void showEvent(QShowEvent *event) override;
    void readIfStale();
    void describe(const TableSummary &table);
    void showMatchingTables();
    void showMessage(const QString &message);

    AppState &m_state;
    std::string m_connection;
    WindowCall m_call;
    CallContext m_context;
    int m_serial = 0;
    bool m_isStale = false;
    std::vector<TableSummary> m_tables;

    QLineEdit *m_filter;
    SchemaModel *m_model;
    QTreeView *m_tree;
    QLabel *m_message;
};

} // namespace countersign::ui
