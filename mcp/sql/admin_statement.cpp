#include "mcp/sql/admin_statement.h"

#include "mcp/base/text.h"
#include "mcp/sql/admin_rules.h"
#include "mcp/sql/classify.h"

namespace countersign::sql {
namespace {

using enum Dialect;

// Why a word in the place of the object's kind is refused.
std::string_view whyKindIsRefused(const Token &word)
{
    if (word.isAnyWord({"temp", "temporary", "global", "local"}))
        return "a temporary object would vanish with the connection that made it";
    if (word.isAnyWord({"user", "role", "group", "policy", "owned", "default", "definer"}))
        return "roles and rights cannot be changed here";
    if (word.isAnyWord({"extension", "language", "trusted", "procedural", "access", "transform"}))
        return "it loads or unloads code on the server";
    if (word.isAnyWord({"server", "foreign", "publication", "subscription"}))
        return "it connects this server with others, and may hold credentials";
    if (word.isAnyWord({"tablespace", "logfile"}))
        return "it reaches the server's files";
    if (word.isAnyWord({"system", "database", "instance"}))
        return "it acts on the server, beyond this database's objects";
    if (word.isWord("event"))
        return "it would run later, with nobody to approve it";
    return "admin mode takes only tables, views, indexes, sequences, schemas, types, triggers, "
           "functions and procedures";
}

class AdminReader {
public:
    AdminReader(Dialect dialect, const TokenList &tokens) : m_dialect(dialect), m_tokens(tokens) {}

    Result<AdminStatement> run()
    {
        m_read.admitted.verb = uppered(m_tokens[0].text);
        RETURN_IF_FAILED(readHead());
        const size_t rest = m_at;
        const bool hasBody =
            m_tokens[0].isWord("create") && (m_read.isRoutine() || m_read.kind == "trigger");
        // Only the engine can tell where a body ends, and it takes one statement alone.
        if (!hasBody)
            RETURN_IF_FAILED(TokenList::of(m_dialect, m_tokens.text()));
        RETURN_IF_FAILED(readRest());
        RETURN_IF_FAILED(screenAdmin(m_dialect, m_tokens, m_read, rest));
        return std::move(m_read);
    }

private:
    const Token &ahead(size_t count = 0) const { return m_tokens[m_at + count]; }

    bool take(std::initializer_list<std::string_view> words)
    {
        const bool isThere = ahead().isAnyWord(words);
        m_at += isThere ? 1 : 0;
        return isThere;
    }

    void skipOptionList()
    {
        if (ahead().isSymbol('('))
            m_at = m_tokens.after(m_at);
    }

    bool hasOption(std::string_view option) const
    {
        return std::any_of(m_tokens.begin(), m_tokens.begin() + std::ptrdiff_t(m_at),
                           [option](const Token &token) { return token.name() == option; });
    }

    void skipIfExists()
    {
        const size_t negation = ahead(1).isWord("not") ? 1 : 0;
        if (ahead().isWord("if") && ahead(1 + negation).isWord("exists"))
            m_at += 2 + negation;
    }

    Result<> readHead()
    {
        const Token &verb = m_tokens[0];
        if (verb.isAnyWord({"create", "alter", "drop", "refresh", "rename"})
            || (verb.isWord("reindex") && m_dialect == PostgreSql))
            return readKindAndNames();
        if (verb.isWord("call")) {
            m_read.kind = "procedure";
            return readNames(false);
        }
        m_read.kind = "table";
        if (m_dialect == Sqlite && verb.isWord("vacuum"))
            return {};
        skipOptionList();
        if (m_dialect == PostgreSql && !verb.isWord("truncate")) {
            while (take({"full", "freeze", "verbose", "analyze", "analyse"})) {
            }
            m_read.rewrites = hasOption("full");
        }
        if (m_dialect == MySql)
            take({"no_write_to_binlog", "local"});
        if (!take({"table"}) && m_dialect == MySql && m_read.isMaintenance())
            take({"tables"});
        return m_read.isMaintenance() && m_at == m_tokens.size() ? Result<>() : readNames(true);
    }

    void skipModifiers()
    {
        bool replaces = false;
        for (skipOptionList();;) {
            if (ahead().isWord("or") && ahead(1).isWord("replace")) {
                replaces = true;
                m_at += 2;
            } else if ((ahead().isWord("algorithm") && ahead(1).isSymbol('='))
                       || (ahead().isWord("sql") && ahead(1).isWord("security"))) {
                m_at += 3;
            } else if (take({"ignore"})) {
                m_read.otherLosses.emplace_back("any rows that a new key finds to be duplicates");
            } else if (!take({"unique", "fulltext", "spatial", "unlogged", "recursive", "virtual",
                              "constraint", "online"})) {
                break;
            }
        }
        m_read.replacesData =
            replaces && ahead().isAnyWord({"table", "sequence", "schema", "database"});
    }

    Result<> readKindAndNames()
    {
        skipModifiers();
        const bool isMaterialized = take({"materialized"});
        const Token &kind = ahead();
        const bool isMySqlSchema = m_dialect == MySql && kind.isWord("database");
        if (!isMySqlSchema
            && !kind.isAnyWord({"table", "view", "index", "sequence", "schema", "type", "domain",
                                "trigger", "function", "procedure"})) {
            if (kind.kind == Token::Kind::End)
                return fail(Error::Code::Invalid, "The statement is incomplete.");
            return fail(Error::Code::Refused, "{} {} is not allowed, even in admin mode: {}.",
                        m_read.verb(), uppered(abbreviated(kind.text)), whyKindIsRefused(kind));
        }
        m_read.kind = isMySqlSchema ? "schema" : isMaterialized ? "materialized view" : kind.name();
        ++m_at;
        m_read.isConcurrent =
            m_dialect == PostgreSql && (take({"concurrently"}) || hasOption("concurrently"));
        skipIfExists();
        if (m_read.kind == "index" && ahead().isWord("on"))
            return {};
        return readNames(m_tokens[0].isAnyWord({"drop", "rename"}));
    }

    Result<std::string> readIdentifier()
    {
        const Token &token = ahead();
        const bool isQuoted = token.kind == Token::Kind::QuotedName
                              || (m_dialect == Sqlite && token.kind == Token::Kind::String);
        if ((!isQuoted && !token.isName()) || (isQuoted && startsWithIgnoringCase(token.text, "u&"))
            || (ahead(1).kind == Token::Kind::Number && touches(token, ahead(1)))) {
            return fail(Error::Code::Invalid,
                        "{} needs a name at \"{}\". Put an unusual one in plain quotes.",
                        m_read.verb(), abbreviated(token.text));
        }
        ++m_at;
        if (isQuoted)
            return unquoted(token.text);
        return m_dialect == PostgreSql ? lowered(token.text) : std::string(token.text);
    }

    Result<ObjectName> readName()
    {
        const bool isOnly = m_dialect == PostgreSql && take({"only"});
        m_read.sparesChildren = isOnly && (m_read.objects.empty() || m_read.sparesChildren);
        ObjectName object;
        for (;; ++m_at) {
            Result<std::string> part = readIdentifier();
            RETURN_IF_FAILED(part);
            object.schema = std::exchange(object.name, std::move(*part));
            if (!ahead().isSymbol('.'))
                return object;
        }
    }

    Result<> readNames(bool isList)
    {
        for (size_t next = m_at; next <= m_tokens.size(); ++next) {
            m_at = next;
            Result<ObjectName> object = readName();
            RETURN_IF_FAILED(object);
            m_read.objects.push_back(std::move(*object));
            for (next = m_at; next < m_tokens.size() && !(isList && m_tokens[next].isSymbol(','));)
                next = m_tokens.after(next);
        }
        return {};
    }

    Result<> readRest()
    {
        const bool isOnTable = m_read.kind == "index" || m_read.kind == "trigger";
        const bool altersParts = m_tokens[0].isWord("alter") && !m_read.isRoutine();
        while (m_at < m_tokens.size()) {
            const Token &token = ahead();
            m_at = m_tokens.after(m_at);
            if (token.isWord("on") && isOnTable && !m_read.table) {
                Result<ObjectName> table = readName();
                RETURN_IF_FAILED(table);
                m_read.table = std::move(*table);
            } else if (altersParts && token.isAnyWord({"drop", "truncate"})) {
                RETURN_IF_FAILED(readLoss(token));
            }
            m_read.cascades |= token.isWord("cascade") && !m_tokens[0].isWord("create")
                               && !m_tokens[m_at - 2].isAnyWord({"delete", "update"});
            m_read.isConcurrent |= m_dialect == PostgreSql && token.isWord("concurrently");
        }
        return {};
    }

    // After ALTER's DROP or TRUNCATE.
    Result<> readLoss(const Token &word)
    {
        if (m_dialect == MySql && ahead().isAnyWord({"partition", "system"})) {
            m_read.otherLosses.emplace_back(ahead().isWord("system") ? "the history of its rows"
                                                                     : "the rows of partitions");
            return {};
        }
        const bool isPartOfColumn =
            m_dialect == PostgreSql && m_tokens[m_at - 3].isAnyWord({"alter", "column"});
        const bool isMySqlKey =
            m_dialect == MySql
            && (ahead().isAnyWord({"index", "key", "primary", "foreign", "check"})
                || (ahead().isWord("period") && ahead(1).isAnyWord({"for", "if"})));
        if (word.isWord("truncate") || isPartOfColumn || isMySqlKey
            || ahead().isAnyWord({"constraint", "default", "not"}))
            return {};
        if (!take({"column"}) && m_read.kind == "type")
            take({"attribute"});
        skipIfExists();
        Result<std::string> column = readIdentifier();
        RETURN_IF_FAILED(column);
        m_read.droppedColumns.push_back(std::move(*column));
        return {};
    }

    const Dialect m_dialect;
    const TokenList &m_tokens;
    AdminStatement m_read;
    size_t m_at = 1;
};

} // namespace

bool AdminStatement::isMaintenance() const
{
    return verb() == "ANALYZE" || verb() == "VACUUM" || verb() == "REINDEX" || verb() == "OPTIMIZE";
}

bool AdminStatement::removesObjects() const
{
    return verb() == "DROP" || verb() == "TRUNCATE" || replacesData;
}

bool isAdminStatement(Dialect dialect, std::string_view text)
{
    const Result<TokenList> tokens =
        TokenList::of(dialect, withoutByteOrderMark(text), TokenList::Semicolons::Kept);
    if (!tokens || !isAdminVerb((*tokens)[0]))
        return false;
    // MariaDB also has ANALYZE for a query.
    return dialect != MySql || !(*tokens)[0].isWord("analyze")
           || (*tokens)[1].isAnyWord({"table", "tables", "local", "no_write_to_binlog"});
}

Result<AdminStatement> classifyAdmin(Dialect dialect, const TokenList &tokens)
{
    if (dialect == Odbc)
        return refuseAdminOverOdbc();
    if (!isAdminVerb(tokens[0]))
        return fail(Error::Code::Refused, "This is no DDL or maintenance statement.");
    return AdminReader(dialect, tokens).run();
}

tl::unexpected<Error> refuseAdminOverOdbc()
{
    return fail(Error::Code::Refused,
                "Admin mode does not work through ODBC, where Countersign cannot tell what a "
                "statement does. Ask the person to run it, or to connect with a postgresql://, "
                "mysql:// or sqlite:// DSN.");
}

} // namespace countersign::sql
