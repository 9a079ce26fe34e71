#include "mcp/database/dsn.h"

#include "mcp/base/text.h"

#include <QDir>

namespace countersign {
namespace {

Result<Dsn> parseSqlite(std::string_view path)
{
    // sqlite:///a, sqlite:/a and SQLAlchemy's sqlite:////a all name /a.
    if (path.starts_with("//"))
        path.remove_prefix(2);
    const QString file = QString::fromStdString(percentDecoded(path));
    if (!QDir::isAbsolutePath(file) || file.contains(QChar::Null))
        return fail(Error::Code::Invalid,
                    "A SQLite DSN needs an absolute path: sqlite:///path/to/file.db");
    return Dsn{.dialect = sql::Dialect::Sqlite, .database = QDir::cleanPath(file).toStdString()};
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
    return host.empty() || host.starts_with('/') || equalsIgnoringCase(host, "localhost")
           || host == "127.0.0.1" || host == "::1";
}

int Dsn::effectivePort() const
{
    if (port != 0)
        return port;
    return dialect == sql::Dialect::MySql ? 3306 : 5432;
}

std::vector<std::string> Dsn::secrets() const
{
    return password.empty() ? std::vector<std::string>() : std::vector{password};
}

std::string Dsn::withoutSecrets(std::string message) const
{
    for (const std::string &secret : secrets())
        message = replaced(message, secret, "***");
    return message;
}

std::string Dsn::summary() const
{
    return database;
}

Result<Dsn> parseDsn(std::string_view text)
{
    text = trimmed(text);
    if (startsWithIgnoringCase(text, "sqlite:"))
        return parseSqlite(text.substr(text.find(':') + 1));
    return fail(Error::Code::Invalid, "The DSN must start with sqlite:///.");
}

std::string formatDsn(const Dsn &dsn)
{
    return "sqlite://" + replaced(dsn.database, "%", "%25");
}

} // namespace countersign
