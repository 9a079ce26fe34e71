#include "mcp/secrets/dsn_store.h"

#include "mcp/base/text.h"

namespace countersign {
namespace {

Result<std::string> dsnOf(const Keychain::Entry &entry, const std::string &name)
{
    if (entry.secret)
        return *entry.secret;
    return fail(entry.isMissing() ? missingDsn(name) : keychainProblem(entry.state));
}

} // namespace

Error missingDsn(const std::string &name)
{
    return {Error::Code::NotFound,
            fmt::format("The keychain holds no DSN for \"{}\". Edit the connection in Countersign "
                        "and enter it again.",
                        name)};
}

DsnStore::DsnStore(const QString &homePath, Keychain::OnState onState)
    : m_keychain("Countersign DSNs of " + homePath, std::move(onState))
{
}

void DsnStore::read(const std::string &name, Prompt prompt, const OnDsn &done)
{
    const std::string key = lowered(name);
    if (const auto held = m_memory.find(key); held != m_memory.end()) {
        done(held->second);
        return;
    }
    std::vector<OnDsn> &readers = m_readers[key];
    readers.push_back(done);
    if (readers.size() > 1)
        return;
    m_keychain.read(key, prompt, [this, key, name](const Keychain::Entry &entry) {
        const auto waiting = m_readers.extract(key);
        for (const OnDsn &reader : waiting.mapped())
            reader(dsnOf(entry, name));
    });
}

void DsnStore::write(const std::string &name, const std::string &dsn, const Keychain::Done &done)
{
    const std::string key = lowered(name);
    m_keychain.look(key, [=, this](Sighting seen) {
        if (seen.state == KeychainState::Absent) {
            m_memory[key] = dsn;
            done({});
            return;
        }
        m_keychain.write(key, dsn, Prompt::IfLocked, [=, this](const Result<> &written) {
            if (written)
                m_memory.erase(key);
            done(written);
        });
    });
}

void DsnStore::remove(const std::string &name, const Keychain::Done &done)
{
    const bool wasInMemory = m_memory.erase(lowered(name)) > 0;
    // A keychain that came later may hold an older DSN of that name.
    m_keychain.remove(lowered(name), [wasInMemory, done](const Result<> &removed) {
        done(wasInMemory ? Result<>() : removed);
    });
}

bool DsnStore::isInMemory(const std::string &name) const
{
    return m_memory.contains(lowered(name));
}

} // namespace countersign
