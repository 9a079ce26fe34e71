#include "mcp/doctor/doctor.h"

#include "mcp/doctor/checks.h"
#include "mcp/settings/dsn_source.h"
#include "mcp/settings/guard.h"
#include "mcp/settings/settings_edits.h"
#include "mcp/settings/settings_file.h"

#include <QEventLoop>
#include <QFileInfo>
#include <QTimer>

#include <future>
#include <ostream>

namespace countersign {
namespace {

using Level = Finding::Level;

constexpr std::chrono::seconds keychainPatience{12};
constexpr int connectionPatienceSeconds = 15;

class Report {
public:
    explicit Report(std::ostream &out) : m_out(out) {}

    void heading(const std::string &text) { m_out << '\n' << text << '\n'; }

    void add(const Finding &finding)
    {
        constexpr std::string_view labels[] = {"ok", "warning", "FAILED"};
        ++m_counts[finding.level];
        printLine(labels[int(finding.level)], finding.subject, finding.text);
        if (!finding.remedy.empty())
            printLine({}, {}, finding.remedy);
    }

    int finish()
    {
        const auto counted = [](int count, std::string_view noun) {
            return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
        };
        heading(counted(m_counts[Level::Failure], "failure") + ", "
                + counted(m_counts[Level::Warning], "warning") + ".");
        return m_counts[Level::Failure] > 0 ? 1 : 0;
    }

private:
    void printLine(std::string_view label, std::string_view subject, std::string text)
    {
        // A server's words must not steer the terminal, or break the columns.
        std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
        m_out << fmt::format("  {:<8} {:<11} {}\n", label, subject, text) << std::flush;
    }

    std::ostream &m_out;
    std::map<Level, int> m_counts;
};

// Reads the keychain and waits for it, with no prompt and no write.
class KeychainReader {
public:
    explicit KeychainReader(const Home &home)
        : m_dsns(home.path(), [this](KeychainState state) { m_state = state; }),
          m_guard(home.path(), m_dsns, [this](KeychainState state) { m_state = state; })
    {
        wait([this](const Guard::Then &then) { m_guard.load(Prompt::Never, then); });
    }

    [[nodiscard]] KeychainState state() const { return m_state; }
    [[nodiscard]] Guard &guard() { return m_guard; }

    Result<Dsn> read(const std::string &name)
    {
        if (m_state != KeychainState::Available || m_guard.phase() == Guard::Phase::Sealed)
            return fail(keychainProblem(m_state));
        if (m_guard.phase() != Guard::Phase::Stored)
            return fail(missingDsn(name));
        const auto dsn =
            std::make_shared<Result<std::string>>(fail(keychainProblem(KeychainState::Unknown)));
        wait([&](const Guard::Then &then) {
            m_dsns.read(name, Prompt::Never, [dsn, then](const Result<std::string> &answer) {
                *dsn = answer;
                then();
            });
        });
        return dsn->and_then(parseDsn);
    }

private:
    void wait(const std::function<void(const Guard::Then &)> &start)
    {
        // Shared, since the answer may come after we have given up.
        const auto loop = std::make_shared<QEventLoop>();
        QTimer patience;
        patience.callOnTimeout([&] { loop->exit(1); });
        patience.start(keychainPatience);
        QTimer::singleShot(0, &patience, [&] { start([loop] { loop->exit(0); }); });
        if (loop->exec() != 0)
            m_state = KeychainState::Unknown;
    }

    KeychainState m_state = KeychainState::Unknown;
    DsnStore m_dsns;
    Guard m_guard;
};

Finding checkSettings(const Home &home, const Result<Settings> &settings)
{
    if (!settings) {
        return {Level::Failure, "Settings", settings.error().message,
                "Mend the file; Countersign never overwrites one that is wrong."};
    }
    if (!QFileInfo::exists(home.settingsFile()))
        return {Level::Sound, "Settings", "There is no settings.json yet, so the defaults apply."};
    return {Level::Sound, "Settings",
            fmt::format("settings.json is valid (connections: {}, clients: {}, extensions: {}).",
                        settings->connections.size(), settings->clients.size(),
                        settings->extensions.size())};
}

// Returns the settings whose connections may be opened.
Settings checkRights(Guard &guard, const Settings &settings, const CodeDigest &codeDigest,
                     Report &report)
{
    // Unless the guard is on, this process reads no stored DSN.
    if (!guard.isOn())
        return settings;
    Review outcome = guard.apply(settings, codeDigest);
    if (outcome.raised.empty())
        report.add({Level::Sound, "Rights", "Nothing waits for confirmation."});
    for (const std::string &sentence : outcome.raised) {
        report.add({Level::Warning, "Rights", sentence,
                    &sentence == &outcome.raised.back()
                        ? "This stays off until you confirm it in Countersign's window."
                        : ""});
    }
    return std::move(outcome.allowed);
}

void checkLists(const Settings &settings, Report &report)
{
    const auto check = [&](const std::string &owner, const std::vector<std::string> &names) {
        for (const std::string &name : names) {
            if (!settings.connection(name))
                report.add({Level::Warning, "Clients",
                            fmt::format("{} is given the connection \"{}\", which does not exist.",
                                        owner, name),
                            "Spell it as under connections, or take it off the list."});
        }
    };
    for (const ClientSettings &client : settings.clients) {
        if (client.connections)
            check('"' + client.name + '"', *client.connections);
    }
    if (settings.oauth)
        check("OAuth", settings.oauth->connections);
}

std::vector<std::string> rolesOn(const std::string &connection,
                                 const std::optional<OAuthSettings> &oauth)
{
    if (oauth && oauth->impersonates && holdsName(oauth->connections, connection))
        return oauth->allowedRoles;
    return {};
}

std::vector<Finding> examine(const ConnectionSettings &connection, const Result<Dsn> &dsn,
                             const std::vector<std::string> &roles)
{
    if (!dsn)
        return {{Level::Failure, "Connection", dsn.error().message}};
    const int seconds = std::min(connection.queryTimeoutSeconds, connectionPatienceSeconds);
    return checkConnection(*dsn, connection, {.timeout = std::chrono::seconds(seconds)}, roles);
}

void checkConnections(const Settings &written, const Settings &allowed, KeychainReader &keychain,
                      Report &report)
{
    // Side by side, so that hosts which do not answer cost one wait in all.
    std::map<std::string, std::future<std::vector<Finding>>> checks;
    for (const ConnectionSettings &connection : allowed.connections) {
        checks[connection.name] =
            std::async(std::launch::async, examine, connection,
                       connection.isInKeychain() ? keychain.read(connection.name)
                                                 : dsnOutsideKeychain(connection),
                       rolesOn(connection.name, allowed.oauth));
    }
    for (const ConnectionSettings &connection : written.connections) {
        report.heading(fmt::format("Connection \"{}\"", connection.name));
        if (!checks.contains(connection.name)) {
            report.add({Level::Warning, "Connection", "Not tried: it waits for confirmation."});
            continue;
        }
        for (const Finding &finding : checks[connection.name].get())
            report.add(finding);
    }
}

} // namespace

int runDoctor(const Home &home, const CodeDigest &codeDigest, std::ostream &out)
{
    Report report(out);
    out << "Countersign\n";
    report.add(checkHome(home));
    const Result<Settings> settings = loadSettings(home.settingsFile());
    report.add(checkSettings(home, settings));

    KeychainReader keychain(home);
    const bool isSealed = keychain.guard().phase() == Guard::Phase::Sealed;
    const bool isNeeded =
        isSealed
        || (settings
            && std::ranges::any_of(settings->connections, &ConnectionSettings::isInKeychain));
    if (isSealed && keychain.state() == KeychainState::Available)
        report.add({Level::Failure, "Keychain", keychainProblem(keychain.state()).message});
    else
        report.add(checkKeychain(keychain.state(), isNeeded));

    if (settings) {
        report.add(checkPort(home, settings->port));
        const Settings allowed = checkRights(keychain.guard(), *settings, codeDigest, report);
        for (const ClientSettings &client : allowed.clients) {
            if (client.hasExpired()) {
                report.add({Level::Warning, "Clients",
                            fmt::format("The token of \"{}\" expired at {}.", client.name,
                                        toString(*client.expiry)),
                            "Give it a later expiry, or revoke it."});
            }
        }
        checkLists(*settings, report);
        if (allowed.oauth)
            report.add(checkOAuthProvider(*allowed.oauth));
        checkConnections(*settings, allowed, keychain, report);
    }
    return report.finish();
}

} // namespace countersign
