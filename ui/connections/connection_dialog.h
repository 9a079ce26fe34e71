#pragma once

#include "mcp/database/dsn.h"

#include <QDialog>

class QLabel;
class QPushButton;

namespace countersign {
struct ConnectionSettings;
}

namespace countersign::ui {

class AppState;
class Banner;
class DsnForm;
class FindingsView;
class PolicyForm;

class ConnectionDialog final : public QDialog {
    Q_OBJECT

public:
    // `connection` has no name if it is new.
    ConnectionDialog(AppState &state, const ConnectionSettings &connection, QWidget *parent);

signals:
    void saved(const std::string &name);

private:
    void loadDsn();
    void showWhereDsnGoes();
    [[nodiscard]] Result<Dsn> currentDsn() const;
    void save();
    void store();

    AppState &m_state;
    const std::string m_previousName;
    const std::string m_dsnVariable;
    Result<Dsn> m_storedDsn;
    bool m_hasNewDsn;
    DsnForm *m_dsn;
    PolicyForm *m_policy;
    FindingsView *m_findings;
    Banner *m_problem;
    QLabel *m_storage;
    QPushButton *m_save;
};

} // namespace countersign::ui
