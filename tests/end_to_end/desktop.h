#pragma once

#include "tests/support/server_process.h"

#include <QTemporaryDir>

#include <optional>

namespace countersign::testing {

// A real X server with a window manager, which child processes get as their DISPLAY.
class Desktop {
public:
    Desktop();
    ~Desktop();

    // The id of a window on the screen whose title matches; empty if there is none.
    [[nodiscard]] static QString find(const QString &titlePattern);
    [[nodiscard]] static QString waitFor(const QString &titlePattern);
    // Real input, through the XTEST extension. Gives what xdotool printed.
    static QString xdotool(const QStringList &arguments);
    // Focuses the window and presses `keys` until it has gone, since a dialog may still be inert.
    [[nodiscard]] static bool pressUntilClosed(const QString &titlePattern,
                                               const QStringList &keys);

private:
    QTemporaryDir m_folder;
    ServerProcess m_server;
    std::optional<ServerProcess> m_windowManager;
};

} // namespace countersign::testing
