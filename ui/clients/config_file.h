#pragma once

#include "ui/clients/client_apps.h"

namespace countersign::ui {

// Our entry, for one program's file. Its functions wait for the disk.
struct ConfigChange {
    struct Plan {
        std::optional<std::string> before; // Nothing: there is no such file yet.
        ConfigEdit edit;
        std::vector<std::string> warnings; // Of who else could come to read the token.
    };

    ClientApp app;
    ServerAddress server;
    std::string token;

    [[nodiscard]] Result<Plan> plan() const;
    // Keeps whatever has been written to the rest of the file since `shown` was planned, and fails
    // with Conflict if that changes what the person saw. Returns the backup; empty for a new file.
    [[nodiscard]] Result<QString> apply(const Plan &shown, const QString &backupFolder) const;
};

} // namespace countersign::ui
