#include "mcp/sql/postgresql_rules.h"

#include "mcp/base/text.h"
#include "mcp/sql/classify.h"
#include "mcp/sql/postgresql_names.h"

#include <charconv>

namespace countersign::sql {
namespace {

using Kind = Token::Kind;

bool hasUnicodeEscapes(const Token &token)
{
    return token.kind == Kind::QuotedName && startsWithIgnoringCase(token.text, "u&");
}

// Every name that we know is ASCII, so other characters need not be told apart.
std::string withoutUnicodeEscapes(std::string_view text, char escape)
{
    std::string name;
    for (size_t i = 0; i < text.size(); ++i) {
        const std::string_view rest = text.substr(i + 1);
        if (text[i] != escape || rest.starts_with(escape)) {
            name += text[i];
            i += text[i] == escape ? 1 : 0;
            continue;
        }
        const std::string_view digits =
            rest.starts_with('+') ? rest.substr(1, 6) : rest.substr(0, 4);
        unsigned code = 0;
        std::from_chars(digits.begin(), digits.end(), code, 16);
        name += code < 0x80 ? char(code) : '?';
        i = digits.end() - text.begin() - 1;
    }
    return name;
}

struct Name {
    std::string text; // As the server reads it, but in lower case.
    size_t next;      // The index of the token after it.
};

Name nameAt(const TokenList &tokens, size_t index)
{
    const Token &token = tokens[index];
    size_t next = index + 1;
    if (!hasUnicodeEscapes(token))
        return {token.isName() ? token.name() : "", next};
    char escape = '\\';
    if (tokens[next].isWord("uescape") && tokens[next + 1].kind == Kind::String) {
        escape = tokens[++next].text[1];
        while (tokens[next].kind == Kind::String)
            ++next;
    }
    return {lowered(withoutUnicodeEscapes(unquoted(token.text.substr(2)), escape)), next};
}

// The setting that current_setting's arguments name, if they do so in a plain string.
std::optional<std::string> settingNamedAt(const TokenList &tokens, size_t parenthesis)
{
    const Token &argument = tokens[parenthesis + 1];
    const Token &after = tokens[parenthesis + 2];
    if (tokens[parenthesis].isSymbol('(') && argument.text.starts_with('\'')
        && (after.isSymbol(')') || after.isSymbol(',')))
        return argument.name();
    return std::nullopt;
}

Result<> screenSetting(std::string_view name)
{
    if (!isPostgreSqlSecretSetting(name))
        return {};
    return fail(Error::Code::Refused, "The setting {} is not readable: it may hold credentials.",
                name);
}

Result<> screenFunction(std::string_view name)
{
    if (const auto reason = whyPostgreSqlFunctionIsRefused(name))
        return fail(Error::Code::Refused, "The function {} is not allowed: it {}.",
                    abbreviated(name), *reason);
    return {};
}

Result<> screenName(const TokenList &tokens, size_t index, bool isAlias)
{
    if (hasUnicodeEscapes(tokens[index]) && tokens[index + 1].isWord("uescape")
        && tokens[index + 2].text.size() != 3) {
        return fail(Error::Code::Refused,
                    "UESCAPE needs one character in plain quotes, such as UESCAPE '!'.");
    }
    const auto [name, next] = nameAt(tokens, index);
    const bool hasArguments = tokens[next].isSymbol('(');
    // (argument).function is a call too.
    if (hasArguments || tokens[index - 1].isSymbol('.'))
        RETURN_IF_FAILED(screenFunction(name));
    if (!isAlias && isPostgreSqlCredentialCatalog(name)) {
        return fail(Error::Code::Refused,
                    "{} is not readable: it may hold credentials. Views such as pg_roles, pg_stats "
                    "and pg_stat_subscription have the rest.",
                    abbreviated(name));
    }
    return name == "current_setting" ? screenSetting(settingNamedAt(tokens, next).value_or(""))
                                     : Result<>();
}

// A write to a catalogue is DDL, and one to pg_settings is SET.
Result<> screenWriteTarget(const TokenList &tokens, size_t index)
{
    while (tokens[index].isAnyWord({"from", "into", "only"})
           || (tokens[index].isSymbol('(') && tokens[index - 1].isWord("only")))
        ++index;
    std::string schema = "pg_catalog";
    Name table = nameAt(tokens, index);
    while (tokens[table.next].isSymbol('.')) {
        schema = table.text;
        table = nameAt(tokens, table.next + 1);
    }
    if (schema != "pg_catalog" || !table.text.starts_with("pg_"))
        return {};
    return fail(Error::Code::Refused,
                "{} is a system catalogue, and cannot be changed here. If the table is your own, "
                "name its schema.",
                abbreviated(table.text));
}

// What is known of the text between one pair of parentheses.
struct Level {
    bool takesForAsLength = false;
    bool hasSelect = false;
};

Result<> screenKeyword(const TokenList &tokens, size_t index, Level &level, Effect effect)
{
    const Token &word = tokens[index];
    level.hasSelect |= word.isWord("select");
    if (word.isWord("into") && level.hasSelect)
        return fail(Error::Code::Refused, "SELECT INTO is not allowed: it creates a table.");
    if (effect == Effect::Write && word.isAnyWord({"insert", "update", "delete", "merge"}))
        return screenWriteTarget(tokens, index + 1);
    if (effect == Effect::Read && word.isWord("for") && !level.takesForAsLength
        && tokens[index + 1].isAnyWord({"update", "share", "no", "key"})) {
        return fail(Error::Code::Refused, "A read may not lock rows. Remove FOR UPDATE or FOR "
                                          "SHARE: a write locks its rows by itself.");
    }
    return {};
}

struct Explain {
    bool executes = false;
    size_t statement = 1;
};

Explain parseExplain(const TokenList &tokens)
{
    Explain explain;
    const bool hasOptionList = tokens[1].isSymbol('(') && tokens[2].isName()
                               && !tokens[2].isAnyWord({"select", "values", "table", "with"});
    if (hasOptionList)
        explain.statement = tokens.after(1);
    while (tokens[explain.statement].isAnyWord({"analyze", "analyse", "verbose"}))
        ++explain.statement;
    for (size_t i = 1; i < explain.statement; ++i) {
        const auto [name, next] = nameAt(tokens, i);
        const std::string value = tokens[next].name();
        const bool isOff = value == "false" || value == "off" || value == "0";
        explain.executes |= (name == "analyze" || name == "analyse") && !isOff;
    }
    return explain;
}

Result<Classification> classifyPostgreSqlExplain(const TokenList &tokens)
{
    const Explain explain = parseExplain(tokens);
    const Result<Classification> explained = classifyQueryOrDml(tokens, explain.statement);
    RETURN_IF_FAILED(explained);
    if (explain.executes && explained->effect == Effect::Write) {
        return fail(Error::Code::Refused,
                    "EXPLAIN ANALYZE would run the {}. Leave out ANALYZE to see the plan alone.",
                    explained->verb);
    }
    // A plan alone locks no rows, so it is held only to the rules that writes are.
    RETURN_IF_FAILED(screenPostgreSql(tokens, explain.executes ? Effect::Read : Effect::Write));
    return Classification{Effect::Read, "EXPLAIN"};
}

} // namespace

Result<> screenPostgreSql(const TokenList &tokens, Effect effect)
{
    std::vector<Level> levels(1);
    bool isAlias = false; // After AS, and after a dot, even a keyword is only a name.
    for (size_t i = 0; i < tokens.size(); ++i) {
        const Token &token = tokens[i];
        const bool mayBeKeyword = !isAlias && !tokens[i - 1].isSymbol('.');
        if (token.isSymbol('('))
            levels.push_back({tokens[i - 1].isAnyWord({"substring", "overlay"})
                              && !tokens[i + 1].isAnyWord({"select", "with", "table"})});
        else if (token.isSymbol(')'))
            levels.pop_back();
        if (token.isName())
            RETURN_IF_FAILED(screenName(tokens, i, isAlias));
        if (token.kind == Kind::Word && mayBeKeyword)
            RETURN_IF_FAILED(screenKeyword(tokens, i, levels.back(), effect));
        isAlias = mayBeKeyword && token.isWord("as");
    }
    return {};
}

Result<> screenPostgreSqlDefinition(const TokenList &tokens)
{
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (!tokens[i].isName())
            continue;
        const auto [name, next] = nameAt(tokens, i);
        RETURN_IF_FAILED(screenName(tokens, i, false));
        RETURN_IF_FAILED(screenFunction(name));
        const bool isHarmless = name == "pg_catalog" || name == "pg_lsn"
                                || name.starts_with("pg_stat_") || tokens[next].isSymbol('(');
        if (name.starts_with("pg_") && !isHarmless) {
            return fail(Error::Code::Refused,
                        "{} is the server's own, and cannot be named in DDL or stored code.",
                        abbreviated(name));
        }
        if (tokens[i].isAnyWord({"insert", "update", "delete", "merge", "into"}))
            RETURN_IF_FAILED(screenWriteTarget(tokens, i + 1));
    }
    if (!sensitiveViewsIn(tokens).empty()) {
        return fail(Error::Code::Refused, "DDL and stored code cannot use the server's settings or "
                                          "foreign servers wholesale: they may hold credentials.");
    }
    return {};
}

std::vector<SensitiveView> sensitiveViewsIn(const TokenList &tokens)
{
    std::vector<SensitiveView> views;
    const auto add = [&views](SensitiveView view) {
        if (!contains(views, view))
            views.push_back(view);
    };
    for (size_t i = 0; i < tokens.size(); ++i) {
        const auto [name, next] = nameAt(tokens, i);
        const std::string setting = name == "current_setting"
                                        ? settingNamedAt(tokens, next).value_or("all")
                                    : tokens[0].isWord("show") ? name
                                                               : "";
        if (name == "pg_settings" || name == "pg_show_all_settings" || setting == "all"
            || setting == "archive_command" || setting == "restore_command")
            add(SensitiveView::Settings);
        else if (name == "pg_stats")
            add(SensitiveView::Statistics);
        else if (name == "pg_foreign_server" || name == "_pg_foreign_servers"
                 || name == "foreign_server_options")
            add(SensitiveView::ForeignServers);
    }
    return views;
}

bool isSummaryOrWithin(const TokenList &tokens, size_t rows)
{
    bool isSummary = false;
    bool keepsEachRow = false;
    for (size_t i = 0; i < tokens.size(); i = tokens.after(i)) {
        const Token &token = tokens[i];
        const Token &next = tokens[i + 1];
        if (token.isWord("limit") && next.kind == Kind::Number
            && size_t(toInteger(next.text).value_or(-1)) <= rows)
            return true;
        isSummary |=
            (token.isWord("group") && next.isWord("by"))
            || (next.isSymbol('(') && token.isAnyWord({"count", "sum", "avg", "min", "max"}));
        keepsEachRow |= token.isAnyWord({"over", "union"});
    }
    return isSummary && !keepsEachRow;
}

bool takesLimitAtItsEnd(const TokenList &tokens)
{
    bool hasBareQuery = false; // One in parentheses keeps its LIMIT inside them.
    for (size_t i = 0; i < tokens.size(); i = tokens.after(i)) {
        if (tokens[i].isAnyWord({"limit", "fetch", "for"}))
            return false;
        hasBareQuery |= tokens[i].isAnyWord({"select", "table"});
    }
    return hasBareQuery;
}

Result<Classification> classifyPostgreSql(const TokenList &tokens)
{
    if (tokens[0].isWord("explain"))
        return classifyPostgreSqlExplain(tokens);
    if (tokens[0].isWord("show")) {
        RETURN_IF_FAILED(screenPostgreSql(tokens, Effect::Read));
        RETURN_IF_FAILED(screenSetting(nameAt(tokens, 1).text));
        return Classification{Effect::Read, "SHOW"};
    }
    Result<Classification> kind = classifyQueryOrDml(tokens);
    RETURN_IF_FAILED(kind);
    RETURN_IF_FAILED(screenPostgreSql(tokens, kind->effect));
    return kind;
}

} // namespace countersign::sql
