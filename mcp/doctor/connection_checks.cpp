#include "mcp/base/text.h"
#include "mcp/database/data_source.h"
#include "mcp/doctor/checks.h"

#include <QFileInfo>

namespace countersign {
namespace {

using Level = Finding::Level;
using Milliseconds = std::chrono::duration<double, std::milli>;

// The best of a few. Nothing where the engine wants a FROM, as some behind ODBC do.
std::optional<Milliseconds> roundTrip(Session &session, const Limits &limits)
{
    Milliseconds best = Milliseconds::max();
    for (int attempt = 0; attempt < 3; ++attempt) {
        const auto start = Limits::Clock::now();
        if (!session.collect("SELECT 1", {}, limits))
            return std::nullopt;
        best = std::min<Milliseconds>(best, Limits::Clock::now() - start);
    }
    return best;
}

Finding unreachable(const Dsn &dsn, const Error &error, const Limits &limits)
{
    if (error.code != Error::Code::TimedOut)
        return {Level::Failure, "Connection", dsn.withoutSecrets(error.message)};
    return {Level::Failure, "Connection",
            fmt::format("{} gave no answer within {} s.", dsn.summary(), limits.timeout.count()),
            "Check the host and the port, and that no firewall or VPN is in the way."};
}

Finding judgeTls(const Dsn &dsn, bool isEncrypted)
{
    const std::string verify = "Set the TLS mode to verify-full, with the server's CA file.";
    if (isEncrypted && dsn.effectiveTls() == TlsMode::VerifyFull)
        return {Level::Sound, "TLS", "Encrypted; the certificate and the host name are verified."};
    if (dsn.isLocal()) {
        const bool isTunnelled = !dsn.ssh.destination.empty();
        return {Level::Sound, "TLS",
                fmt::format("{}; the traffic {}.", isEncrypted ? "Encrypted" : "Not used",
                            isTunnelled ? "goes through SSH" : "stays on this machine")};
    }
    if (!isEncrypted) {
        return {Level::Warning, "TLS",
                "Not encrypted: statements and rows can be read on the network.",
                "Turn on TLS at the server. " + verify};
    }
    return {Level::Warning, "TLS",
            fmt::format("Encrypted, but the {} is not verified, so another server could pose as "
                        "this one.",
                        dsn.effectiveTls() == TlsMode::VerifyCa ? "host name" : "certificate"),
            verify};
}

std::vector<Finding> judgeAccount(const ConnectionSettings &connection, const ServerFacts &facts)
{
    const std::string who = facts.account.empty() ? "The account" : facts.account;
    const std::string lesser =
        "Use an account that has rights only on the tables that agents need.";
    const bool isReadOnly = connection.mode == QueryMode::ReadOnly;
    std::vector<Finding> findings;
    const auto warn = [&](std::string_view text, std::string remedy) {
        findings.push_back(
            {Level::Warning, "Privileges", fmt::format("{} {}", who, text), std::move(remedy)});
    };
    if (facts.isSuperuser)
        warn("is a superuser: a function that an agent calls can do anything on the server.",
             lesser);
    else if (facts.hasFileAccess)
        warn("may read or write the server's files.", lesser);
    if (isReadOnly && facts.canWrite == true && !facts.isSuperuser) {
        warn("can write, although this connection is read-only.",
             "Use an account that may only SELECT, so that the database refuses writes too.");
    }
    if (!isReadOnly && facts.canWrite == false) {
        warn("cannot write to any table, so approved writes will fail.",
             "Grant it the rights, or make this connection read-only.");
    }
    if (findings.empty() && facts.canWrite) {
        findings.push_back({Level::Sound, "Privileges",
                            fmt::format("{} can {}, and is no superuser.", who,
                                        *facts.canWrite ? "read and write" : "only read")});
    }
    return findings;
}

struct TriedRoles {
    std::vector<std::string> fit;
    std::vector<Finding> findings;
};

Result<TriedRoles> tryRoles(DataSource &source, std::span<const std::string> roles,
                            const Limits &limits)
{
    TriedRoles tried;
    const auto nothing = [](Session &) { return Result<>(); };
    for (const std::string &role : roles) {
        const auto lease = source.lease(sql::Effect::Read, limits, nothing, role);
        if (lease)
            tried.fit.push_back(role);
        else if (lease.error().code != Error::Code::Refused)
            return fail(lease.error());
        else if (tried.findings.empty() || tried.findings.back().text != lease.error().message)
            tried.findings.push_back({Level::Failure, "Roles", lease.error().message});
    }
    if (!tried.fit.empty()) {
        tried.findings.push_back(
            {Level::Sound, "Roles", fmt::format("Statements can run as {}.", joined(tried.fit))});
    }
    return tried;
}

} // namespace

std::vector<Finding> judgeServer(const Dsn &dsn, const ConnectionSettings &connection,
                                 const ServerFacts &facts)
{
    // A file has neither a network nor accounts.
    if (dsn.dialect == sql::Dialect::Sqlite) {
        if (connection.mode == QueryMode::ReadOnly
            || QFileInfo(QString::fromStdString(dsn.database)).isWritable())
            return {};
        return {{Level::Warning, "Privileges",
                 "The file cannot be written to, so approved writes will fail.",
                 "Change its permissions, or make this connection read-only."}};
    }
    std::vector<Finding> findings = judgeAccount(connection, facts);
    if (facts.isEncrypted)
        findings.insert(findings.begin(), judgeTls(dsn, *facts.isEncrypted));
    if (dsn.dialect == sql::Dialect::Odbc) {
        findings.push_back({Level::Warning, "ODBC",
                            "ODBC cannot enforce read-only access, and tells nothing of TLS or the "
                            "account's rights.",
                            "Use an account with no more rights than agents need, and turn on "
                            "encryption in the driver's options."});
    }
    return findings;
}

std::vector<Finding> checkConnection(const Dsn &dsn, const ConnectionSettings &connection,
                                     const Limits &limits, std::span<const std::string> roles)
{
    DataSource source(dsn, 1);
    const Result<TriedRoles> tried = tryRoles(source, roles, limits);
    if (!tried)
        return {unreachable(dsn, tried.error(), limits)};
    // There, an account that is fit for roles cannot use the database without one.
    const bool needsRole = dsn.dialect == sql::Dialect::MySql && !roles.empty();
    if (needsRole && tried->fit.empty())
        return tried->findings;

    Result<ServerFacts> facts;
    const auto ask = [&](Session &session) {
        facts = session.catalog(limits)->serverFacts();
        return facts ? Result<>() : fail(facts.error());
    };
    auto lease = source.lease(sql::Effect::Read, limits, ask, needsRole ? tried->fit.front() : "");
    if (!lease)
        return {unreachable(dsn, lease.error(), limits)};
    if (!roles.empty())
        facts->canWrite.reset(); // That is up to each role.

    const std::optional<Milliseconds> latency = roundTrip(**lease, limits);
    std::vector<Finding> findings = judgeServer(dsn, connection, *facts);
    findings.insert(findings.begin(),
                    {Level::Sound, "Connection",
                     fmt::format("{} at {}{}.", facts->version, dsn.summary(),
                                 latency ? fmt::format("; round trip {:.2f} ms", latency->count())
                                         : std::string())});
    findings.insert(findings.end(), tried->findings.begin(), tried->findings.end());
    return findings;
}

} // namespace countersign
