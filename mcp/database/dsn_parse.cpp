#include "mcp/base/text.h"
#include "mcp/database/dsn_syntax.h"

#include <QDir>

namespace countersign {
namespace {

using namespace dsn_syntax;
using sql::Dialect;

// Splitting takes time with the square of the length, and index_dsn lets a client choose that.
constexpr size_t maxDsnBytes = 16 << 10;

// Without what a copy from a file or a shell brings along.
std::string_view unwrapped(std::string_view text)
{
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    if (text.starts_with(byteOrderMark))
        text.remove_prefix(byteOrderMark.size());
    text = trimmed(text);
    if (matches(text, R"(^(["'`]).*\1\z)"))
        text = trimmed(text.substr(1, text.size() - 2));
    return startsWithIgnoringCase(text, "jdbc:") ? text.substr(5) : text;
}

Result<Dsn> parseSqlite(std::string_view path)
{
    // sqlite:///a, sqlite:/a and SQLAlchemy's sqlite:////a all name /a.
    if (path.starts_with("//"))
        path.remove_prefix(2);
    const Result<QString> file = decoded(path).map(QString::fromStdString);
    RETURN_IF_FAILED(file);
    if (!QDir::isAbsolutePath(*file) || file->startsWith(':'))
        return fail(Error::Code::Invalid,
                    "A SQLite DSN needs an absolute path: sqlite:///path/to/file.db");
    return Dsn{.dialect = Dialect::Sqlite, .database = QDir::cleanPath(*file).toStdString()};
}

Result<Dsn> parseOdbc(std::string_view text)
{
    const Result<Fields> fields = splitOdbc(text);
    RETURN_IF_FAILED(fields);
    if (fields->empty())
        return fail(Error::Code::Invalid, "An ODBC DSN needs a connection string: odbc:DSN=name");
    return Dsn{.dialect = Dialect::Odbc, .database = std::string(trimmed(text))};
}

Result<Dsn> parseServer(Dialect dialect, const Result<Fields> &fields)
{
    RETURN_IF_FAILED(fields);
    return fromFields(dialect, *fields);
}

} // namespace

Result<Dsn> parseDsn(std::string_view text)
{
    if (text.size() > maxDsnBytes)
        return fail(Error::Code::Invalid, "The DSN is longer than the limit of {} KiB.",
                    maxDsnBytes >> 10);
    text = unwrapped(text);
    if (text.empty())
        return fail(Error::Code::Invalid, "The DSN is empty.");
    if (text.find('\0') != std::string_view::npos)
        return fail(Error::Code::Invalid, "The DSN holds a NUL character. Remove it.");
    if (!isValidUtf8(text))
        return fail(Error::Code::Invalid, "The DSN is not UTF-8 text. Save it in that encoding.");

    const std::string_view rest = text.substr(text.find(':') + 1);
    if (matches(text, R"(^sqlite3?(\+\w+)?:)"))
        return parseSqlite(rest);
    if (matches(text, "^odbc:"))
        return parseOdbc(rest);
    if (matches(text, R"(^[\w+]+://.*[\r\n])"))
        return fail(Error::Code::Invalid, "The DSN has a line break inside it. Join its lines.");
    if (matches(text, R"(^postgres(ql)?(\+\w+)?://)"))
        return parseServer(Dialect::PostgreSql, splitUrl(rest.substr(2)));
    if (matches(text, R"(^(mysql2?|mariadb)(\+\w+)?://)"))
        return parseServer(Dialect::MySql, splitUrl(rest.substr(2)));
    if (matches(text, R"(^(driver|dsn|server|data source)\s*=)"))
        return fail(Error::Code::Invalid, "Put odbc: in front of an ODBC connection string.");
    if (matches(text, R"(^[\w-]+\s*=)"))
        return parseServer(Dialect::PostgreSql, splitKeyValues(text));
    return fail(Error::Code::Invalid,
                "A DSN starts with sqlite:///, postgresql://, mysql://, mariadb:// or odbc:, or "
                "is a list of libpq's key=value pairs.");
}

} // namespace countersign
