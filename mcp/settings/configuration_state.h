#pragma once

#include "mcp/secrets/lookup_relay.h"
#include "mcp/settings/configuration.h"
#include "mcp/settings/file_follower.h"
#include "mcp/settings/guard.h"
#include "mcp/settings/step_queue.h"

namespace countersign {

// What is behind Configuration. Changes take turns in one queue; following the file waits for none.
class Configuration::State {
public:
    using Change = std::function<void(Settings &)>;
    using Step = StepQueue::Step;

    // All that Configuration shows.
    struct View {
        Settings written;
        Settings effective;
        std::vector<std::string> unconfirmed;
        std::string fileProblem;
        KeychainState keychain = KeychainState::Unknown;
        Guard::Phase phase = Guard::Phase::Sealed;

        bool operator==(const View &) const = default;
    };

    struct ConnectionEdit {
        std::string previousName;
        ConnectionSettings connection;
        std::optional<Dsn> dsn;
        std::vector<std::string> clients;
    };

    State(Configuration &owner, Home home, CodeDigest codeDigest);

    [[nodiscard]] const View &view() const { return m_view; }
    [[nodiscard]] const DsnStore &dsns() const { return m_dsns; }
    [[nodiscard]] const LookupRelay &relay() const { return m_relay; }
    [[nodiscard]] Rights writtenRights() const { return rightsOf(m_view.written, m_codeDigest); }

    void start();
    void reload();
    void askKeychain(Prompt prompt);
    void edit(const Change &change, const Done &done);
    void confirm(const std::vector<std::string> &shown, const Done &done);
    void discardUnconfirmed(const Done &done);

    // These are in configuration_connections.cpp.
    void saveConnection(ConnectionEdit edit, const Done &done);
    void removeConnection(const std::string &name, const Done &done);
    void readStoredDsn(const std::string &name, Limits::Clock::time_point askedAt,
                       const DsnStore::OnDsn &done);

private:
    class ConnectionSave;

    void readFile();
    void publish();
    void announce();
    void noteKeychain(KeychainState state);
    void catchUp();
    [[nodiscard]] bool isKeychainSilent() const;
    void listenForKeychain();

    [[nodiscard]] Step loadRecord(Prompt prompt);
    // Reads the file again, and fails if it or the record cannot be used.
    [[nodiscard]] Result<> prepareToEdit();
    // `before` is the file as the change found it, and `record` the record, both after any
    // renaming.
    [[nodiscard]] Result<> commit(const Settings &before, Settings after, Rights record);
    [[nodiscard]] Result<> commit(const Change &change);
    void run(std::deque<Step> steps, const Done &done);

    // A DSN is replaced or deleted only if it could be read, or cannot be there.
    [[nodiscard]] Result<> mayDropDsn(const Result<std::string> &reading) const;
    void removeDsn(const std::string &name, const Done &done);
    [[nodiscard]] Result<> mayReadStoredDsn(const std::string &name,
                                            Limits::Clock::time_point askedAt) const;

    Configuration &m_owner;
    const Home m_home;
    const CodeDigest m_codeDigest;
    View m_view;
    std::optional<View> m_announced;
    std::vector<std::string> m_newDsns;
    bool m_hasSoundFile = false;
    bool m_mayAnnounce = false;
    bool m_isListening = false;
    // Calls from before it were admitted on rights that the stored record had no say in.
    Limits::Clock::time_point m_guardedSince;
    StepQueue m_queue;
    DsnStore m_dsns;
    Guard m_guard;
    std::optional<FileFollower> m_follower;
    QTimer m_catchUpTimer;
    LookupRelay m_relay;
};

} // namespace countersign
