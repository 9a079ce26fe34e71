#include "mcp/base/text.h"
#include "mcp/settings/configuration_state.h"
#include "mcp/settings/rights_edit.h"
#include "mcp/settings/settings_edits.h"
#include "mcp/settings/settings_json.h"

namespace countersign {

// Saves one connection. The new DSN is stored before the file changes, and the old one deleted only
// after that, so that a failure at any step leaves the file with the DSN that it needs.
class Configuration::State::ConnectionSave {
public:
    ConnectionSave(State &state, ConnectionEdit edit) : m_state(state), m_edit(std::move(edit))
    {
        ConnectionSettings &connection = m_edit.connection;
        connection.name = std::string(trimmed(connection.name));
        if (!m_edit.dsn)
            return;
        connection.dsn.clear();
        connection.dsnEnv.clear();
        if (m_edit.dsn->dialect == sql::Dialect::Sqlite)
            connection.dsn = formatDsn(*m_edit.dsn);
        else
            m_newDsn = formatDsn(*m_edit.dsn);
    }

    void begin(const Done &next)
    {
        // What the person has seen, whatever is written to the file while the keychain prompts.
        m_inEffect = m_state.writtenRights();
        next(check());
    }

    void readPrevious(const Done &next)
    {
        const bool staysPut = !m_newDsn && !isRenamed() && m_edit.connection.isInKeychain();
        if (!m_wasInKeychain || staysPut) {
            next({});
            return;
        }
        m_state.m_dsns.read(m_edit.previousName, Prompt::IfLocked, [this, next](const auto &dsn) {
            if (dsn)
                m_previousDsn = *dsn;
            if (m_newDsn || !m_edit.connection.isInKeychain()) {
                next(m_state.mayDropDsn(dsn));
                return;
            }
            m_newDsn = m_previousDsn;
            next(dsn ? Result<>() : fail(dsn.error()));
        });
    }

    // Also one that the file no longer points to, which a confirmation may bring back.
    void readOverwritten(const Done &next)
    {
        if (!m_newDsn) {
            next({});
            return;
        }
        m_state.m_dsns.read(name(), Prompt::IfLocked, [this, next](const auto &dsn) {
            if (dsn)
                m_overwrittenDsn = *dsn;
            next({});
        });
    }

    void store(const Done &next)
    {
        if (!m_newDsn) {
            next({});
            return;
        }
        m_state.m_dsns.write(name(), *m_newDsn, [this, next](const Result<> &written) {
            if (!written) {
                next(written);
                return;
            }
            m_state.m_guard.turnOn(m_inEffect, m_state.m_dsns.isInMemory(name()),
                                   [this, next](const Result<> &isOn) {
                                       m_hasStoredNewDsn = true;
                                       m_outcome = isOn;
                                       next({});
                                   });
        });
    }

    void commitOrUndo(const Done &next)
    {
        if (m_outcome)
            m_outcome = commit();
        if (m_outcome || !m_hasStoredNewDsn) {
            next(m_outcome);
            return;
        }
        const auto report = [this, next](const Result<> &) {
            m_state.m_newDsns.push_back(name());
            m_state.publish();
            next(m_outcome);
        };
        if (m_overwrittenDsn)
            m_state.m_dsns.write(name(), *m_overwrittenDsn, report);
        else
            m_state.m_dsns.remove(name(), report);
    }

    void removePrevious(const Done &next)
    {
        if (m_previousDsn && (isRenamed() || !m_edit.connection.isInKeychain()))
            m_state.removeDsn(m_edit.previousName, next);
        else
            next({});
    }

private:
    [[nodiscard]] const std::string &name() const { return m_edit.connection.name; }
    [[nodiscard]] bool isRenamed() const
    {
        return !equalsIgnoringCase(m_edit.previousName, name());
    }

    Result<> check()
    {
        RETURN_IF_FAILED(m_state.prepareToEdit());
        RETURN_IF_FAILED(checkName(name()));
        const Settings &settings = m_state.m_view.written;
        const ConnectionSettings *previous = settings.connection(m_edit.previousName);
        if (!previous && !m_edit.previousName.empty())
            return fail(Error::Code::NotFound,
                        "\"{}\" has been removed meanwhile. Add it as a new connection.",
                        m_edit.previousName);
        if (isRenamed() && settings.connection(name()))
            return fail(Error::Code::Invalid,
                        "There is a connection \"{}\" already. Choose another name.", name());
        m_wasInKeychain = previous && previous->isInKeychain();
        if (m_edit.connection.isInKeychain() && !m_newDsn && !m_wasInKeychain)
            return fail(Error::Code::Invalid, "Enter the DSN of \"{}\".", name());
        return {};
    }

    Result<> commit()
    {
        RETURN_IF_FAILED(check());
        Settings before = m_state.m_view.written;
        Rights record = m_state.m_guard.record();
        renameConnection(before, m_edit.previousName, name());
        renameConnection(record, m_edit.previousName, name());
        Settings after = before;
        putConnection(after, m_edit.connection, m_edit.clients);
        if (m_newDsn && m_newDsn != m_previousDsn)
            m_state.m_newDsns.push_back(name());
        return m_state.commit(before, std::move(after), std::move(record));
    }

    State &m_state;
    ConnectionEdit m_edit;
    Rights m_inEffect;
    std::optional<std::string> m_newDsn;
    std::optional<std::string> m_previousDsn;
    std::optional<std::string> m_overwrittenDsn;
    bool m_wasInKeychain = false;
    bool m_hasStoredNewDsn = false;
    Result<> m_outcome;
};

void Configuration::State::saveConnection(ConnectionEdit edit, const Done &done)
{
    using Save = ConnectionSave;
    const auto save = std::make_shared<Save>(*this, std::move(edit));
    run({loadRecord(Prompt::Never), std::bind_front(&Save::begin, save),
         std::bind_front(&Save::readPrevious, save), std::bind_front(&Save::readOverwritten, save),
         std::bind_front(&Save::store, save), std::bind_front(&Save::commitOrUndo, save),
         std::bind_front(&Save::removePrevious, save)},
        // Its steps' callbacks point to it.
        [save, done](const Result<> &outcome) {
            if (done)
                done(outcome);
        });
}

void Configuration::State::removeConnection(const std::string &name, const Done &done)
{
    const auto hasDsn = std::make_shared<bool>();
    // Reading prompts for a locked keychain's password; deleting does not.
    const Step unlock = [this, name, hasDsn](const Done &next) {
        const Result<> ready = prepareToEdit();
        const ConnectionSettings *connection = m_view.written.connection(name);
        if (!ready || (connection && !connection->isInKeychain())) {
            next(ready);
            return;
        }
        m_dsns.read(name, Prompt::IfLocked, [this, hasDsn, next](const Result<std::string> &dsn) {
            *hasDsn = dsn.has_value();
            next(mayDropDsn(dsn));
        });
    };
    const Step eraseFromFile = StepQueue::immediate([this, name] {
        return commit([&](Settings &settings) { eraseConnection(settings, name); });
    });
    const Step eraseDsn = [this, name, hasDsn](const Done &next) {
        if (*hasDsn)
            removeDsn(name, next);
        else
            next({});
    };
    run({loadRecord(Prompt::Never), unlock, eraseFromFile, eraseDsn}, done);
}

Result<> Configuration::State::mayDropDsn(const Result<std::string> &reading) const
{
    const bool cannotBeThere =
        m_guard.phase() == Guard::Phase::Off || m_guard.phase() == Guard::Phase::InMemory;
    if (reading || reading.error().code == Error::Code::NotFound || cannotBeThere)
        return {};
    return fail(reading.error());
}

void Configuration::State::removeDsn(const std::string &name, const Done &done)
{
    m_dsns.remove(name, [name, done](const Result<> &removed) {
        done(removed.map_error([&](const Error &error) {
            return Error{error.code,
                         fmt::format("The change is saved, but the keychain still holds the DSN "
                                     "of \"{}\". Delete it there.",
                                     name)};
        }));
    });
}

Result<> Configuration::State::mayReadStoredDsn(const std::string &name,
                                                Limits::Clock::time_point askedAt) const
{
    if (m_guard.phase() == Guard::Phase::Sealed)
        return fail(keychainProblem(m_view.keychain));
    const ConnectionSettings *connection = m_view.effective.connection(name);
    if (!connection || !connection->isInKeychain()) {
        return fail(Error::Code::Refused,
                    "The connection \"{}\" was removed or changed outside Countersign. Confirm or "
                    "discard the change in its window.",
                    name);
    }
    if (m_dsns.isInMemory(name))
        return {};
    if (m_guard.phase() != Guard::Phase::Stored) {
        return fail(m_view.keychain == KeychainState::Available ? missingDsn(name)
                                                                : keychainProblem(m_view.keychain));
    }
    if (askedAt < m_guardedSince)
        return fail(Error::Code::Unavailable, "The keychain has just opened. Call again.");
    return {};
}

void Configuration::State::readStoredDsn(const std::string &name, Limits::Clock::time_point askedAt,
                                         const DsnStore::OnDsn &done)
{
    const auto read = [=, this](const Result<> &) {
        if (const Result<> allowed = mayReadStoredDsn(name, askedAt); !allowed)
            done(fail(allowed.error()));
        else
            m_dsns.read(name, Prompt::IfLocked, done);
    };
    if (m_guard.phase() == Guard::Phase::Stored || m_dsns.isInMemory(name))
        read({});
    else
        m_queue.add({loadRecord(Prompt::Never)}, read);
}

} // namespace countersign
