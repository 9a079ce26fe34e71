#pragma once

#include "mcp/settings/settings.h"

#include <QSettings>

namespace countersign {
class ClientDirectory;
}

namespace countersign::ui {

// When each client last called, kept over a restart. A client with a new token starts afresh.
class LastSeen {
public:
    explicit LastSeen(const QString &file) : m_file(file, QSettings::IniFormat) {}

    // Takes in the calls of this run, and forgets clients that are gone.
    void update(const Settings &settings, const ClientDirectory &clients);
    [[nodiscard]] std::optional<Instant> of(const ClientSettings &client) const;

private:
    QSettings m_file;
};

} // namespace countersign::ui
