#pragma once

#include "mcp/audit/activity.h"

#include <QWidget>

class QPushButton;
class QVBoxLayout;

namespace countersign::ui {

class Banner;
class Pill;
class SqlEditor;

// All that the log has on one read, write or change.
class DetailPane final : public QWidget {
public:
    DetailPane(const std::function<void()> &onUndo, const std::function<void()> &onClose);

    void set(const ActivityDetails &details, bool canUndo);
    void withdrawUndo();

private:
    Pill *m_outcome;
    QPushButton *m_undo;
    Banner *m_doubt;
    SqlEditor *m_sql;
    QVBoxLayout *m_facts;
    std::pair<std::string, size_t> m_shown; // Its key, and how many entries it had.
};

} // namespace countersign::ui
