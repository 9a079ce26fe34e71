#pragma once

#include "mcp/settings/configuration.h"
#include "tests/support/testing.h"

#include <QTemporaryDir>

namespace countersign::testing {

inline constexpr const char *markerPassword = "marker-p@s#/;' %4Zq";
inline constexpr int patienceMilliseconds = 60'000;

// Never connected to.
[[nodiscard]] Dsn markedDsn(const std::string &database = "shop");
[[nodiscard]] ClientSettings clientNamed(const std::string &name,
                                         std::vector<std::string> connections = {});
// Runs the event loop until then, or ends the test run.
void waitFor(const std::function<bool()> &condition);

// A fresh home with a started Configuration, whose calls are waited for. Those that return text
// return the failure's message. The process must have been given a session bus of its own.
class ConfiguredHome {
public:
    ConfiguredHome() { restart(); }

    void quit() { m_configuration.reset(); }
    void restart();
    Configuration *operator->() const { return m_configuration.get(); }

    std::string edit(const std::function<void(Settings &)> &change);
    std::string save(const std::string &previousName, const ConnectionSettings &connection,
                     const std::optional<Dsn> &dsn, const std::vector<std::string> &clients = {});
    std::string remove(const std::string &name);
    std::string confirm(const std::vector<std::string> &shown);
    std::string discard();
    // The client "agent", and for it the keychain connection "shop".
    void addAgentAndShop(const Dsn &dsn = markedDsn());

    // As a server thread would.
    [[nodiscard]] Result<std::string> lookUp(const std::string &name, Limits limits = {}) const;
    [[nodiscard]] Result<Dsn> readDsn(const std::string &name) const;
    [[nodiscard]] std::string waiting() const;

    [[nodiscard]] Settings onDisk() const;
    // As another program would. The running Configuration is left to notice.
    void editFile(const std::function<void(Settings &)> &change) const;
    // The same, and has it look.
    void editOutside(const std::function<void(Settings &)> &change) const;
    [[nodiscard]] bool anyFileHolds(const QByteArray &text) const;

    QTemporaryDir folder;
    Home home = must(Home::open(folder.path()));
    std::string code = "c0de";
    std::vector<std::string> newDsns;

private:
    std::unique_ptr<Configuration> m_configuration;
};

} // namespace countersign::testing
