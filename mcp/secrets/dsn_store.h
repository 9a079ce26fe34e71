#pragma once

#include "mcp/secrets/keychain.h"

#include <map>
#include <vector>

namespace countersign {

[[nodiscard]] Error missingDsn(const std::string &name);

// One home's DSNs by connection name: in the keychain, or for this run only where there is none.
class DsnStore {
public:
    using OnDsn = std::function<void(const Result<std::string> &)>;

    DsnStore(const QString &homePath, Keychain::OnState onState);

    // NotFound only if the keychain is open and has no such entry.
    void read(const std::string &name, Prompt prompt, const OnDsn &done);
    void write(const std::string &name, const std::string &dsn, const Keychain::Done &done);
    void remove(const std::string &name, const Keychain::Done &done);
    // Whether the keychain holds any DSN of this home, whatever the settings file says.
    void lookForAny(const std::function<void(Sighting)> &done) { m_keychain.look({}, done); }

    [[nodiscard]] bool isInMemory(const std::string &name) const;
    [[nodiscard]] bool hasAnyInMemory() const { return !m_memory.empty(); }

private:
    Keychain m_keychain;
    std::map<std::string, std::string> m_memory;
    // Those who want the same entry share one read, and so one prompt.
    std::map<std::string, std::vector<OnDsn>> m_readers;
};

} // namespace countersign
