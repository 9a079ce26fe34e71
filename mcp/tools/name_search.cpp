#include "mcp/tools/name_search.h"

#include "mcp/base/text.h"
#include "mcp/sql/lexer.h"
#include "mcp/tools/schema_json.h"

#include <QString>

namespace countersign {
namespace {

std::string folded(std::string_view text)
{
    return QString::fromUtf8(QByteArrayView(text)).toCaseFolded().toStdString();
}

bool matchesWildcards(std::string_view pattern, std::string_view text)
{
    const std::vector<std::string_view> parts = split(pattern, '*');
    if (!text.starts_with(parts.front()))
        return false;
    text.remove_prefix(parts.front().size());
    for (size_t i = 1; i + 1 < parts.size(); ++i) {
        const size_t found = text.find(parts[i]);
        if (found == std::string_view::npos)
            return false;
        text.remove_prefix(found + parts[i].size());
    }
    return text.ends_with(parts.back());
}

// The ways to read `name`, likeliest first.
std::vector<TableName> readingsOf(std::string_view name)
{
    std::vector<TableName> readings{{"", std::string(name)}};
    // SQLite's lexer takes every style of quoting.
    const auto tokens =
        sql::tokenize(sql::Dialect::Sqlite, name).value_or(std::vector<sql::Token>());
    const auto textOf = [&tokens](size_t i) {
        return tokens[i].kind == sql::Token::Kind::QuotedName ? sql::unquoted(tokens[i].text)
                                                              : std::string(tokens[i].text);
    };
    if (tokens.size() == 1)
        readings.push_back({"", textOf(0)});
    // A quoted "a.b" names the table with the dot, so a bare a.b first means a schema's table.
    if (tokens.size() == 3 && tokens[1].isSymbol('.'))
        readings.insert(readings.begin(), {textOf(0), textOf(2)});
    for (size_t dot = name.find('.'); dot != std::string_view::npos && readings.size() < 8;
         dot = name.find('.', dot + 1))
        readings.push_back({std::string(name.substr(0, dot)), std::string(name.substr(dot + 1))});
    return readings;
}

std::vector<TableSummary> tablesNamed(std::span<const TableSummary> tables, const TableName &wanted,
                                      bool ignoreCase)
{
    const auto same = [ignoreCase](std::string_view a, std::string_view b) {
        return ignoreCase ? equalsIgnoringCase(a, b) : a == b;
    };
    std::vector<TableSummary> found;
    for (const TableSummary &table : tables) {
        const std::string_view schema =
            table.id.schema.empty() ? std::string_view("main") : table.id.schema;
        if (same(table.id.name, wanted.name)
            && (wanted.schema.empty() || same(schema, wanted.schema)))
            found.push_back(table);
    }
    // As in a query, a bare name means the one on the search path.
    if (!std::ranges::all_of(found, &TableSummary::needsSchema))
        std::erase_if(found, std::mem_fn(&TableSummary::needsSchema));
    return found;
}

std::vector<std::string> displayNames(std::span<const TableSummary> tables)
{
    std::vector<std::string> names;
    std::ranges::transform(tables, std::back_inserter(names), displayName);
    return names;
}

} // namespace

bool matchesPattern(std::string_view pattern, std::string_view schema, std::string_view name)
{
    if (trimmed(pattern).empty())
        return true;
    std::string wanted = replaced(folded(trimmed(pattern)), "%", "*");
    if (wanted.find('*') == std::string::npos)
        wanted = "*" + wanted + "*";
    return matchesWildcards(wanted, folded(name))
           || (wanted.find('.') != std::string::npos
               && matchesWildcards(wanted, folded(fmt::format("{}.{}", schema, name))));
}

Result<TableSummary> findTable(std::span<const TableSummary> tables, std::string_view name)
{
    std::vector<TableName> readings = readingsOf(trimmed(name));
    if (trimmed(name) != name)
        readings.insert(readings.begin(), {"", std::string(name)});
    for (const bool ignoreCase : {false, true}) {
        for (const TableName &reading : readings) {
            std::vector<TableSummary> found = tablesNamed(tables, reading, ignoreCase);
            if (found.size() == 1)
                return found.front();
            found.resize(std::min<size_t>(found.size(), 10));
            if (!found.empty())
                return fail(Error::Code::Invalid, "\"{}\" names several tables. Use one of: {}.",
                            abbreviated(name), joined(displayNames(found)));
        }
    }

    std::vector<std::string> bareNames;
    std::ranges::transform(tables, std::back_inserter(bareNames),
                           [](const TableSummary &table) { return table.id.name; });
    std::vector<std::string> near;
    for (const std::string &bare : nearestMatches(readings.back().name, bareNames)) {
        if (const std::string shown =
                displayName(tables[std::ranges::find(bareNames, bare) - bareNames.begin()]);
            !contains(near, shown))
            near.push_back(shown);
    }
    return fail(Error::Code::NotFound, "There is no table \"{}\". {}", abbreviated(name),
                near.empty() ? "Call list_tables to see the names."
                             : "Nearest: " + joined(near) + ".");
}

} // namespace countersign
