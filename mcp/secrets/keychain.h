#pragma once

#include "mcp/base/result.h"
#include "mcp/secrets/secret_service.h"

#include <QObject>

#include <optional>

namespace countersign {

// Why a keychain in that state gave no secret, and what to do about it.
[[nodiscard]] Error keychainProblem(KeychainState state);

// Whether the person may be asked for the password of a locked keychain.
enum class Prompt { Never, IfLocked };

// One service's entries in the system keychain. For the main thread, which it never blocks.
// Callbacks are dropped when it dies.
class Keychain {
public:
    using Done = std::function<void(const Result<> &)>;
    using OnState = std::function<void(KeychainState)>;

    struct Entry : Sighting {
        std::optional<std::string> secret;
    };
    using OnEntry = std::function<void(const Entry &)>;

    // `onState` hears of each answer, before the callback of the call that got it.
    Keychain(QString service, OnState onState);

    // An empty `key` stands for any.
    void look(const std::string &key, const std::function<void(Sighting)> &done);
    void read(const std::string &key, Prompt prompt, const OnEntry &done);
    void write(const std::string &key, const std::string &secret, Prompt prompt, const Done &done);
    // Succeeds only if the entry is seen to be gone.
    void remove(const std::string &key, const Done &done);

private:
    template <typename Job>
    [[nodiscard]] Job *newJob(const std::string &key, std::function<void(const Job &)> done);
    void fetch(const std::string &key, const OnEntry &done);
    void store(const std::string &key, const std::string &secret, const Done &done);

    const QString m_service;
    const OnState m_onState;
    QObject m_context;
};

} // namespace countersign
