#pragma once

#include "mcp/settings/settings.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QSpinBox;

namespace countersign::ui {

// A connection's name, what agents may do with it, which of them, and within what limits.
class PolicyForm final : public QWidget {
    Q_OBJECT

public:
    // `connection` has no name if it is new.
    PolicyForm(const Settings &settings, ConnectionSettings connection);

    // Used if the person types no name.
    void suggestName(const QString &name);
    [[nodiscard]] ConnectionSettings connection() const;
    [[nodiscard]] std::vector<std::string> clients() const;

signals:
    void accessChanged();

private:
    [[nodiscard]] QLayout *makeClientList(const Settings &settings);

    const ConnectionSettings m_original;
    QLineEdit *m_name;
    QComboBox *m_mode;
    QComboBox *m_environment;
    QSpinBox *m_maxRows;
    QSpinBox *m_maxResultBytes;
    QSpinBox *m_timeout;
    QSpinBox *m_maxConnections;
    QList<QCheckBox *> m_clients;
};

} // namespace countersign::ui
