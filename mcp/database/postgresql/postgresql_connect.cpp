#include "mcp/database/postgresql/postgresql_connect.h"

#include "mcp/base/text.h"
#include "mcp/database/abandonable.h"

#include <QFileInfo>
#include <openssl/x509.h>

namespace countersign {
namespace {

using Parameters = std::map<std::string, std::string>;

// What newer versions of libpq call it.
constexpr std::string_view systemStore = "system";

std::string sslModeOf(TlsMode mode)
{
    switch (mode) {
    case TlsMode::Disable:
        return "disable";
    case TlsMode::Prefer:
        return "prefer";
    case TlsMode::Require:
        return "require";
    case TlsMode::VerifyCa:
        return "verify-ca";
    case TlsMode::Automatic:
    case TlsMode::VerifyFull:
        break;
    }
    return "verify-full";
}

std::string systemCaFile()
{
    return qEnvironmentVariable(X509_get_default_cert_file_env(), X509_get_default_cert_file())
        .toStdString();
}

void addTls(Parameters &parameters, const Dsn &dsn)
{
    const std::string mode = sslModeOf(dsn.effectiveTls());
    parameters["sslmode"] = mode;
    const bool trustsSystem =
        dsn.caFile == systemStore || (dsn.caFile.empty() && mode.starts_with("verify"));
    parameters["sslrootcert"] = trustsSystem ? systemCaFile() : dsn.caFile;
    parameters.try_emplace("ssl_min_protocol_version", "TLSv1.2");
    // libpq would take GSSAPI encryption in place of the TLS that was asked for.
    parameters.try_emplace("gssencmode", "disable");
}

void addAddress(Parameters &parameters, const Dsn &dsn, int tunnelPort)
{
    // An empty value keeps libpq from looking for one in the environment.
    const bool takesRestFromService = dsn.options.contains("service");
    const auto add = [&](const char *key, const std::string &value) {
        if (!value.empty() || !takesRestFromService)
            parameters.try_emplace(key, value);
    };
    constexpr std::string_view socketPrefix = "/.s.PGSQL.";
    if (tunnelPort != 0) {
        parameters["host"] = dsn.host.empty() || dsn.host.starts_with('/') ? "localhost" : dsn.host;
        parameters["hostaddr"] = "127.0.0.1";
        parameters["port"] = std::to_string(tunnelPort);
    } else if (const size_t file = dsn.host.rfind(socketPrefix); file != std::string::npos) {
        add("host", dsn.host.substr(0, file));
        add("port", dsn.host.substr(file + socketPrefix.size()));
    }
    add("host", dsn.host);
    add("port", dsn.port == 0 ? "" : std::to_string(dsn.port));
    add("dbname", dsn.database);
    add("user", dsn.user);
    add("hostaddr", "");
    add("options", "");
}

// Not libpq's arrays of keys and values: they drop empty values.
std::string connectionText(const Dsn &dsn, int tunnelPort)
{
    Parameters parameters = dsn.options;
    addAddress(parameters, dsn, tunnelPort);
    addTls(parameters, dsn);
    if (!dsn.password.empty())
        parameters["password"] = dsn.password;
    parameters["client_encoding"] = "UTF8";
    parameters.try_emplace("application_name", "Countersign");
    parameters.try_emplace("connect_timeout", "10");
    parameters.try_emplace("keepalives_idle", "60");

    std::string text;
    for (const auto &[key, value] : parameters)
        text += fmt::format("{}='{}' ", key, replaced(replaced(value, "\\", "\\\\"), "'", "\\'"));
    return text;
}

// libpq gives no code for a failure to connect.
std::string_view remedyFor(std::string_view message)
{
    constexpr std::pair<std::string_view, std::string_view> remedies[] = {
        {"password authentication failed", "Check the user name and the password."},
        {"no password supplied", "Add the password to the connection."},
        {"pg_hba.conf", "Have this user and machine allowed in the server's pg_hba.conf."},
        {"does not support SSL", "Turn TLS on at the server, or choose a weaker TLS mode."},
        {"does not match host name", "Connect by the host name that is in the certificate."},
        {"certificate", "Set the CA file to the authority that signed the server's certificate."},
        {"FATAL:  database", "Check the database's name."},
        {"FATAL:  role", "Check the user name."},
        {"the database system is", "Try again in a moment."},
        {"too many", "Try again later, or lower max_connections."},
        {"translate host name", "Check the host's name."},
        {"invalid ", "Correct the connection's options."}};
    for (const auto &[sign, remedy] : remedies) {
        if (message.find(sign) != std::string_view::npos)
            return remedy;
    }
    return "Check the host and port, that the server runs, and that no firewall is in the way.";
}

} // namespace

Result<PostgreSqlHandle> connectToPostgreSql(const Dsn &dsn, int tunnelPort, const Limits &limits)
{
    // Some modes would go on without it.
    if (!dsn.caFile.empty() && dsn.caFile != systemStore
        && !QFileInfo(QString::fromStdString(dsn.caFile)).isReadable())
        return fail(Error::Code::Unavailable, "The CA file {} cannot be read. Check its path.",
                    dsn.caFile);

    // Even libpq's polling interface blocks while it looks up a name.
    Result<PostgreSqlHandle> handle = runAbandonable(
        [text = connectionText(dsn, tunnelPort)] {
            return PostgreSqlHandle(PQconnectdb(text.c_str()), &PQfinish);
        },
        limits);
    if (handle ? PQstatus(handle->get()) == CONNECTION_OK
               : handle.error().code == Error::Code::Cancelled)
        return handle;
    const std::string cause = handle ? PQerrorMessage(handle->get())
                                     : fmt::format("no answer in {} s", limits.timeout.count());
    const std::string firstLine = cause.substr(0, cause.find('\n'));
    return fail(Error::Code::Unavailable, "Cannot connect to PostgreSQL: {}. {}",
                dsn.withoutSecrets(QString::fromStdString(firstLine).simplified().toStdString()),
                remedyFor(firstLine));
}

} // namespace countersign
