#include "mcp/secrets/keychain.h"

#include <qt6keychain/keychain.h>

namespace countersign {

Error keychainProblem(KeychainState state)
{
    switch (state) {
    case KeychainState::Locked:
        return {Error::Code::Unavailable,
                "The system keychain is locked. Unlock it and try again."};
    case KeychainState::Absent:
        return {Error::Code::Unavailable,
                "There is no system keychain. Start one, such as GNOME Keyring, or enter the "
                "connection's DSN again in Countersign, to be held for this run only."};
    case KeychainState::Available:
        return {Error::Code::Unavailable,
                "The system keychain refused Countersign. Allow it there, check that libsecret is "
                "installed, and try again."};
    case KeychainState::Unknown:
        break;
    }
    return {Error::Code::Unavailable,
            "The system keychain does not answer. Look for a password prompt that is still open, "
            "or log out and in again."};
}

Keychain::Keychain(QString service, OnState onState)
    : m_service(std::move(service)), m_onState(std::move(onState))
{
}

template <typename Job>
Job *Keychain::newJob(const std::string &key, std::function<void(const Job &)> done)
{
    // It has no parent, and deletes itself: libsecret keeps a pointer to it until it has finished.
    auto *job = new Job(m_service);
    job->setKey(QString::fromStdString(key));
    directToSecretService(job);
    QObject::connect(job, &Job::finished, &m_context,
                     [job, done = std::move(done)] { done(*job); });
    return job;
}

void Keychain::look(const std::string &key, const std::function<void(Sighting)> &done)
{
    lookForSecret(m_service, QString::fromStdString(key), &m_context, [this, done](Sighting seen) {
        m_onState(seen.state);
        done(seen);
    });
}

void Keychain::read(const std::string &key, Prompt prompt, const OnEntry &done)
{
    look(key, [=, this](Sighting seen) {
        if (seen.exists && (seen.state == KeychainState::Available || prompt == Prompt::IfLocked))
            fetch(key, done);
        else
            done({seen});
    });
}

void Keychain::fetch(const std::string &key, const OnEntry &done)
{
    using Job = QKeychain::ReadPasswordJob;
    newJob<Job>(key, [=, this](const Job &job) {
        if (job.error() != QKeychain::NoError) {
            look(key, [done](Sighting seen) { done({seen}); });
            return;
        }
        m_onState(KeychainState::Available);
        done({{KeychainState::Available, true}, job.textData().toStdString()});
    })->start();
}

void Keychain::write(const std::string &key, const std::string &secret, Prompt prompt,
                     const Done &done)
{
    look(key, [=, this](Sighting seen) {
        if (seen.state == KeychainState::Available
            || (seen.state == KeychainState::Locked && prompt == Prompt::IfLocked))
            store(key, secret, done);
        else
            done(fail(keychainProblem(seen.state)));
    });
}

void Keychain::store(const std::string &key, const std::string &secret, const Done &done)
{
    using Job = QKeychain::WritePasswordJob;
    Job *job = newJob<Job>(key, [=, this](const Job &finished) {
        look(key, [done, isWritten = finished.error() == QKeychain::NoError](Sighting seen) {
            done(isWritten ? Result<>() : fail(keychainProblem(seen.state)));
        });
    });
    job->setTextData(QString::fromStdString(secret));
    job->start();
}

void Keychain::remove(const std::string &key, const Done &done)
{
    const auto report = [done](Sighting seen) {
        done(seen.isMissing() ? Result<>() : fail(keychainProblem(seen.state)));
    };
    look(key, [=, this](Sighting seen) {
        if (!seen.exists || seen.state != KeychainState::Available) {
            report(seen);
            return;
        }
        using Job = QKeychain::DeletePasswordJob;
        newJob<Job>(key, [=, this](const Job &) { look(key, report); })->start();
    });
}

} // namespace countersign
