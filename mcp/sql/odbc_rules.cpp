#include "mcp/base/text.h"
#include "mcp/sql/classify.h"
#include "mcp/sql/mysql_rules.h"
#include "mcp/sql/postgresql_rules.h"

namespace countersign::sql {
namespace {

// clang-format off
// In T-SQL each of these starts a statement with no semicolon before it, or is needed by one.
constexpr std::string_view statementWords[] = {
    "add", "alter", "backup", "begin", "bulk", "checkpoint", "commit", "create", "dbcc",
    "deallocate", "declare", "deny", "drop", "exec", "execute", "goto", "grant", "kill", "print",
    "raiserror", "readtext", "reconfigure", "restore", "return", "revert", "revoke", "rollback",
    "save", "setuser", "shutdown", "trigger", "updatetext", "use", "waitfor", "while", "writetext"};

// Alone, each of these words is a usual name or part of an expression.
constexpr std::pair<std::string_view, std::string_view> statementPhrases[] = {
    {"close", "all"}, {"close", "master"}, {"close", "symmetric"}, {"end", "conversation"},
    {"get", "conversation"}, {"move", "conversation"}, {"on", "conversation"}, {"open", "master"},
    {"open", "symmetric"}, {"truncate", "table"}};

constexpr std::string_view lockingHints[] = {
    "holdlock", "repeatableread", "serializable", "tablock", "tablockx", "updlock", "xlock"};

// Of SQL Server, Oracle, Db2 and SQLite.
constexpr std::string_view outsideFunctions[] = {
    "admin_cmd", "bfilename", "dburitype", "dm_os_enumerate_filesystem", "dm_os_file_exists",
    "fn_dump_dblog", "fn_get_audit_file", "fn_get_audit_file_v2", "fn_trace_gettable",
    "fn_xe_file_target_read_file", "fts3_tokenizer", "httpuritype", "load_extension",
    "loginproperty", "opendatasource", "openquery", "openrowset", "readfile", "writefile"};

constexpr std::string_view outsidePackagePrefixes[] = {"dbms_", "utl_"};
constexpr std::string_view harmlessPackages[] = {"dbms_lob", "dbms_random", "dbms_xplan"};

// Of SQL Server, Oracle, Db2 and Actian.
constexpr std::string_view credentialCatalogs[] = {
    "iiuser", "link$", "sql_logins", "syslnklgns", "syslogins", "sysuseroptions", "sysxlgns",
    "user$", "user_history$", "useroptions"};
// clang-format on

tl::unexpected<Error> refuseSecondStatement(const Token &word)
{
    return fail(Error::Code::Refused,
                "Some databases take {} here for the start of another statement, so it is not "
                "allowed through ODBC. If it is a name, put it in double quotes.",
                uppered(word.text));
}

// Follows the clauses of one statement, and finds a verb that cannot belong to it.
class ClauseTracker {
public:
    ClauseTracker(const TokenList &tokens, const Classification &kind)
        : m_tokens(tokens), m_kind(kind), m_awaitsVerb(kind.effect == Effect::Write)
    {
    }

    bool accepts(size_t index, bool isNested)
    {
        const Token &word = m_tokens[index];
        const Token &before = m_tokens[index - 1];
        if (word.isAnyWord({"insert", "update", "delete", "merge"}) || isReplaceVerb(index))
            return acceptsVerb(index, isNested);
        if (word.isWord("into"))
            return m_verb && (index == *m_verb + 1 || before.isAnyWord({"ignore", "replace"}));
        if (isNested)
            return true;
        if (word.isWord("set"))
            return std::exchange(m_awaitsSet, false);
        if (word.isAnyWord({"select", "values"}) && m_kind.verb != "MERGE") {
            return std::exchange(m_awaitsQuery, false) || word.isWord("values")
                   || before.isAnyWord(
                       {"union", "all", "distinct", "except", "intersect", "minus"});
        }
        return !word.isWord("select");
    }

private:
    bool isReplaceVerb(size_t index) const
    {
        return m_awaitsVerb && m_kind.verb == "REPLACE" && m_tokens[index].isWord("replace");
    }

    bool acceptsVerb(size_t index, bool isNested)
    {
        const Token &word = m_tokens[index];
        const Token &before = m_tokens[index - 1];
        const Token &after = m_tokens[index + 1];
        if (word.isWord("insert") && after.isSymbol('('))
            return true; // A string function, or a clause of MERGE.
        if (isNested || m_kind.effect == Effect::Read)
            return false;
        m_awaitsSet = word.isWord("update");
        if (std::exchange(m_awaitsVerb, false)) {
            m_verb = index;
            m_awaitsQuery = word.isAnyWord({"insert", "replace"});
            return true;
        }
        // Upserts, and the actions of MERGE.
        return (m_awaitsSet && after.isWord("set"))
               || (before.isWord("key") && m_tokens[index - 2].isWord("duplicate"))
               || (before.isWord("then") && m_kind.verb == "MERGE");
    }

    const TokenList &m_tokens;
    const Classification &m_kind;
    bool m_awaitsVerb;
    bool m_awaitsQuery = true;
    bool m_awaitsSet = false;
    std::optional<size_t> m_verb;
};

Result<> requireOneStatement(const TokenList &tokens, const Classification &kind)
{
    ClauseTracker clauses(tokens, kind);
    int depth = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
        const Token &token = tokens[i];
        depth += int(token.isSymbol('(')) - int(token.isSymbol(')'));
        if (token.kind != Token::Kind::Word)
            continue;
        const std::string word = token.name();
        const auto startsHere = [&](const auto &phrase) {
            return word == phrase.first && tokens[i + 1].isWord(phrase.second);
        };
        if (contains(statementWords, word) || std::ranges::any_of(statementPhrases, startsHere)
            || !clauses.accepts(i, depth > 0))
            return refuseSecondStatement(token);
    }
    return {};
}

Result<> screenOdbcName(const TokenList &tokens, size_t index)
{
    const std::string name = tokens[index].name();
    const Token &after = tokens[index + 1];
    const bool isOutsidePackage =
        after.isSymbol('.') && !contains(harmlessPackages, name)
        && std::ranges::any_of(outsidePackagePrefixes, [&name](std::string_view prefix) {
               return name.starts_with(prefix);
           });
    // Writes need nextval, and screenRead() refuses it in reads.
    const bool isMySqlCall =
        after.isSymbol('(') && name != "nextval" && isRefusedMySqlFunction(name);
    if (isOutsidePackage || isMySqlCall
        || (contains(outsideFunctions, name) && (after.isSymbol('(') || after.isSymbol('.')))) {
        return fail(Error::Code::Refused, "{} is not allowed: it reaches outside the transaction.",
                    abbreviated(name));
    }
    const std::string schema = tokens[index - 1].isSymbol('.') ? tokens[index - 2].name() : "";
    if (contains(credentialCatalogs, name) || isRefusedMySqlTable(schema, name))
        return fail(Error::Code::Refused, "{} is not readable: it may hold credentials.", name);
    return {};
}

// A rollback would not take these back, or they would hold up writers.
Result<> screenRead(const TokenList &tokens, size_t index)
{
    const Token &token = tokens[index];
    const Token &after = tokens[index + 1];
    const std::string name = token.name();
    if (name == "nextval"
        || (name == "next" && after.isWord("value") && tokens[index + 2].isWord("for")))
        return fail(Error::Code::Refused, "A read may not advance a sequence.");
    if (contains(lockingHints, name) || (name == "lock" && after.isWord("in"))
        || (name == "with" && after.isAnyWord({"rr", "rs"}) && index > 0
            && index + 2 == tokens.size()))
        return fail(Error::Code::Refused, "A read may not lock rows. Remove {}.", uppered(name));
    return {};
}

// Drivers drop the braces, which could join the text inside and outside them into a name or a call
// that no rule has seen. So an escape must be whole, and stand where a value or a join can.
bool opensWholeEscape(const TokenList &tokens, size_t brace)
{
    const Token &before = tokens[brace - 1];
    const Token &kind = tokens[brace + 1];
    if (before.isName() && touches(before, tokens[brace]))
        return false;
    if (kind.isWord("oj"))
        return before.isAnyWord({"from", "join"}) || before.isSymbol(',') || before.isSymbol('(');
    const bool holdsOneString =
        tokens[brace + 2].kind == Token::Kind::String && tokens[brace + 3].isSymbol('}');
    if (kind.isWord("escape"))
        return holdsOneString;
    const bool holdsOneCall = tokens[brace + 2].kind == Token::Kind::Word
                              && tokens[brace + 3].isSymbol('(')
                              && tokens[tokens.after(brace + 3)].isSymbol('}');
    const bool startsValue =
        (before.kind == Token::Kind::Symbol && !before.isSymbol('.') && !before.isSymbol('}'))
        || before.isAnyWord({"all", "and", "between", "by", "case", "distinct", "else", "from",
                             "having", "like", "not", "on", "or", "select", "then", "when",
                             "where"});
    return startsValue
           && (kind.isWord("fn") ? holdsOneCall
                                 : kind.isAnyWord({"d", "t", "ts", "guid"}) && holdsOneString);
}

bool runsOnAfterEscape(const Token &brace, const Token &after)
{
    return after.isSymbol('(') || after.isSymbol('.') || after.kind == Token::Kind::String
           || ((after.isName() || after.kind == Token::Kind::Number) && touches(brace, after));
}

Result<> screen(const TokenList &tokens, Effect effect)
{
    for (size_t i = 0; i < tokens.size(); ++i) {
        const Token &token = tokens[i];
        if ((token.isSymbol('{') && !opensWholeEscape(tokens, i))
            || (token.isSymbol('}') && runsOnAfterEscape(token, tokens[i + 1])))
            return fail(
                Error::Code::Refused,
                "Of ODBC's escapes, only whole values, calls and joins are allowed, such as "
                "{{d '2024-01-31'}}, {{fn ucase(a)}} and {{oj …}}.");
        if (token.isSymbol(':') && tokens[i + 1].isSymbol('='))
            return fail(Error::Code::Refused, "Assigning a variable with := is not allowed.");
        if (!token.isName())
            continue;
        RETURN_IF_FAILED(screenOdbcName(tokens, i));
        if (effect == Effect::Read)
            RETURN_IF_FAILED(screenRead(tokens, i));
    }
    return {};
}

} // namespace

Result<Classification> classifyOdbc(const TokenList &tokens)
{
    Result<Classification> kind = classifyQueryOrDml(tokens);
    RETURN_IF_FAILED(kind);
    RETURN_IF_FAILED(screenPostgreSql(tokens, kind->effect));
    RETURN_IF_FAILED(screen(tokens, kind->effect));
    RETURN_IF_FAILED(requireOneStatement(tokens, *kind));
    return kind;
}

} // namespace countersign::sql
