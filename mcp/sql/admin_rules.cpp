#include "mcp/sql/admin_rules.h"

#include "mcp/base/text.h"
#include "mcp/sql/classify.h"
#include "mcp/sql/mysql_rules.h"
#include "mcp/sql/postgresql_rules.h"
#include "mcp/sql/sqlite_rules.h"

namespace countersign::sql {
namespace {

constexpr std::string_view changesRights = "roles and rights cannot be changed here";
constexpr std::string_view reachesFiles = "it reaches the server's files";
constexpr std::string_view changesSettings = "it changes settings";

tl::unexpected<Error> refuseClause(std::string_view clause, std::string_view reason)
{
    return fail(Error::Code::Refused, "{} is not allowed, even in admin mode: {}.",
                uppered(abbreviated(clause)), reason);
}

tl::unexpected<Error> refuseInBody(const Token &word)
{
    return fail(Error::Code::Refused,
                "{0} is not allowed in the body of a routine or trigger, which may only read and "
                "write rows, with SQL that is written out. If {1} is a name, quote it.",
                uppered(word.text), word.text);
}

Result<> screenSqliteAdmin(const TokenList &tokens, const AdminStatement &statement)
{
    if (tokens[0].isWord("vacuum") && tokens.size() > 2)
        return refuseClause("VACUUM INTO", "it writes a file");
    for (const ObjectName &object : statement.objects) {
        if (equalsIgnoringCase(object.schema, "temp"))
            return refuseClause("temp", "its objects vanish with the connection that made them");
    }
    return screenSqlite(tokens);
}

Result<> screenPostgreSqlBody(const Token &string, const Token &next)
{
    const bool isDollarQuoted = string.text.starts_with('$');
    if ((!isDollarQuoted && !string.text.starts_with('\'')) || next.kind == Token::Kind::String)
        return fail(Error::Code::Refused, "Write the routine's body as one string, between $$.");
    const size_t tag = string.text.find('$', 1) + 1;
    const std::string text =
        isDollarQuoted ? std::string(string.text.substr(tag, string.text.size() - 2 * tag))
                       : unquoted(string.text);
    const Result<TokenList> read =
        TokenList::of(Dialect::PostgreSql, text, TokenList::Semicolons::Kept);
    RETURN_IF_FAILED(read);
    const TokenList &body = *read;
    for (size_t i = 0; i < body.size(); ++i) {
        const Token &before = body[i - 1];
        const bool startsStatement =
            i == 0 || before.isSymbol(';') || before.isAnyWord({"begin", "then", "else", "loop"});
        const bool isCommand =
            body[i].isAnyWord({"execute", "copy", "load", "grant", "revoke", "reassign", "create",
                               "alter", "drop", "import", "show", "prepare"})
            || (startsStatement
                && body[i].isAnyWord({"set", "reset", "discard", "do", "listen", "notify",
                                      "checkpoint", "security"}));
        if (isCommand && !before.isSymbol('.'))
            return refuseInBody(body[i]);
    }
    return screenPostgreSqlDefinition(body);
}

Result<> screenPostgreSqlRoutine(const TokenList &tokens, size_t rest)
{
    for (size_t i = rest; i < tokens.size(); i = tokens.after(i)) {
        const Token &token = tokens[i];
        const Token &next = tokens[i + 1];
        // The server itself takes only queries and DML from here on.
        if (token.isWord("begin") && next.isWord("atomic"))
            break;
        if (token.isWord("language") && next.name() != "sql" && next.name() != "plpgsql")
            return refuseClause(fmt::format("LANGUAGE {}", next.text),
                                "only sql and plpgsql can be checked here");
        if (token.isWord("security") && next.isWord("definer"))
            return refuseClause("SECURITY DEFINER", "it lends this account's rights to others");
        if (token.isWord("set") && !next.isAnyWord({"search_path", "schema"}))
            return refuseClause(fmt::format("SET {}", next.text), changesSettings);
        if (token.isWord("as") && next.kind == Token::Kind::String)
            RETURN_IF_FAILED(screenPostgreSqlBody(next, tokens[i + 2]));
    }
    return {};
}

Result<> screenPostgreSqlClause(const TokenList &tokens, size_t i)
{
    const Token &token = tokens[i];
    const Token &next = tokens[i + 1];
    if (token.isWord("owner") && next.isWord("to")
        && !tokens[i - 1].isAnyWord({"rename", "column"}))
        return refuseClause("OWNER TO", changesRights);
    if (token.isWord("level") && next.isWord("security"))
        return refuseClause("ROW LEVEL SECURITY", changesRights);
    if (tokens[0].isWord("alter")
        && (token.name() == "security_invoker" || token.name() == "security_barrier"))
        return refuseClause(token.name(), changesRights);
    if (token.isWord("tablespace"))
        return refuseClause("TABLESPACE", reachesFiles);
    if (token.isAnyWord({"as", "materialized"}) && next.isSymbol('(')) {
        if (const auto inner = classifyQueryOrDml(tokens, i + 1);
            inner && inner->effect == Effect::Write)
            return refuseClause(inner->verb + " inside " + std::string(tokens[0].text),
                                "its rows would not be previewed. Send it by itself");
    }
    return {};
}

Result<> screenPostgreSqlAdmin(const TokenList &tokens, const AdminStatement &statement,
                               size_t rest)
{
    for (const ObjectName &object : statement.objects) {
        const std::string &schema = statement.kind == "schema" ? object.name : object.schema;
        if (schema.starts_with("pg_") || schema == "information_schema")
            return refuseClause(schema, "it is the server's own schema");
    }
    if (statement.verb() == "CREATE" && statement.kind == "schema"
        && (rest < tokens.size() || tokens[rest - 1].isWord("authorization")))
        return refuseClause("CREATE SCHEMA with more than a name", changesRights);
    if (statement.verb() == "CREATE" && statement.kind == "type" && !tokens[rest].isWord("as"))
        return refuseClause("CREATE TYPE without AS", "a base type runs the server's native code");
    if (statement.isRoutine() && statement.verb() != "CALL")
        RETURN_IF_FAILED(screenPostgreSqlRoutine(tokens, rest));
    for (size_t i = rest; i < tokens.size(); ++i)
        RETURN_IF_FAILED(screenPostgreSqlClause(tokens, i));
    return screenPostgreSqlDefinition(tokens);
}

Result<> screenMySqlBody(const TokenList &tokens, size_t rest)
{
    size_t topLevel = rest;
    for (size_t i = rest; i < tokens.size(); ++i) {
        const Token &token = tokens[i];
        const Token &before = tokens[i - 1];
        const bool isTopLevel = i == topLevel;
        topLevel = isTopLevel ? tokens.after(i) : topLevel;
        const bool mayBeSet =
            isTopLevel && (before.isAnyWord({"set", "default"}) || before.isSymbol(','));
        const bool isCommand =
            token.isAnyWord(
                {"execute", "prepare", "grant",   "revoke",    "create", "alter",   "drop",
                 "rename",  "load",    "install", "uninstall", "flush",  "kill",    "shutdown",
                 "reset",   "purge",   "change",  "slave",     "slaves", "replica", "replicas",
                 "show",    "backup",  "binlog",  "xa",        "global", "persist", "persist_only"})
            || (mayBeSet && token.isAnyWord({"password", "role", "statement"}));
        if (isCommand && !isQualifiedMySqlName(tokens, i))
            return refuseInBody(token);
    }
    return {};
}

// ENGINE is no reserved word, and needs no equals sign.
Result<> screenMySqlEngine(const TokenList &tokens, size_t i, bool isTopLevel)
{
    const Token &before = tokens[i - 1];
    const bool hasSign = tokens[i + 1].isSymbol('=');
    const Token &engine = tokens[i + (hasSign ? 2 : 1)];
    const bool isColumn =
        (!isTopLevel && (before.isSymbol('(') || before.isSymbol(',')))
        || before.isAnyWord({"add", "column", "change", "drop", "select", "where", "and", "or"})
        || (!engine.isName() && engine.kind != Token::Kind::String);
    constexpr std::string_view local[] = {"innodb", "aria", "myisam", "memory", "archive"};
    if (isColumn || contains(local, engine.name()))
        return {};
    return refuseClause(fmt::format("ENGINE {}", engine.text),
                        "only InnoDB, Aria, MyISAM, MEMORY and ARCHIVE are known to keep to the "
                        "database. If engine is a column, quote it");
}

Result<> screenMySqlTableOptions(const TokenList &tokens, size_t rest)
{
    size_t topLevel = rest;
    for (size_t i = rest; i < tokens.size(); ++i) {
        const Token &token = tokens[i];
        const Token &next = tokens[i + 1];
        const bool isTopLevel = i == topLevel;
        topLevel = isTopLevel ? tokens.after(i) : topLevel;
        const bool hasValue = next.isSymbol('=') || next.kind == Token::Kind::String;
        if (token.isWord("engine"))
            RETURN_IF_FAILED(screenMySqlEngine(tokens, i, isTopLevel));
        if ((token.isWord("directory") && hasValue) || token.isWord("tablespace"))
            return refuseClause(token.text, reachesFiles);
        if (hasValue
            && (token.isAnyWord({"connection", "union"})
                || (isTopLevel && (token.name() == "file_name" || token.name() == "table_type"))))
            return refuseClause(token.text, "it reaches other tables, files or servers");
    }
    return {};
}

Result<> screenMySqlAdmin(const TokenList &tokens, const AdminStatement &statement, size_t rest)
{
    for (const ObjectName &object : statement.objects) {
        if (statement.kind == "schema" && isMySqlSystemSchema(object.name))
            return refuseClause(object.name, "it is the server's own schema");
    }
    for (size_t i = rest; i < tokens.size(); ++i) {
        if (tokens[i].isWord("soname"))
            return refuseClause("SONAME", "it loads code on the server");
        if (tokens[i].isAnyWord({"outfile", "dumpfile"}))
            return refuseClause(tokens[i].text, reachesFiles);
        if (tokens[i].isWord("wait")
            && (tokens[i + 1].kind == Token::Kind::Number || tokens[i + 1].isSymbol('+')))
            return refuseClause("WAIT", "it lifts the limit on waiting for a lock");
    }
    if (statement.verb() == "CREATE" && (statement.isRoutine() || statement.kind == "trigger"))
        RETURN_IF_FAILED(screenMySqlBody(tokens, rest));
    if (statement.kind == "table" || statement.kind == "sequence")
        RETURN_IF_FAILED(screenMySqlTableOptions(tokens, rest));
    return screenMySqlDefinition(tokens);
}

} // namespace

Result<> screenAdmin(Dialect dialect, const TokenList &tokens, const AdminStatement &statement,
                     size_t rest)
{
    switch (dialect) {
    case Dialect::Sqlite:
        return screenSqliteAdmin(tokens, statement);

    case Dialect::PostgreSql:
        return screenPostgreSqlAdmin(tokens, statement, rest);

    case Dialect::MySql:
        return screenMySqlAdmin(tokens, statement, rest);

    case Dialect::Odbc:
        break;
    }
    return refuseAdminOverOdbc();
}

} // namespace countersign::sql
