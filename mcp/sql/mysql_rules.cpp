#include "mcp/sql/mysql_rules.h"

#include "mcp/base/text.h"
#include "mcp/sql/classify.h"

#include <QString>

namespace countersign::sql {
namespace {

using Kind = Token::Kind;

// Servers compare some names without regard to accents, or to Unicode's letter case.
std::string foldedName(const Token &token)
{
    std::string name = token.name();
    if (std::ranges::none_of(name, [](char c) { return (c & 0x80) != 0; }))
        return name;
    return QString::fromStdString(name)
        .normalized(QString::NormalizationForm_KD)
        .removeIf([](QChar c) { return c.isMark(); })
        .toUpper()
        .toLower()
        .toStdString();
}

Result<Classification> classifyShow(const TokenList &tokens)
{
    if (std::ranges::any_of(tokens, [](const Token &token) { return token.isWord("with"); })) {
        return fail(Error::Code::Refused, "WITH is not allowed inside SHOW: it can crash MariaDB. "
                                          "Query information_schema instead.");
    }
    size_t i = 1;
    while (
        tokens[i].isAnyWord({"full", "extended", "global", "session", "local", "all", "storage"}))
        ++i;
    const Token &what = tokens[i];
    const Token &next = tokens[i + 1];
    if (what.isWord("grants") || (what.isWord("create") && next.isAnyWord({"user", "table"})))
        return Classification{Effect::Read, std::string(showWithCredentialsVerb)};
    // clang-format off
    const bool reports =
        what.isAnyWord({"analyze", "authors", "binary", "char", "character", "charset",
                        "client_statistics", "collation", "columns", "contributors", "count",
                        "databases", "engine", "engines", "errors", "events", "explain", "fields",
                        "function", "index", "index_statistics", "indexes", "keys", "locales",
                        "master", "open", "package", "plugins", "privileges", "procedure",
                        "processlist", "profile", "profiles", "query_response_time", "replicas",
                        "schemas", "slaves", "status", "table", "table_statistics", "tables",
                        "triggers", "user_statistics", "user_variables", "variables", "warnings",
                        "wsrep_membership", "wsrep_status"})
        || (what.isAnyWord({"binlog", "replica", "slave"}) && !next.isAnyWord({"events", "hosts"}))
        || (what.isWord("create") && !next.isWord("server"));
    // clang-format on
    if (reports)
        return Classification{Effect::Read, "SHOW"};
    return fail(Error::Code::Refused,
                "This form of SHOW is not allowed: it is not known, or may reveal credentials or "
                "the server's files.");
}

// EXPLAIN, DESCRIBE and MariaDB's ANALYZE.
Result<Classification> classifyExplain(const TokenList &tokens)
{
    bool executes = tokens[0].isWord("analyze");
    size_t i = 1;
    for (;; ++i) {
        if (tokens[i].isWord("format") && tokens[i + 1].isSymbol('='))
            i += 2;
        else if (tokens[i].isWord("analyze"))
            executes = true;
        else if (!tokens[i].isAnyWord({"extended", "partitions"}))
            break;
    }
    Classification explain{Effect::Read, executes ? "ANALYZE" : "EXPLAIN"};
    if (tokens[0].isWord("analyze")
        && tokens[i].isAnyWord({"table", "tables", "local", "no_write_to_binlog"}))
        return refuseOutsideAdminMode("ANALYZE TABLE");
    // Else it names a table or a connection, or is a statement that the server only plans.
    if (!executes)
        return explain;
    const Result<Classification> analyzed = classifyQueryOrDml(tokens, i);
    RETURN_IF_FAILED(analyzed);
    if (analyzed->effect == Effect::Write) {
        return fail(Error::Code::Refused,
                    "ANALYZE is not allowed for {}: it runs the statement, which changes data.",
                    analyzed->verb);
    }
    return explain;
}

// The INTO of INSERT and REPLACE, as opposed to that of SELECT.
bool introducesTarget(const TokenList &tokens, size_t i)
{
    while (tokens[i - 1].isAnyWord({"low_priority", "high_priority", "delayed", "ignore"}))
        --i;
    if (!tokens[i - 1].isAnyWord({"insert", "replace"}))
        return false;
    // Either may also be a name, as in `SELECT @insert INTO`, but not this early.
    return i == 1
           || (tokens[0].isAnyWord({"explain", "describe", "desc"})
               && std::all_of(tokens.begin(), tokens.begin() + std::ptrdiff_t(i),
                              [](const Token &token) {
                                  return (token.kind == Kind::Word || token.isSymbol('='))
                                         && !token.isAnyWord({"select", "table", "values", "with"});
                              }));
}

Result<> screenKeyword(const TokenList &tokens, size_t i)
{
    const Token &token = tokens[i];
    const Token &next = tokens[i + 1];
    if (token.isWord("into") && !introducesTarget(tokens, i)) {
        return fail(Error::Code::Refused, "INTO is not allowed here: it writes a file or sets a "
                                          "variable. Select the values instead.");
    }
    if (token.isWord("delayed") && tokens[i - 1].isAnyWord({"insert", "replace"})) {
        return fail(Error::Code::Refused,
                    "DELAYED is not allowed: it writes outside the transaction. Remove it.");
    }
    if ((token.isWord("for") && next.isAnyWord({"update", "share"}))
        || (token.isWord("lock") && next.isWord("in"))) {
        return fail(Error::Code::Refused, "FOR UPDATE, FOR SHARE and LOCK IN SHARE MODE are not "
                                          "allowed: they lock rows. Remove the clause.");
    }
    if (token.isWord("next") && next.isWord("value") && tokens[i + 2].isWord("for")) {
        return fail(Error::Code::Refused, "NEXT VALUE FOR is not allowed: it advances a sequence, "
                                          "which no rollback undoes.");
    }
    return {};
}

tl::unexpected<Error> refuseTable(std::string_view schema, std::string_view name)
{
    return fail(Error::Code::Refused, "{}.{} is not allowed: {}.", schema, name,
                schema == "mysql" ? "it holds credentials. SHOW GRANTS and "
                                    "information_schema.USER_PRIVILEGES tell of accounts"
                                  : "reading it resets the server's counters");
}

Result<> screenName(const TokenList &tokens, size_t i)
{
    // In `INSERT INTO name (…)` it is a table.
    if (tokens[i + 1].isSymbol('(') && !tokens[i - 1].isWord("into")) {
        if (const std::string name = foldedName(tokens[i]); isRefusedMySqlFunction(name)) {
            return fail(Error::Code::Refused,
                        "The function {} is not allowed: it acts outside the transaction, or "
                        "reaches the server's files.",
                        name);
        }
    }
    if (tokens[i + 1].isSymbol('.')) {
        const std::string schema = foldedName(tokens[i]);
        if (const std::string name = foldedName(tokens[i + 2]); isRefusedMySqlTable(schema, name))
            return refuseTable(schema, name);
    }
    return {};
}

// What the server splits in a way of its own, so that a word could hide in it.
Result<> screenSpelling(const Token &token, const Token &next)
{
    if (token.isSymbol(':') && next.isSymbol('=')) {
        return fail(Error::Code::Refused, ":= is not allowed: it sets a variable. Use a subquery "
                                          "or a window function; assign a column with =.");
    }
    if (token.isSymbol('\\') && next.text != "N") {
        return fail(Error::Code::Refused,
                    "A backslash is not allowed outside strings. Write NULL for \\N, and leave "
                    "out shell commands such as \\G.");
    }
    // Some servers drop `1.e` from a statement unseen.
    if (token.kind == Kind::Number && contains(token.text, '.') && next.isWord("e")
        && touches(token, next))
        return fail(Error::Code::Invalid, "The number {}e lacks its exponent.",
                    abbreviated(token.text));
    return {};
}

Result<> screenHints(std::string_view text)
{
    if (text.find("/*+") == std::string_view::npos)
        return {};
    for (const Token &token : tokenize(Dialect::MySql, text).value_or(std::vector<Token>())) {
        if (token.kind != Kind::Comment || !token.text.starts_with("/*+"))
            continue;
        const std::string hint = lowered(token.text);
        for (const char *name : {"SET_VAR", "MAX_EXECUTION_TIME", "RESOURCE_GROUP"}) {
            if (hint.find(lowered(name)) != std::string::npos) {
                return fail(Error::Code::Refused,
                            "The hint {} is not allowed: it lifts this connection's limits.", name);
            }
        }
        // The server reads quotes in a hint, and so could end it somewhere else.
        if (hint.find_first_of("'\"") != std::string::npos
            || std::ranges::count(hint, '`') % 2 != 0)
            return fail(Error::Code::Refused, "Quotes are not allowed in an optimizer hint.");
    }
    return {};
}

Result<> screen(const TokenList &tokens)
{
    for (size_t i = 0; i < tokens.size(); ++i) {
        RETURN_IF_FAILED(screenSpelling(tokens[i], tokens[i + 1]));
        if (tokens[i].kind == Kind::Word && !isQualifiedMySqlName(tokens, i))
            RETURN_IF_FAILED(screenKeyword(tokens, i));
        if (tokens[i].isName())
            RETURN_IF_FAILED(screenName(tokens, i));
    }
    return screenHints(tokens.text());
}

} // namespace

bool isQualifiedMySqlName(const TokenList &tokens, size_t i)
{
    return tokens[i - 1].isSymbol('.') && tokens[i - 2].isName()
           && touches(tokens[i - 2], tokens[i - 1]) && touches(tokens[i - 1], tokens[i]);
}

Result<> screenMySqlDefinition(const TokenList &tokens)
{
    for (size_t i = 0; i < tokens.size(); ++i) {
        RETURN_IF_FAILED(screenSpelling(tokens[i], tokens[i + 1]));
        // A column's default may draw on a sequence.
        if (!tokens[i].isName()
            || (tokens[i].isWord("nextval") && tokens[0].isAnyWord({"create", "alter"})))
            continue;
        RETURN_IF_FAILED(screenName(tokens, i));
        if (const std::string name = foldedName(tokens[i]);
            tokens[i + 1].isSymbol('.') && isMySqlSystemSchema(name)) {
            return fail(Error::Code::Refused,
                        "{} is the server's own schema, and cannot be named in an admin statement.",
                        name);
        }
    }
    return screenHints(tokens.text());
}

Result<> screenMySqlBareNames(std::string_view defaultSchema, std::string_view text)
{
    const std::string schema = lowered(defaultSchema);
    if (schema != "mysql" && schema != "information_schema")
        return {};
    const Result<TokenList> tokens = TokenList::of(Dialect::MySql, text);
    RETURN_IF_FAILED(tokens);
    for (size_t i = 0; i < tokens->size(); ++i) {
        const Token &token = (*tokens)[i];
        const Token &before = (*tokens)[i - 1];
        const bool isUserFunction =
            (*tokens)[i + 1].isSymbol('(') && (*tokens)[i + 2].isSymbol(')');
        const bool isColumn = before.isAnyWord({"select", "where", "and", "or", "by", "as"});
        if (token.isName() && !isUserFunction && !isColumn
            && isRefusedMySqlTable(schema, foldedName(token)))
            return refuseTable(schema, foldedName(token));
    }
    return {};
}

bool showsOtherMySqlSessions(std::string_view text)
{
    const Result<TokenList> read = TokenList::of(Dialect::MySql, text);
    if (!read)
        return true;
    const TokenList &tokens = *read;
    if (tokens[0].isWord("show") && tokens[1].isAnyWord({"explain", "analyze"}))
        return true;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if ((tokens[i].isName() && foldedName(tokens[i]) == "processlist")
            || (tokens[i].isWord("for") && tokens[i + 1].isWord("connection")))
            return true;
    }
    return false;
}

Result<Classification> classifyMySql(const TokenList &tokens)
{
    Result<Classification> kind = tokens[0].isWord("show") ? classifyShow(tokens)
                                  : tokens[0].isAnyWord({"explain", "describe", "desc", "analyze"})
                                      ? classifyExplain(tokens)
                                      : classifyQueryOrDml(tokens);
    RETURN_IF_FAILED(kind);
    RETURN_IF_FAILED(screen(tokens));
    return kind;
}

} // namespace countersign::sql
