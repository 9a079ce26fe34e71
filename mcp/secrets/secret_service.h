#pragma once

#include "mcp/secrets/keychain_state.h"

#include <functional>

class QObject;
class QString;

// What QtKeychain cannot tell: it reports a locked entry as missing, and its deletion as done.
namespace countersign {

struct Sighting {
    KeychainState state = KeychainState::Unknown;
    bool exists = false; // Some keychains hide their entries while they are locked.

    [[nodiscard]] bool isMissing() const { return state == KeychainState::Available && !exists; }
};

// Never prompts. An empty `key` stands for any. `done` is dropped if `context` dies first.
void lookForSecret(const QString &service, const QString &key, QObject *context,
                   const std::function<void(Sighting)> &done);

// Call it before `job` starts, so that the job goes to the keychain that lookForSecret() asks.
void directToSecretService(QObject *job);

} // namespace countersign
