#include "mcp/base/text.h"
#include "mcp/database/dsn_syntax.h"
#include "mcp/database/ssh/ssh_address.h"

#include <libpq-fe.h>

namespace countersign::dsn_syntax {
namespace {

using Values = std::map<std::string, std::string>;

// ssl-mode, ssl_mode and sslMode are one name.
std::string folded(std::string_view name)
{
    std::string result = lowered(trimmed(name));
    std::erase_if(result, [](char c) { return c == '-' || c == '_'; });
    return result;
}

// Folded spellings, and the name that each stands for.
const Values &commonNames()
{
    // clang-format off
    static const Values names{
        {"host", "host"}, {"socket", "host"}, {"unixsocket", "host"}, {"localsocket", "host"},
        {"port", "port"}, {"dbname", "dbname"}, {"database", "dbname"},
        {"user", "user"}, {"username", "user"}, {"password", "password"},
        {"sslmode", "sslmode"}, {"ssl", "ssl"}, {"usessl", "ssl"}, {"requiressl", "ssl"},
        {"sslrootcert", "sslrootcert"}, {"sslca", "sslrootcert"}, {"serversslcert", "sslrootcert"},
        {"sslcert", "sslcert"}, {"sslkey", "sslkey"}, {"sslpassword", "sslpassword"},
        {"ssh", "ssh"}, {"sshkey", "ssh_key"}, {"sshjump", "ssh_jump"}};
    // clang-format on
    return names;
}

const Values &postgreSqlNames()
{
    static const Values names = [] {
        Values all = commonNames();
        all.insert({{"schema", "schema"}, {"currentschema", "schema"}});
        PQconninfoOption *options = PQconninfoParse("", nullptr);
        for (const PQconninfoOption *option = options; option && option->keyword; ++option)
            all.emplace(folded(option->keyword), option->keyword);
        PQconninfoFree(options);
        return all;
    }();
    return names;
}

// Common in pasted MySQL URLs. They tell another driver how to convert values, which we never do.
bool tunesAnotherDriver(const std::string &name)
{
    constexpr std::string_view names[] = {
        "charset",        "characterencoding",       "useunicode",    "parsetime",
        "servertimezone", "allowpublickeyretrieval", "autoreconnect", "loc"};
    return contains(names, name);
}

tl::unexpected<Error> unknownOption(const Field &field, const Values &names)
{
    if (field.mayBeSecret || !matches(field.name, R"(^[\w.-]{1,60}\z)")) {
        return fail(Error::Code::Invalid,
                    "The DSN has an unknown option, which may be the rest of its password. In a "
                    "URL write & as %26; in a key=value list put the password in 'single quotes'.");
    }
    std::vector<std::string> known;
    for (const auto &[spelling, name] : names) {
        if (!contains(known, name))
            known.push_back(name);
    }
    const std::vector<std::string> nearest = nearestMatches(field.name, known);
    return fail(Error::Code::Invalid, "The DSN's option \"{}\" is not known. {}", field.name,
                nearest.empty() ? "Remove it." : "Nearest: " + joined(nearest) + ".");
}

Result<Values> byKnownName(sql::Dialect dialect, const Fields &fields)
{
    const bool isMySql = dialect == sql::Dialect::MySql;
    const Values &names = isMySql ? commonNames() : postgreSqlNames();
    Values values;
    for (const Field &field : fields) {
        const auto known = names.find(folded(field.name));
        if (known == names.end() && isMySql && tunesAnotherDriver(folded(field.name)))
            continue;
        if (known == names.end())
            return unknownOption(field, names);
        const std::string &name = known->second;
        if (!namesSecret(name) && embedsSecret(field.value)) {
            return fail(Error::Code::Invalid,
                        "The DSN's {} runs on into a password. In a URL, options start with ? and "
                        "are joined by &; key=value pairs are joined by spaces.",
                        name);
        }
        if (field.value.empty())
            continue;
        std::string &value = values[name];
        const bool isSocketOfLocalhost =
            name == "host" && value == "localhost" && field.value.starts_with('/');
        if (!value.empty() && value != field.value && !isSocketOfLocalhost)
            return fail(Error::Code::Invalid, "The DSN gives two values for {}. Remove one.", name);
        value = field.value;
    }
    return values;
}

std::string take(Values &values, const std::string &name)
{
    auto node = values.extract(name);
    return node ? std::move(node.mapped()) : std::string();
}

Result<> setHosts(Dsn &dsn, std::string_view list)
{
    std::vector<std::string> hosts;
    for (std::string_view host : split(list, ',')) {
        if (host.starts_with('[') && host.ends_with(']'))
            host = host.substr(1, host.size() - 2);
        if (!matches(host, R"(^(/.*|[\w.-]*|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*(%[\w.-]+)?)\z)")) {
            return fail(Error::Code::Invalid,
                        "The DSN's host is not a name, an address or the absolute path of a "
                        "socket. The port goes in a field of its own.");
        }
        hosts.emplace_back(host);
    }
    if (hosts.size() > 1 && dsn.dialect == sql::Dialect::MySql)
        return fail(Error::Code::Invalid, "A MySQL DSN takes one host, not a list.");
    dsn.host = joined(hosts, ",");
    return {};
}

Result<> setPorts(Dsn &dsn, std::string_view list)
{
    const std::vector<std::string_view> ports = split(list, ',');
    if (!std::ranges::all_of(ports, [](auto port) { return port.empty() || toPort(port); }))
        return fail(Error::Code::Invalid, "The DSN's port must be a number from 1 to 65535.");
    if (ports.size() > 1 && ports.size() != split(dsn.host, ',').size())
        return fail(Error::Code::Invalid, "The DSN needs one port, or one for each host.");
    if (std::ranges::count(ports, ports.front()) == std::ssize(ports))
        dsn.port = toPort(ports.front()).value_or(0);
    else
        dsn.options["port"] = list;
    return {};
}

Result<> setTls(Dsn &dsn, const std::string &mode, const std::string &flag)
{
    using enum TlsMode;
    // clang-format off
    static const std::map<std::string, TlsMode> modes{
        {"", Automatic}, {"disable", Disable}, {"disabled", Disable},
        {"allow", Prefer}, {"prefer", Prefer}, {"preferred", Prefer},
        {"require", Require}, {"required", Require}, {"trust", Require},
        {"verifyca", VerifyCa}, {"verifyfull", VerifyFull}, {"verifyidentity", VerifyFull}};
    // clang-format on
    const auto known = modes.find(folded(mode));
    if (known == modes.end()) {
        return fail(Error::Code::Invalid, "The DSN's sslmode must be disable, prefer, require, "
                                          "verify-ca or verify-full.");
    }
    dsn.tls = known->second;
    if (flag.empty())
        return {};
    const bool isOn = matches(flag, "^(true|1|yes|on)$");
    if (!isOn && !matches(flag, "^(false|0|no|off)$"))
        return fail(Error::Code::Invalid, "The DSN's ssl option must be true or false.");
    if (dsn.tls == Automatic && isOn)
        dsn.tls = dsn.isLocal() ? Require : VerifyFull;
    else if (dsn.tls == Automatic)
        dsn.tls = Disable;
    else if (isOn ? dsn.tls < Require : dsn.tls != Disable)
        return fail(Error::Code::Invalid, "The DSN's ssl and sslmode disagree. Keep only sslmode.");
    return {};
}

// Prisma's and JDBC's way to set the search path. They disagree on what capitals mean.
Result<> setSchema(Dsn &dsn, const std::string &schema)
{
    if (schema.empty())
        return {};
    if (schema != lowered(schema) || !matches(schema, R"(^\w+(,\w+)*\z)"))
        return fail(Error::Code::Invalid, "The DSN's schema must be plain names in lower case. For "
                                          "others, set search_path in `options`.");
    std::string &options = dsn.options["options"];
    options += (options.empty() ? "-csearch_path=" : " -csearch_path=") + schema;
    return {};
}

Result<> checkSsh(const Dsn &dsn)
{
    if (dsn.ssh == SshRoute())
        return {};
    if (dsn.ssh.destination.empty())
        return fail(Error::Code::Invalid, "ssh_key and ssh_jump need ssh=user@host as well.");
    if (dsn.host.find(',') != std::string::npos || dsn.options.contains("service"))
        return fail(Error::Code::Invalid, "An SSH tunnel leads to one host, named in the DSN.");
    return checkSshRoute(dsn.ssh);
}

} // namespace

Result<Dsn> fromFields(sql::Dialect dialect, const Fields &fields)
{
    Result<Values> values = byKnownName(dialect, fields);
    RETURN_IF_FAILED(values);
    const std::string hosts = take(*values, "host");
    const std::string ports = take(*values, "port");
    std::string tlsMode = take(*values, "sslmode");
    std::string tlsFlag = take(*values, "ssl");
    if (tlsMode.empty() && matches(tlsFlag, "^(disable|allow|prefer|require|verify)"))
        std::swap(tlsMode, tlsFlag); // As asyncpg spells it.
    Dsn dsn{.dialect = dialect,
            .database = take(*values, "dbname"),
            .user = take(*values, "user"),
            .password = take(*values, "password"),
            .caFile = take(*values, "sslrootcert"),
            .ssh = {take(*values, "ssh"), take(*values, "ssh_key"), take(*values, "ssh_jump")}};
    dsn.options = std::move(*values);
    RETURN_IF_FAILED(setSchema(dsn, take(dsn.options, "schema")));
    RETURN_IF_FAILED(setHosts(dsn, hosts));
    RETURN_IF_FAILED(setPorts(dsn, ports));
    RETURN_IF_FAILED(setTls(dsn, tlsMode, tlsFlag));
    RETURN_IF_FAILED(checkSsh(dsn));
    return dsn;
}

} // namespace countersign::dsn_syntax
