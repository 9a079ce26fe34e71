#include "mcp/database/dsn_syntax.h"

#include "mcp/base/text.h"

#include <QRegularExpression>

namespace countersign::dsn_syntax {
namespace {

constexpr size_t npos = std::string_view::npos;

// As Latin-1, so that offsets count bytes.
QRegularExpressionMatch search(std::string_view text, const char *pattern)
{
    // Compiling takes far longer than matching.
    thread_local std::map<const char *, QRegularExpression> compiled;
    constexpr auto options =
        QRegularExpression::CaseInsensitiveOption | QRegularExpression::DotMatchesEverythingOption;
    return compiled.try_emplace(pattern, pattern, options)
        .first->second.match(QString::fromLatin1(QByteArrayView(text)));
}

std::string group(const QRegularExpressionMatch &match, int index)
{
    return match.captured(index).toLatin1().toStdString();
}

void add(Fields &fields, std::string name, std::string value)
{
    const bool followsSecret =
        !fields.empty() && (fields.back().mayBeSecret || namesSecret(fields.back().name));
    fields.push_back({std::move(name), std::move(value), followsSecret});
}

tl::unexpected<Error> ambiguous(std::string_view what)
{
    return fail(Error::Code::Invalid,
                "The DSN is ambiguous: {}. Percent-encode the special characters in its password, "
                "names and option values: %40 for @, %2F for /, %3F for ?, %23 for #, %26 for & "
                "and %25 for %.",
                what);
}

// The @ that ends the user and password: the last one, but for those that options usually hold.
size_t endOfAccount(std::string_view url)
{
    size_t at = url.rfind('@');
    while (at != npos
           && matches(url.substr(0, at),
                      R"(\?(.*&)?(ssh|ssh[_-]?jump|user|username|password)=[^&]*\z)"))
        at = url.rfind('@', at - 1);
    return at;
}

// Whether the text up to that @ also reads as a host, then a database or option with an @ in it.
bool hasEarlierReading(std::string_view url, size_t at)
{
    constexpr const char *place =
        R"(^(([\w.%-]*|\[[\w:.%]+\])(:\d+)?)(,(?1))*(/[^/?#]*\z|(/[^/?#]*)?\?[\w.-]+=))";
    for (size_t start = 0; start <= at; start = url.find('@', start) + 1) {
        const size_t placeEnd = url.find_first_of("/?", start);
        if (placeEnd < at && matches(url.substr(start), place))
            return true;
    }
    return false;
}

Result<> addDecoded(Fields &fields, std::string name, std::string_view text)
{
    Result<std::string> value = decoded(text);
    RETURN_IF_FAILED(value);
    add(fields, std::move(name), std::move(*value));
    return {};
}

Result<> addAccount(Fields &fields, std::string_view account)
{
    const size_t colon = std::min(account.find(':'), account.size());
    const std::string_view user = account.substr(0, colon);
    const std::string_view password = account.substr(std::min(colon + 1, account.size()));
    if (user.find_first_of("/?#") != npos)
        return ambiguous("the text before its last @ is not a user and password");
    if (matches(password, "[@/?#]") && matches(password, "%[0-9a-f]{2}"))
        return ambiguous("its password is percent-encoded only in part");
    RETURN_IF_FAILED(addDecoded(fields, "user", user));
    return addDecoded(fields, "password", password);
}

Result<> addHosts(Fields &fields, std::string_view list)
{
    std::vector<std::string> hosts;
    std::vector<std::string> ports;
    for (const std::string_view entry : split(list, ',')) {
        const auto match = search(entry, R"(^(\[[^\]]+\]|[^:\[\]]*)(?::(\d*))?\z)");
        if (!match.hasMatch()) {
            return fail(Error::Code::Invalid,
                        "The DSN's host or port is not valid. The form is "
                        "user:password@host:port/database, with an IPv6 address in [brackets].");
        }
        hosts.push_back(group(match, 1));
        ports.push_back(group(match, 2));
    }
    RETURN_IF_FAILED(addDecoded(fields, "host", joined(hosts, ",")));
    add(fields, "port", joined(ports, ","));
    return {};
}

Result<Fields> splitOptions(std::string_view query)
{
    Fields options;
    for (const std::string_view option : split(query, '&')) {
        if (option.empty())
            continue;
        const size_t equals = option.find('=');
        if (equals == npos) {
            return fail(Error::Code::Invalid, "An option of the DSN has no value. The form is "
                                              "?name=value&name=value; an & in a value is %26.");
        }
        RETURN_IF_FAILED(
            addDecoded(options, std::string(option.substr(0, equals)), option.substr(equals + 1)));
    }
    return options;
}

} // namespace

bool matches(std::string_view text, const char *pattern)
{
    return search(text, pattern).hasMatch();
}

bool namesSecret(std::string_view name)
{
    return matches(name, "pwd|password|passwd|passphrase|token|secret|credential|"
                         "(api|access|account|private)[ _-]?key|^pass$");
}

bool embedsSecret(std::string_view value)
{
    return matches(value, R"((password|pwd)\s*=|://[^/]*:.*@)");
}

Result<std::string> decoded(std::string_view text)
{
    if (!matches(text, "%[0-9a-f]{2}"))
        return std::string(text);
    std::string value = percentDecoded(text);
    if (matches(text, "%(?![0-9a-f]{2})|%00") || !isValidUtf8(value))
        return ambiguous("a % in it may or may not start an encoded character");
    return value;
}

Result<Fields> splitUrl(std::string_view url)
{
    Fields fields;
    if (const size_t at = endOfAccount(url); at != npos) {
        if (hasEarlierReading(url, at))
            return ambiguous("its last @ may end the password, or be part of a name or value");
        RETURN_IF_FAILED(addAccount(fields, url.substr(0, at)));
        url.remove_prefix(at + 1);
    }
    const auto parts = search(url, R"(^([^/?]*)/?([^?]*)\??(.*))");
    RETURN_IF_FAILED(addHosts(fields, group(parts, 1)));
    RETURN_IF_FAILED(addDecoded(fields, "dbname", group(parts, 2)));
    const Result<Fields> options = splitOptions(group(parts, 3));
    RETURN_IF_FAILED(options);
    fields.insert(fields.end(), options->begin(), options->end());
    return fields;
}

// libpq's grammar. Its own parser knows no ssh keys, and its errors quote passwords.
Result<Fields> splitKeyValues(std::string_view text)
{
    Fields fields;
    while (!text.empty()) {
        const auto match = search(
            text,
            R"(^([\w-]+)\s*=(?!\s+[\w-]+\s*=)\s*+(?:'((?:[^'\\]|\\.)*+)'|(?!')((?:[^\s\\]|\\.)*+))(?:\s+|\z))");
        if (!match.hasMatch()) {
            return fail(Error::Code::Invalid,
                        "The DSN is not a list of key=value pairs. Put a value that is empty or "
                        "holds spaces in 'single quotes', with \\' for a quote.");
        }
        QString value = match.captured(2) + match.captured(3);
        value.replace(QRegularExpression(R"(\\([\s\S]))"), R"(\1)");
        add(fields, group(match, 1), value.toLatin1().toStdString());
        text.remove_prefix(match.capturedLength());
    }
    return fields;
}

Result<Fields> splitOdbc(std::string_view text)
{
    Fields fields;
    while (matches(text, R"([^;\s])")) {
        const auto match = search(
            text, R"(^[;\s]*+([^=;]+?)\s*=\s*+(?:\{((?:[^}]|\}\})*+)\}\s*|(?!\{)([^;]*))(?:;|\z))");
        if (!match.hasMatch()) {
            return fail(Error::Code::Invalid,
                        "The ODBC string is not a list of Key=value; pairs. Put a value that holds "
                        "; or starts with {{ in {{braces}}, with each }} in it doubled.");
        }
        add(fields, group(match, 1),
            replaced(group(match, 2), "}}", "}").append(trimmed(group(match, 3))));
        text.remove_prefix(match.capturedLength());
    }
    return fields;
}

} // namespace countersign::dsn_syntax
