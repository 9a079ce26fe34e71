#pragma once

#include "mcp/settings/settings.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace countersign::ui {

// A client's name, scopes, connections and expiry.
class RightsForm final : public QWidget {
public:
    RightsForm(const Settings &settings, ClientSettings client);

    // With the token that it was given.
    [[nodiscard]] ClientSettings client() const;

private:
    [[nodiscard]] QLayout *makeScopeList();
    [[nodiscard]] QLayout *makeConnectionList(const Settings &settings);

    ClientSettings m_original;
    QLineEdit *m_name;
    QComboBox *m_expiry;
    QLineEdit *m_otherScopes;
    std::vector<std::pair<std::string, QCheckBox *>> m_scopes;
    std::vector<std::pair<std::string, QCheckBox *>> m_connections;
};

} // namespace countersign::ui
