#include "mcp/settings/configuration.h"

#include "mcp/settings/configuration_state.h"
#include "mcp/settings/dsn_source.h"

namespace countersign {

Configuration::Configuration(const Home &home, CodeDigest codeDigest, QObject *parent)
    : QObject(parent), m_state(std::make_unique<State>(*this, home, std::move(codeDigest)))
{
}

Configuration::~Configuration() = default;

void Configuration::start()
{
    m_state->start();
}

const Settings &Configuration::written() const
{
    return m_state->view().written;
}

const Settings &Configuration::effective() const
{
    return m_state->view().effective;
}

const std::string &Configuration::fileProblem() const
{
    return m_state->view().fileProblem;
}

KeychainState Configuration::keychainState() const
{
    return m_state->view().keychain;
}

const std::vector<std::string> &Configuration::unconfirmed() const
{
    return m_state->view().unconfirmed;
}

void Configuration::confirm(const std::vector<std::string> &shown, const Done &done)
{
    m_state->confirm(shown, done);
}

void Configuration::discardUnconfirmed(const Done &done)
{
    m_state->discardUnconfirmed(done);
}

void Configuration::retryKeychain()
{
    m_state->askKeychain(Prompt::IfLocked);
}

void Configuration::recheck()
{
    m_state->reload();
}

bool Configuration::isWaitingForKeychain() const
{
    const Guard::Phase phase = m_state->view().phase;
    return phase == Guard::Phase::Sealed
           || (phase == Guard::Phase::Unanswered && !unconfirmed().empty());
}

std::vector<std::string> Configuration::confirmedByFirstDsn() const
{
    if (m_state->view().phase != Guard::Phase::Off)
        return {};
    return review(m_state->writtenRights(), {}).raised;
}

void Configuration::edit(const std::function<void(Settings &)> &change, const Done &done)
{
    m_state->edit(change, done);
}

void Configuration::saveConnection(const std::string &previousName,
                                   const ConnectionSettings &connection,
                                   const std::optional<Dsn> &dsn,
                                   const std::vector<std::string> &clients, const Done &done)
{
    m_state->saveConnection({previousName, connection, dsn, clients}, done);
}

void Configuration::removeConnection(const std::string &name, const Done &done)
{
    m_state->removeConnection(name, done);
}

void Configuration::readDsn(const std::string &name,
                            const std::function<void(const Result<Dsn> &)> &done)
{
    const ConnectionSettings *connection = effective().connection(name);
    if (connection && !connection->isInKeychain()) {
        done(dsnOutsideKeychain(*connection));
        return;
    }
    // The person needs no admitting, so this is never a call from before the guard.
    m_state->readStoredDsn(
        name, Limits::Clock::time_point::max(),
        [done](const Result<std::string> &dsn) { done(dsn.and_then(parseDsn)); });
}

bool Configuration::isInMemoryOnly(const std::string &name) const
{
    return m_state->dsns().isInMemory(name);
}

KeychainLookup Configuration::keychainLookup() const
{
    return m_state->relay().lookup();
}

} // namespace countersign
