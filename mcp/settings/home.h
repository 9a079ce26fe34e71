#pragma once

#include "mcp/base/result.h"

#include <QString>

#include <memory>
#include <optional>

class QLockFile;

namespace countersign {

// The folder that holds one Countersign's settings, audit log and extensions.
class Home {
public:
    // `chosen`, else COUNTERSIGN_HOME, else the platform's usual place. Creates it, for the user
    // alone.
    [[nodiscard]] static Result<Home> open(const QString &chosen = {});

    [[nodiscard]] const QString &path() const { return m_path; } // Canonical.
    [[nodiscard]] QString settingsFile() const { return m_path + "/settings.json"; }
    [[nodiscard]] QString auditFile() const { return m_path + "/audit.db"; }
    [[nodiscard]] QString undoFolder() const { return m_path + "/undo"; }
    [[nodiscard]] QString extensionsFolder() const { return m_path + "/extensions"; }
    [[nodiscard]] QString demoFile() const { return m_path + "/demo-shop.db"; }
    [[nodiscard]] QString socketFile() const { return m_path + "/bridge.sock"; }
    [[nodiscard]] QString desktopEnvironmentFile() const { return m_path + "/desktop.env"; }

    // One server, of either kind, per home. Refused if another holds it.
    [[nodiscard]] Result<std::shared_ptr<QLockFile>> claim() const;
    // The process that holds the claim, or died holding it.
    [[nodiscard]] std::optional<qint64> lastClaimant() const;

private:
    explicit Home(QString path) : m_path(std::move(path)) {}

    [[nodiscard]] QString lockFile() const { return m_path + "/server.lock"; }

    QString m_path;
};

} // namespace countersign
