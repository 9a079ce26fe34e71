#pragma once

#include "ui/connections/connection_list.h"

#include <QWidget>

namespace countersign {
struct TableSummary;
}

namespace countersign::ui {

class AppState;
class Banner;
class ElidedLabel;
class FindingsView;
class Pill;
class QueryConsole;
class SchemaBrowser;

// One connection: its state, its tables and a console.
class ConnectionDetail final : public QWidget {
    Q_OBJECT

public:
    explicit ConnectionDetail(AppState &state);

    void set(const ConnectionRow &row);
    // After its DSN has changed.
    void reload();

signals:
    void editRequested();

private:
    void test();
    void remove();
    void preview(const TableSummary &table);

    AppState &m_state;
    ConnectionRow m_row;
    ElidedLabel *m_name;
    ElidedLabel *m_location;
    Pill *m_environment;
    Pill *m_reach;
    Banner *m_notice;
    Banner *m_problem;
    FindingsView *m_findings;
    SchemaBrowser *m_schema;
    QueryConsole *m_console;
};

} // namespace countersign::ui
