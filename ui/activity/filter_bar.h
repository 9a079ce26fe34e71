#pragma once

#include "mcp/audit/audit_search.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace countersign::ui {

class AppState;

class FilterBar final : public QWidget {
    Q_OBJECT

public:
    explicit FilterBar(AppState &state);

    [[nodiscard]] AuditFilter filter() const;
    void clear();

signals:
    void changed();

private:
    QLineEdit *m_text;
    QComboBox *m_show;
    QComboBox *m_client;
    QComboBox *m_connection;
    QComboBox *m_period;
};

} // namespace countersign::ui
