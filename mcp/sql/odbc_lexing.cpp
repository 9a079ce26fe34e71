#include "mcp/sql/odbc_lexing.h"

#include "mcp/base/text.h"

#include <QString>

namespace countersign::sql {
namespace {

using Kind = Token::Kind;
using Advice = std::optional<std::string_view>;

bool holds(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}

// SQL Server takes some characters beyond ASCII for spaces.
bool isLettersOr(std::string_view text, QStringView others)
{
    return std::ranges::all_of(QString::fromUtf8(QByteArrayView(text)), [others](QChar c) {
        return c.isLetterOrNumber() || c.isMark() || others.contains(c);
    });
}

Advice checkComment(std::string_view text)
{
    if (text.starts_with("--")) {
        if (text.size() > 2 && !holds(" \t\r", text.substr(2, 1)))
            return "Put a space after --.";
        if (holds(text.substr(0, text.size() - 1), "\r"))
            return "End the comment with a line feed.";
        return std::nullopt;
    }
    if (holds(text.substr(1), "/*"))
        return "Do not nest comments.";
    if (text.starts_with("/*!") || text.starts_with("/*M!") || holds(lowered(text), "set_var"))
        return "Write the comment's content as plain SQL.";
    return std::nullopt;
}

Advice checkQuoted(const Token &token, const Token &adjacent)
{
    const char quote = token.text.front();
    if (quote == '[' || quote == '`') {
        const std::string_view inside = token.text.substr(1, token.text.size() - 2);
        if (!isLettersOr(inside, u"_ ,-") || holds(inside, "--") || adjacent.isSymbol(']'))
            return "Put such a name in double quotes.";
        return std::nullopt;
    }
    for (size_t i = token.text.find('\\'); i != std::string_view::npos;
         i = token.text.find('\\', i + 2)) {
        if (token.text[i + 1] == quote)
            return "Put no backslash before a quote: pass such text in `params`.";
    }
    return std::nullopt;
}

bool isHexLiteral(const Token &number, const Token &word)
{
    return number.text == "0" && word.text.size() > 1 && lowerAscii(word.text[0]) == 'x'
           && word.text.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string_view::npos;
}

// `adjacent` is the next token if nothing stands between the two.
Advice check(const Token &token, const Token &adjacent)
{
    switch (token.kind) {
    case Kind::Comment:
        return checkComment(token.text);
    case Kind::String:
    case Kind::QuotedName:
        return checkQuoted(token, adjacent);
    case Kind::Number:
        if (adjacent.kind == Kind::Word && !isHexLiteral(token, adjacent))
            return "Put a space between a number and a word.";
        break;
    case Kind::Word:
        if (!isLettersOr(token.text, u"_$"))
            return "Use plain spaces, and put unusual names in double quotes.";
        if ((token.isAnyWord({"q", "nq", "e"}) && adjacent.kind == Kind::String)
            || (token.isWord("u") && adjacent.isSymbol('&')))
            return "Use plain quotes.";
        break;
    case Kind::Symbol:
        if (holds("#$\\", token.text) || token.text < " " || token.text == "??"
            || (token.isSymbol('/') && adjacent.text.starts_with('/')))
            return "Use standard strings, comments and operators.";
        break;
    default:
        break;
    }
    return std::nullopt;
}

} // namespace

Result<> requireOneReading(std::span<const Token> tokens)
{
    for (size_t i = 0; i < tokens.size(); ++i) {
        const Token &token = tokens[i];
        const bool touchesNext = i + 1 < tokens.size() && touches(token, tokens[i + 1]);
        if (const Advice advice = check(token, touchesNext ? tokens[i + 1] : Token())) {
            return fail(
                Error::Code::Refused,
                "Databases read {} in different ways, so it is not allowed through ODBC. {}",
                abbreviated(token.text), *advice);
        }
    }
    return {};
}

} // namespace countersign::sql
