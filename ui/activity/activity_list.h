#pragma once

#include "ui/activity/activity_model.h"
#include "ui/activity/log_reader.h"

#include <QFrame>

class QPushButton;
class QStackedLayout;

namespace countersign::ui {

class ActivityTable;
class DetailPane;

// The lines that match a filter, and beside them the details of the one that is chosen.
class ActivityList final : public QFrame {
    Q_OBJECT

public:
    explicit ActivityList(AppState &state);

    // Starts again from the newest.
    void search(const AuditFilter &filter);
    // Takes in what the log has gained, unless that would move lines that the person is reading.
    void follow(const AuditFilter &filter);
    [[nodiscard]] bool isBusy() const { return m_rows.isBusy() || m_details.isBusy(); }

signals:
    void undoRequested(const std::string &writeId);
    void clearingRequested();
    void failed(const countersign::Error &error);

private:
    void load(bool isOlder);
    void present(std::vector<ActivityModel::Row> rows, bool isOlder);
    void choose(int row);
    void loadDetails();
    [[nodiscard]] bool isBeingRead() const;

    AppState &m_state;
    LogReader m_rows;
    LogReader m_details;
    AuditFilter m_filter;
    std::optional<long long> m_olderThan; // Nothing once the oldest is listed.
    std::optional<Activity> m_chosen;
    ActivityModel *m_model;
    ActivityTable *m_table;
    QPushButton *m_newest;
    DetailPane *m_pane;
    QWidget *m_side;
    QStackedLayout *m_views;
};

} // namespace countersign::ui
