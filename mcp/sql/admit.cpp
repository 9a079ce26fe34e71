#include "mcp/sql/admit.h"

#include "mcp/base/text.h"
#include "mcp/sql/admin_statement.h"
#include "mcp/sql/classify.h"
#include "mcp/sql/placeholder_number.h"

#include <set>

namespace countersign::sql {
namespace {

Result<Classification> classify(Dialect dialect, const TokenList &tokens)
{
    switch (dialect) {
    case Dialect::Sqlite:
        return classifySqlite(tokens);

    case Dialect::PostgreSql:
        return classifyPostgreSql(tokens);

    case Dialect::MySql:
        return classifyMySql(tokens);

    case Dialect::Odbc:
        return classifyOdbc(tokens);
    }
    return fail(Error::Code::Refused, "This SQL dialect is not supported.");
}

// PostgreSQL's own $n can name one value twice, which GROUP BY and typing sometimes need.
bool numbersEveryParameter(const TokenList &tokens, size_t paramCount)
{
    std::set<size_t> numbers;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (const auto number = placeholderNumber(tokens[i], tokens[i + 1]);
            number && tokens[i].isSymbol('$'))
            numbers.insert(*number);
    }
    return numbers.size() == paramCount && *numbers.begin() == 1 && *numbers.rbegin() == paramCount;
}

// PostgreSQL must split the new text as we split the old. `LIMIT?` would become the name `LIMIT$1`,
// and `$?` would start a dollar-quoted string.
bool mayJoinPlaceholder(const Token &token)
{
    return token.kind != Token::Kind::Symbol || token.isSymbol('$');
}

Result<std::string> withEnginePlaceholders(Dialect dialect, const TokenList &tokens,
                                           size_t paramCount)
{
    std::string text;
    const char *copied = tokens.text().begin();
    size_t count = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
        const Token &token = tokens[i];
        const bool isPlaceholder = token.kind == Token::Kind::Placeholder;
        if (placeholderNumber(tokens[i], tokens[i + 1])) {
            return fail(
                Error::Code::Invalid,
                "Numbered placeholders work only on PostgreSQL, as $1 to $n for n values. Write a "
                "plain ? for each value in `params`.");
        }
        if (!isPlaceholder && token.text != "??")
            continue;
        count += isPlaceholder ? 1 : 0;
        text.append(copied, token.text.begin());
        copied = token.text.end();
        if (!isPlaceholder || dialect != Dialect::PostgreSql) {
            text += '?';
            continue;
        }
        const bool joinsLeft = mayJoinPlaceholder(tokens[i - 1]) && touches(tokens[i - 1], token);
        const bool joinsRight = mayJoinPlaceholder(tokens[i + 1]) && touches(token, tokens[i + 1]);
        text += fmt::format("{}${}{}", joinsLeft ? " " : "", count, joinsRight ? " " : "");
    }
    if (count != paramCount) {
        return fail(Error::Code::Invalid,
                    "The SQL has {} ? placeholder(s), but `params` has {} value(s).", count,
                    paramCount);
    }
    return text.append(copied, tokens.text().end());
}

Result<std::string> textForEngine(Dialect dialect, const TokenList &tokens, size_t paramCount)
{
    if (paramCount == 0
        || (dialect == Dialect::PostgreSql && numbersEveryParameter(tokens, paramCount)))
        return std::string(tokens.text());
    return withEnginePlaceholders(dialect, tokens, paramCount);
}

} // namespace

Result<Admitted> admit(Dialect dialect, const Statement &statement, Effect wanted)
{
    const Result<TokenList> tokens = TokenList::of(dialect, withoutByteOrderMark(statement.text));
    RETURN_IF_FAILED(tokens);
    Result<Classification> kind = classify(dialect, *tokens);
    RETURN_IF_FAILED(kind);
    if (kind->effect == Effect::Write && wanted == Effect::Read) {
        return fail(Error::Code::Refused,
                    "{} changes data, and this call is read-only. Writes go through "
                    "execute_write_query, where a person approves them.",
                    kind->verb);
    }
    if (kind->effect == Effect::Read && wanted == Effect::Write)
        return fail(Error::Code::Refused, "{} changes nothing. Use execute_query.", kind->verb);

    Result<std::string> engineText = textForEngine(dialect, *tokens, statement.params.size());
    RETURN_IF_FAILED(engineText);
    return Admitted{std::move(*engineText), statement.params, wanted, std::move(kind->verb)};
}

Result<AdminStatement> admitAdmin(Dialect dialect, const Statement &statement)
{
    const Result<TokenList> tokens =
        TokenList::of(dialect, withoutByteOrderMark(statement.text), TokenList::Semicolons::Kept);
    RETURN_IF_FAILED(tokens);
    Result<AdminStatement> admin = classifyAdmin(dialect, *tokens);
    RETURN_IF_FAILED(admin);
    if (!statement.params.empty() && admin->verb() != "CALL") {
        return fail(Error::Code::Invalid, "{} takes no `params`. Write the values into the SQL.",
                    admin->verb());
    }
    Result<std::string> engineText = textForEngine(dialect, *tokens, statement.params.size());
    RETURN_IF_FAILED(engineText);
    admin->admitted = {std::move(*engineText), statement.params, Effect::Write, admin->verb()};
    return admin;
}

} // namespace countersign::sql
