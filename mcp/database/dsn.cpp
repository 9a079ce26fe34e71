#include "mcp/database/dsn.h"

#include "mcp/base/text.h"
#include "mcp/database/dsn_syntax.h"

namespace countersign {
namespace {

using namespace dsn_syntax;

bool areAllLocal(std::string_view hosts)
{
    return std::ranges::all_of(split(hosts, ','), [](std::string_view host) {
        return host.empty() || host.starts_with('/') || equalsIgnoringCase(host, "localhost")
               || host == "127.0.0.1" || host == "::1";
    });
}

std::string option(const Dsn &dsn, const std::string &name)
{
    const auto found = dsn.options.find(name);
    return found == dsn.options.end() ? std::string() : found->second;
}

std::string odbcSummary(std::string_view text)
{
    std::vector<std::string> parts;
    for (const Field &field : splitOdbc(text).value_or(Fields())) {
        if (matches(field.name, "^(dsn|driver|server|servername|host|hostname|port|database|db)$")
            && !embedsSecret(field.value))
            parts.push_back(field.name + '=' + field.value);
    }
    return joined(parts, ";");
}

std::string placeSummary(const Dsn &dsn)
{
    if (dsn.host.empty() && dsn.options.contains("service"))
        return "service " + option(dsn, "service");
    const std::string hosts = dsn.host.empty() ? option(dsn, "hostaddr") : dsn.host;
    const std::string portList = option(dsn, "port");
    const std::vector<std::string_view> ports = split(portList, ',');
    std::vector<std::string> places;
    for (const std::string_view host : split(hosts, ',')) {
        const std::string_view listed = places.size() < ports.size() ? ports[places.size()] : "";
        const long long port = toInteger(listed).value_or(dsn.effectivePort());
        if (host.starts_with('/'))
            places.push_back(fmt::format("({})", host));
        else if (contains(host, ':'))
            places.push_back(fmt::format("[{}]:{}", host, port));
        else
            places.push_back(fmt::format("{}:{}", host.empty() ? "localhost" : host, port));
    }
    return joined(places, ",");
}

} // namespace

TlsMode Dsn::effectiveTls() const
{
    if (tls != TlsMode::Automatic)
        return tls;
    return isLocal() ? TlsMode::Prefer : TlsMode::VerifyFull;
}

bool Dsn::isLocal() const
{
    // A service file may name any host.
    return areAllLocal(host) && areAllLocal(option(*this, "hostaddr"))
           && !options.contains("service");
}

int Dsn::effectivePort() const
{
    if (port != 0)
        return port;
    return dialect == sql::Dialect::MySql ? 3306 : 5432;
}

std::vector<std::string> Dsn::secrets() const
{
    std::vector<std::string> found{password};
    for (const auto &[name, value] : options) {
        if (namesSecret(name))
            found.push_back(value);
    }
    if (dialect == sql::Dialect::Odbc) {
        const Result<Fields> fields = splitOdbc(database);
        if (!fields)
            return {database};
        for (const Field &field : *fields) {
            if (namesSecret(field.name) || embedsSecret(field.value))
                found.push_back(field.value);
        }
    }
    std::erase(found, "");
    return found;
}

std::string Dsn::withoutSecrets(std::string message) const
{
    std::vector<std::string> spellings;
    for (const std::string &secret : secrets())
        spellings.insert(spellings.end(),
                         {secret, percentEncoded(secret), replaced(secret, "}", "}}")});
    // One secret may be part of another.
    std::ranges::sort(spellings, std::greater(), &std::string::size);
    spellings.erase(std::unique(spellings.begin(), spellings.end()), spellings.end());
    for (const std::string &spelling : spellings)
        message = replaced(message, spelling, "***");
    return message;
}

std::string Dsn::summary() const
{
    if (dialect == sql::Dialect::Sqlite)
        return database;
    if (dialect == sql::Dialect::Odbc)
        return odbcSummary(database);
    return fmt::format("{}{}{}{}{}{}{}", user, user.empty() ? "" : "@", placeSummary(*this),
                       database.empty() ? "" : "/", database,
                       ssh.destination.empty() ? "" : " via ", ssh.destination);
}

} // namespace countersign
