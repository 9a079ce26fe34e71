#pragma once

#include "mcp/secrets/dsn_store.h"
#include "mcp/settings/rights_review.h"

namespace countersign {

// The record of which rights the person has confirmed, and its entry in the keychain. Whether there
// is one follows from the keychain alone, never from the settings file.
class Guard {
public:
    using Then = std::function<void()>;

    enum class Phase {
        Sealed,     // There may be a record, and it cannot be read: nothing is allowed.
        Unanswered, // The keychain is silent: only what the person confirms meanwhile is allowed.
        Off,        // No DSN is within reach, so all is allowed.
        InMemory,   // It guards DSNs that are held for this run only.
        Stored,     // The only phase in which a DSN may be read from the keychain.
    };

    Guard(const QString &homePath, DsnStore &dsns, Keychain::OnState onState);

    [[nodiscard]] Phase phase() const { return m_phase; }
    [[nodiscard]] bool isOn() const { return m_phase >= Phase::InMemory; }
    [[nodiscard]] bool keepsRecord() const { return isOn() || m_phase == Phase::Unanswered; }
    [[nodiscard]] bool isUnsaved() const { return m_phase == Phase::Stored && m_record != m_saved; }
    [[nodiscard]] Rights &record() { return m_record; }

    // Asks the keychain, and takes its record unless that is at hand already. It never writes.
    void load(Prompt prompt, const Then &then);
    // For when a DSN has just been stored. `inEffect` becomes the record if there is none.
    void turnOn(const Rights &inEffect, bool isInMemory, const Keychain::Done &done);
    // Never prompts: while the keychain is locked the record stays unsaved.
    void save(const Then &then);
    void turnOffIfNoDsnIsLeft(const Then &then);

    // Also lowers the record to what is wanted.
    [[nodiscard]] Review apply(const Settings &written, const CodeDigest &codeDigest);
    // Exactly what apply() last saw, whatever has changed on disk since.
    void confirmLastReview();

private:
    void adopt(const std::string &stored);
    void noteNoRecord(Sighting dsns);
    void noteSilence();

    DsnStore &m_dsns;
    Keychain m_keychain;
    Phase m_phase = Phase::Sealed;
    Rights m_wanted;
    Rights m_record;
    std::optional<Rights> m_saved;
};

} // namespace countersign
