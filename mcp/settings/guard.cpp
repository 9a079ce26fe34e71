#include "mcp/settings/guard.h"

#include "mcp/settings/rights_edit.h"
#include "mcp/settings/settings_edits.h"

namespace countersign {
namespace {

const std::string recordKey = "confirmed rights";

} // namespace

Guard::Guard(const QString &homePath, DsnStore &dsns, Keychain::OnState onState)
    : m_dsns(dsns), m_keychain("Countersign rights of " + homePath, std::move(onState))
{
}

void Guard::load(Prompt prompt, const Then &then)
{
    if (m_phase == Phase::Stored) {
        m_keychain.read(recordKey, prompt, [then](const Keychain::Entry &) { then(); });
        return;
    }
    m_keychain.read(recordKey, prompt, [this, then](const Keychain::Entry &entry) {
        if (entry.secret) {
            adopt(*entry.secret);
        } else if (entry.exists) {
            m_phase = isOn() ? m_phase : Phase::Sealed;
        } else if (entry.state == KeychainState::Unknown) {
            noteSilence();
        } else {
            m_dsns.lookForAny([this, then](Sighting dsns) {
                noteNoRecord(dsns);
                then();
            });
            return;
        }
        then();
    });
}

void Guard::adopt(const std::string &stored)
{
    m_phase = Phase::Stored;
    m_saved = m_record = rightsFromJson(stored);
}

void Guard::noteNoRecord(Sighting dsns)
{
    // DSNs that have lost their record: nothing counts as confirmed.
    if (dsns.exists && dsns.state == KeychainState::Available)
        adopt({});
    else if (dsns.exists && !isOn())
        m_phase = Phase::Sealed;
    else if (dsns.state == KeychainState::Unknown)
        noteSilence();
    else if (!isOn())
        m_phase = Phase::Off;
}

// Not Off: the keychain may hold a record, and the file cannot be trusted to tell.
void Guard::noteSilence()
{
    if (m_phase != Phase::Sealed)
        return;
    m_phase = Phase::Unanswered;
    m_record = {};
}

void Guard::turnOn(const Rights &inEffect, bool isInMemory, const Keychain::Done &done)
{
    const auto begin = [=, this](Phase phase) {
        if (m_phase == Phase::Off)
            m_record = inEffect;
        m_phase = std::max(m_phase, phase);
        done({});
    };
    if (isInMemory || m_phase == Phase::Stored) {
        begin(Phase::InMemory);
        return;
    }
    // Storing the DSN may have unlocked a keychain that was hiding a record.
    m_keychain.read(recordKey, Prompt::IfLocked, [=, this](const Keychain::Entry &entry) {
        if (entry.secret)
            adopt(*entry.secret);
        if (entry.secret || entry.isMissing())
            begin(Phase::Stored);
        else
            done(fail(keychainProblem(entry.state)));
    });
}

void Guard::save(const Then &then)
{
    if (!isUnsaved()) {
        then();
        return;
    }
    m_keychain.write(recordKey, rightsToJson(m_record), Prompt::Never,
                     [this, then, record = m_record](const Result<> &written) {
                         if (written)
                             m_saved = record;
                         then();
                     });
}

void Guard::turnOffIfNoDsnIsLeft(const Then &then)
{
    if (!isOn() || m_dsns.hasAnyInMemory()) {
        then();
        return;
    }
    const auto turnOff = [this, then](const Result<> &isRecordGone) {
        if (isRecordGone) {
            m_phase = Phase::Off;
            m_record = {};
            m_saved.reset();
        }
        then();
    };
    if (m_phase == Phase::InMemory) {
        turnOff({});
        return;
    }
    m_dsns.lookForAny([this, then, turnOff](Sighting dsns) {
        if (dsns.isMissing())
            m_keychain.remove(recordKey, turnOff);
        else
            then();
    });
}

Review Guard::apply(const Settings &written, const CodeDigest &codeDigest)
{
    if (m_phase == Phase::Off)
        return {written};
    if (m_phase == Phase::Sealed)
        return {review(rightsOf(written, codeDigest), {}).allowed};
    m_wanted = rightsOf(written, codeDigest);
    Review outcome = review(m_wanted, m_record);
    keepListsAsWritten(outcome.allowed, written);
    m_record = outcome.confirmed;
    return outcome;
}

void Guard::confirmLastReview()
{
    if (keepsRecord())
        confirmAll(m_record, m_wanted);
}

} // namespace countersign
