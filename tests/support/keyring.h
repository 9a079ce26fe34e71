#pragma once

#include "tests/support/server_process.h"

#include <QTemporaryDir>

#include <optional>

namespace countersign::testing {

// A real gnome-keyring on a D-Bus of its own. It starts unlocked. There is nobody to prompt, so
// each prompt fails at once, as if dismissed. Any failure here ends the test run.
class Keyring {
public:
    Keyring();
    ~Keyring();

    // Ours, with this bus as the session bus.
    [[nodiscard]] QProcessEnvironment environment() const;
    // Once for a process, before anything has used the session bus.
    void useInThisProcess() const;

    void lock();
    void unlock();
    // Leaves a bus with no Secret Service on it. The entries are kept for start().
    void stop();
    void start();
    // While paused it answers nothing.
    void setPaused(bool isPaused);

    // How often it has wanted to ask for its password.
    [[nodiscard]] int promptCount() const;
    // The keys of one home's entries, sorted. Only while unlocked.
    [[nodiscard]] QStringList keysOf(const QString &homePath) const;
    void erase(const QString &homePath, const QString &key);

private:
    [[nodiscard]] QString address() const;
    [[nodiscard]] QMap<QString, QString> itemsOf(const QString &homePath) const;

    QTemporaryDir m_folder;
    std::optional<ServerProcess> m_bus;
    std::optional<ServerProcess> m_daemon;
};

} // namespace countersign::testing
