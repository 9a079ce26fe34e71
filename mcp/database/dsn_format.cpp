#include "mcp/base/text.h"
#include "mcp/database/dsn_syntax.h"

namespace countersign {
namespace {

// Empty for a socket or a list, which go into options.
std::string urlHost(const std::string &host)
{
    if (dsn_syntax::matches(host, R"(^[\w.-]*\z)"))
        return host;
    return dsn_syntax::matches(host, R"(^[0-9a-f:.]+\z)") ? "[" + host + "]" : "";
}

std::string urlOptions(const Dsn &dsn, bool withPlace)
{
    std::string text;
    const auto add = [&text](std::string_view name, std::string_view value, const char *kept) {
        if (!value.empty())
            text +=
                fmt::format("{}{}={}", text.empty() ? '?' : '&', name, percentEncoded(value, kept));
    };
    if (withPlace) {
        add(dsn.dialect == sql::Dialect::MySql ? "socket" : "host", dsn.host, "/,:");
        add("port", dsn.port == 0 ? "" : std::to_string(dsn.port), "");
    }
    constexpr std::string_view modes[] = {"",        "disable",   "prefer",
                                          "require", "verify-ca", "verify-full"};
    add("sslmode", modes[int(dsn.tls)], "");
    add("sslrootcert", dsn.caFile, "/");
    add("ssh", dsn.ssh.destination, "@:[]");
    add("ssh_key", dsn.ssh.keyFile, "/");
    add("ssh_jump", dsn.ssh.jumpHosts, "@:[],");
    for (const auto &[name, value] : dsn.options)
        add(percentEncoded(name), value, "/,");
    return text;
}

} // namespace

std::string formatDsn(const Dsn &dsn)
{
    if (dsn.dialect == sql::Dialect::Sqlite)
        return "sqlite://" + percentEncoded(dsn.database, "/:");
    if (dsn.dialect == sql::Dialect::Odbc)
        return "odbc:" + dsn.database;

    std::string account = percentEncoded(dsn.user);
    if (!dsn.password.empty())
        account += ':' + percentEncoded(dsn.password);
    const std::string host = urlHost(dsn.host);
    return fmt::format("{}://{}{}{}{}/{}{}",
                       dsn.dialect == sql::Dialect::MySql ? "mysql" : "postgresql", account,
                       account.empty() ? "" : "@", host,
                       host.empty() || dsn.port == 0 ? "" : fmt::format(":{}", dsn.port),
                       percentEncoded(dsn.database), urlOptions(dsn, host.empty()));
}

} // namespace countersign
