#include "mcp/settings/configuration_state.h"

#include "mcp/settings/rights_edit.h"
#include "mcp/settings/settings_edits.h"
#include "mcp/settings/settings_file.h"
#include "mcp/settings/settings_json.h"

namespace countersign {
namespace {

constexpr std::chrono::milliseconds startPatience{2000};
constexpr std::chrono::milliseconds catchUpInterval{2000};

bool hasKeychainConnection(const Settings &settings)
{
    return std::ranges::any_of(settings.connections, &ConnectionSettings::isInKeychain);
}

} // namespace

Configuration::State::State(Configuration &owner, Home home, CodeDigest codeDigest)
    : m_owner(owner),
      m_home(std::move(home)),
      m_codeDigest(std::move(codeDigest)),
      m_dsns(m_home.path(), std::bind_front(&State::noteKeychain, this)),
      m_guard(m_home.path(), m_dsns, std::bind_front(&State::noteKeychain, this)),
      m_relay(std::bind_front(&State::readStoredDsn, this))
{
    m_catchUpTimer.callOnTimeout([this] { catchUp(); });
}

void Configuration::State::start()
{
    m_follower.emplace(m_home.settingsFile(), [this] { reload(); });
    reload();
    const auto startAnnouncing = [this] {
        m_mayAnnounce = true;
        announce();
    };
    QTimer::singleShot(startPatience, &m_catchUpTimer, startAnnouncing);
    m_queue.add({loadRecord(Prompt::IfLocked)}, [=](const Result<> &) { startAnnouncing(); });
    m_catchUpTimer.start(catchUpInterval);
}

void Configuration::State::readFile()
{
    Result<Settings> settings = loadSettings(m_home.settingsFile());
    m_view.fileProblem = settings ? std::string() : settings.error().message;
    if (settings) {
        m_view.written = std::move(*settings);
        m_hasSoundFile = true;
    }
}

void Configuration::State::reload()
{
    readFile();
    publish();
    if (m_guard.isUnsaved())
        catchUp();
}

void Configuration::State::publish()
{
    // A file that was never read has lowered nothing.
    if (m_hasSoundFile) {
        Review outcome = m_guard.apply(m_view.written, m_codeDigest);
        m_view.effective = std::move(outcome.allowed);
        m_view.unconfirmed = std::move(outcome.raised);
    }
    const bool wasStored = std::exchange(m_view.phase, m_guard.phase()) == Guard::Phase::Stored;
    const bool hasBeenServing = m_announced && m_announced->phase != Guard::Phase::Sealed;
    announce();
    if (!wasStored && m_view.phase == Guard::Phase::Stored && hasBeenServing)
        m_guardedSince = Limits::Clock::now();
}

void Configuration::State::announce()
{
    if (!m_mayAnnounce || (m_announced == m_view && m_newDsns.empty()))
        return;
    m_announced = m_view;
    emit m_owner.changed(std::exchange(m_newDsns, {}));
}

void Configuration::State::noteKeychain(KeychainState state)
{
    m_view.keychain = state;
    announce();
}

// Notices a keychain that was unlocked or started since, and saves what could not be saved then.
void Configuration::State::catchUp()
{
    if (isKeychainSilent())
        return listenForKeychain();
    const bool isNeeded =
        m_guard.phase() == Guard::Phase::Sealed || hasKeychainConnection(m_view.written);
    const bool isMissed = isNeeded && m_view.keychain != KeychainState::Available;
    const bool hasJustAnswered = m_guard.phase() == Guard::Phase::Unanswered;
    if (m_queue.isIdle() && (isMissed || hasJustAnswered || m_guard.isUnsaved()))
        askKeychain(Prompt::Never);
}

bool Configuration::State::isKeychainSilent() const
{
    return m_guard.phase() == Guard::Phase::Unanswered && m_view.keychain == KeychainState::Unknown;
}

// Outside the queue, where each wait for it would hold up the window's changes.
void Configuration::State::listenForKeychain()
{
    if (std::exchange(m_isListening, true))
        return;
    m_dsns.lookForAny([this](Sighting) {
        m_isListening = false;
        if (!isKeychainSilent())
            catchUp();
    });
}

void Configuration::State::askKeychain(Prompt prompt)
{
    m_queue.add({loadRecord(prompt)});
}

StepQueue::Step Configuration::State::loadRecord(Prompt prompt)
{
    return [this, prompt](const Done &next) {
        if (isKeychainSilent())
            return next({});
        m_guard.load(prompt, [this, next] {
            publish();
            m_guard.save([next] { next({}); });
        });
    };
}

Result<> Configuration::State::prepareToEdit()
{
    readFile();
    publish();
    if (!m_view.fileProblem.empty())
        return fail(Error::Code::Invalid, "Mend the settings file first. {}", m_view.fileProblem);
    if (m_guard.phase() == Guard::Phase::Sealed)
        return fail(keychainProblem(m_view.keychain));
    return {};
}

Result<> Configuration::State::commit(const Settings &before, Settings after, Rights record)
{
    listConnectionsOfChangedClients(after, before);
    // As it will load again, and not from the disk, where another program may have been quicker.
    Result<Settings> saved = settingsFromJson(settingsToJson(after));
    RETURN_IF_FAILED(saved);
    if (*saved != m_view.written)
        RETURN_IF_FAILED(saveSettings(m_home.settingsFile(), *saved));
    m_view.written = std::move(*saved);
    if (m_guard.keepsRecord()) {
        confirmEdit(record, before, writtenRights());
        m_guard.record() = std::move(record);
    }
    publish();
    return {};
}

Result<> Configuration::State::commit(const Change &change)
{
    RETURN_IF_FAILED(prepareToEdit());
    const Settings before = m_view.written;
    Settings after = before;
    change(after);
    return commit(before, std::move(after), m_guard.record());
}

// Runs a change made in the window, and then brings the keychain's record up to date.
void Configuration::State::run(std::deque<Step> steps, const Done &done)
{
    steps.emplace_back([this](const Done &next) {
        const auto save = [this, next] {
            publish();
            m_guard.save([next] { next({}); });
        };
        // Turning the guard off would confirm whatever waits.
        if (m_view.unconfirmed.empty() && !hasKeychainConnection(m_view.written))
            m_guard.turnOffIfNoDsnIsLeft(save);
        else
            save();
    });
    m_queue.add(std::move(steps), done);
}

void Configuration::State::edit(const Change &change, const Done &done)
{
    run({StepQueue::immediate([this, change] { return commit(change); })}, done);
}

void Configuration::State::confirm(const std::vector<std::string> &shown, const Done &done)
{
    const auto confirmShown = [this, shown]() -> Result<> {
        RETURN_IF_FAILED(prepareToEdit());
        if (shown != m_view.unconfirmed) {
            return fail(Error::Code::Refused,
                        "What waits for confirmation has changed meanwhile. Read it again.");
        }
        m_guard.confirmLastReview();
        publish();
        return {};
    };
    run({StepQueue::immediate(confirmShown)}, done);
}

void Configuration::State::discardUnconfirmed(const Done &done)
{
    // Without the stored record, all that was ever confirmed would be discarded too.
    const auto requireRecord = [this]() -> Result<> {
        if (m_guard.phase() == Guard::Phase::Unanswered)
            return fail(keychainProblem(KeychainState::Unknown));
        return {};
    };
    const auto discard = [this] {
        return commit([this](Settings &settings) {
            if (!m_view.unconfirmed.empty())
                settings = withoutUnconfirmed(settings, m_guard.record(), m_codeDigest);
        });
    };
    run({StepQueue::immediate(requireRecord), StepQueue::immediate(discard)}, done);
}

} // namespace countersign
