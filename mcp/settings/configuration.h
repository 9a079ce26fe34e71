#pragma once

#include "mcp/gate/connection.h"
#include "mcp/secrets/keychain_state.h"
#include "mcp/settings/home.h"

#include <QObject>

namespace countersign {

// The desktop app's settings: the file, the DSNs in the keychain, and the record of which rights
// the person has confirmed. Lives on the main thread and never blocks it for the keychain.
// Callbacks run on that thread, possibly before the call returns.
class Configuration : public QObject {
    Q_OBJECT

public:
    using Done = std::function<void(const Result<> &)>;
    // A digest of an extension's code as it is on disk; empty if there is none of that name.
    using CodeDigest = std::function<std::string(const std::string &module)>;

    using KeychainState = countersign::KeychainState;

    Configuration(const Home &home, CodeDigest codeDigest, QObject *parent = nullptr);
    ~Configuration() override;

    // Reads the file and follows its changes from then on. changed() comes once it is known what
    // may be served, or after a short wait for a keychain that does not answer.
    void start();

    // As the file has them.
    [[nodiscard]] const Settings &written() const;
    // What may be served: those, less the rights that wait for confirmation.
    [[nodiscard]] const Settings &effective() const;
    // Why the file cannot be used; else empty. Until it is mended the last sound settings stay, and
    // edits fail.
    [[nodiscard]] const std::string &fileProblem() const;
    [[nodiscard]] KeychainState keychainState() const;

    // One sentence for each right that was raised outside the app, and is off until confirmed.
    [[nodiscard]] const std::vector<std::string> &unconfirmed() const;
    // Fails if `shown` is no longer exactly what waits.
    void confirm(const std::vector<std::string> &shown, const Done &done);
    // Takes what waits out of the file.
    void discardUnconfirmed(const Done &done);
    // Asks the keychain again, which prompts for its password if it is locked.
    void retryKeychain();
    // Reads the file and the extensions' code again. Call it before loading any such code.
    void recheck();
    // Whether the keychain has yet to tell what was confirmed. Till then nothing is served. If it
    // stays silent, every right comes to be unconfirmed(), and confirming them ends the wait.
    [[nodiscard]] bool isWaitingForKeychain() const;
    // While no DSN is stored nothing needs confirming, and saving the first one confirms all that
    // is in effect. One sentence for each such right; empty once a DSN is stored.
    [[nodiscard]] std::vector<std::string> confirmedByFirstDsn() const;

    // A change that the person made in the window. It confirms itself, and nothing else.
    // Connections are renamed and removed with the two functions below.
    void edit(const std::function<void(Settings &)> &change, const Done &done);
    // Adds a connection, or replaces `previousName`, and gives it to `clients` and to no other.
    // With `dsn`, a SQLite path goes into the file and any other DSN into the keychain, or into
    // memory if there is none. Without, the DSN stays where it is.
    void saveConnection(const std::string &previousName, const ConnectionSettings &connection,
                        const std::optional<Dsn> &dsn, const std::vector<std::string> &clients,
                        const Done &done);
    // Also from the keychain, and from clients' lists.
    void removeConnection(const std::string &name, const Done &done);

    // For the form that edits it. Refused while the DSN's source waits for confirmation.
    void readDsn(const std::string &name, const std::function<void(const Result<Dsn> &)> &done);
    // Whether its DSN is held for this run only.
    [[nodiscard]] bool isInMemoryOnly(const std::string &name) const;
    // For the server's threads. Safe to call after this object is gone.
    [[nodiscard]] KeychainLookup keychainLookup() const;

signals:
    // Anything above may differ. `newDsns` names the connections whose stored DSN changed.
    void changed(const std::vector<std::string> &newDsns);

private:
    class State;
    std::unique_ptr<State> m_state;
};

} // namespace countersign
