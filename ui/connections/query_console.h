#pragma once

#include "mcp/base/json.h"
#include "mcp/sql/statement.h"
#include "ui/state/window_call.h"

#include <QMap>
#include <QWidget>

class QLabel;
class QPushButton;
class QStackedLayout;
class QTabBar;
class QTableView;

namespace countersign::ui {

class AppState;
class Banner;
class CodeView;
class ResultModel;
class SqlEditor;

// Reads through the same gate as agents do, so the person sees exactly what an agent would.
class QueryConsole final : public QWidget {
public:
    explicit QueryConsole(AppState &state);

    // Keeps each connection's query, and drops the result.
    void setConnection(const std::string &name);
    void setDialect(sql::Dialect dialect);
    void runQuery(const QString &text);

private:
    struct Reply {
        std::string text;
        std::shared_ptr<const Json> json;
        qint64 milliseconds = 0;
    };

    void run();
    void present(const Reply &reply);
    void setRunning(bool isRunning);
    void showChosenView();

    AppState &m_state;
    std::string m_connection;
    QMap<std::string, QString> m_drafts;
    WindowCall m_call;
    int m_serial = 0;
    bool m_isRunning = false;
    std::string m_replyText;

    SqlEditor *m_editor;
    QPushButton *m_run;
    QLabel *m_status;
    QTabBar *m_views;
    Banner *m_notice;
    ResultModel *m_model;
    QTableView *m_table;
    CodeView *m_raw;
    QStackedLayout *m_results;
};

} // namespace countersign::ui
