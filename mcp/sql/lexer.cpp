#include "mcp/sql/lexer.h"

#include "mcp/base/text.h"
#include "mcp/sql/odbc_lexing.h"

namespace countersign::sql {
namespace {

using Kind = Token::Kind;
using enum Dialect;
constexpr size_t npos = std::string_view::npos;

bool isSpace(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

bool startsWord(char c)
{
    return (lowerAscii(c) >= 'a' && lowerAscii(c) <= 'z') || c == '_' || (c & 0x80) != 0;
}

bool continuesWord(char c)
{
    return startsWord(c) || isDigit(c) || c == '$';
}

constexpr size_t maxTokens = 500'000;

class Lexer {
public:
    Lexer(Dialect dialect, std::string_view text) : m_dialect(dialect), m_text(text) {}

    Result<std::vector<Token>> run()
    {
        std::vector<Token> tokens;
        tokens.reserve(32);
        for (skipWhile(isSpace); m_position < m_text.size(); skipWhile(isSpace)) {
            if (tokens.size() == maxTokens) {
                return fail(Error::Code::Refused,
                            "The SQL has more than 500,000 words, values and symbols. Split it.");
            }
            m_start = m_position;
            const Result<Kind> kind = scan();
            RETURN_IF_FAILED(kind);
            tokens.push_back({*kind, m_text.substr(m_start, m_position - m_start)});
        }
        return tokens;
    }

private:
    char peek(size_t ahead = 0) const
    {
        return m_position + ahead < m_text.size() ? m_text[m_position + ahead] : '\0';
    }

    bool sees(std::string_view text) const { return m_text.substr(m_position).starts_with(text); }

    void skipWhile(bool (*matches)(char))
    {
        while (matches(peek()))
            ++m_position;
    }

    Result<Kind> scan()
    {
        const char c = peek();
        if (startsLineComment())
            return lineComment();
        if (sees("/*"))
            return blockComment();
        if (c == '\'' || (c == '"' && m_dialect == MySql))
            return quoted(Kind::String, c, m_dialect == MySql);
        if (c == '"' || (c == '`' && m_dialect != PostgreSql))
            return quoted(Kind::QuotedName, c, false);
        if (c == '[' && (m_dialect == Sqlite || m_dialect == Odbc))
            return through("]", Kind::QuotedName);
        if (isDigit(c) || (c == '.' && isDigit(peek(1))))
            return number();
        if (m_dialect == PostgreSql) {
            if (auto kind = postgreSqlQuoting())
                return *kind;
        }
        if (startsWord(c) || (c == '$' && m_dialect == MySql)) {
            skipWhile(continuesWord);
            return Kind::Word;
        }
        const bool isLiteralQuestionMark = sees("??");
        m_position += isLiteralQuestionMark ? 2 : 1;
        return c == '?' && !isLiteralQuestionMark ? Kind::Placeholder : Kind::Symbol;
    }

    bool startsLineComment() const
    {
        if (m_dialect != MySql)
            return sees("--");
        // To MySQL, 1--1 is a subtraction.
        const auto after = static_cast<unsigned char>(peek(2));
        return peek() == '#' || (sees("--") && (after <= ' ' || after == 0x7F));
    }

    Result<Kind> lineComment()
    {
        const char *lineEnds = m_dialect == PostgreSql ? "\r\n" : "\n";
        m_position = std::min(m_text.find_first_of(lineEnds, m_position), m_text.size());
        return Kind::Comment;
    }

    Result<Kind> blockComment()
    {
        if (m_dialect == MySql && (sees("/*!") || sees("/*M!"))) {
            return fail(Error::Code::Refused, "Executable comments (/*! … */) are not allowed. "
                                              "Write their content as plain SQL.");
        }
        m_position += 2;
        for (int depth = 1; depth > 0;) {
            if (m_position >= m_text.size())
                return unterminated("comment");
            const int step = sees("*/") ? -1 : int(m_dialect == PostgreSql && sees("/*"));
            depth += step;
            m_position += step == 0 ? 1 : 2;
        }
        return Kind::Comment;
    }

    Result<Kind> quoted(Kind kind, char quote, bool backslashEscapes)
    {
        for (++m_position; m_position < m_text.size(); ++m_position) {
            const char c = peek();
            if ((c == '\\' && backslashEscapes) || (c == quote && peek(1) == quote)) {
                ++m_position;
            } else if (c == quote) {
                ++m_position;
                return kind;
            }
        }
        return unterminated(kind == Kind::String ? "string" : "quoted name");
    }

    Result<Kind> through(std::string_view closer, Kind kind)
    {
        const size_t end = m_text.find(closer, m_position);
        if (end == npos)
            return unterminated(kind == Kind::String ? "string" : "quoted name");
        m_position = end + closer.size();
        return kind;
    }

    // Stops where the digits do: engines read `1into` and `1.e1from` as two tokens.
    Result<Kind> number()
    {
        skipWhile(isDigit);
        if (peek() == '.') {
            ++m_position;
            skipWhile(isDigit);
        }
        const size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
        if (lowerAscii(peek()) == 'e' && isDigit(peek(1 + sign))) {
            m_position += 1 + sign;
            skipWhile(isDigit);
        }
        return Kind::Number;
    }

    std::optional<Result<Kind>> postgreSqlQuoting()
    {
        const char c = lowerAscii(peek());
        if (c == 'e' && peek(1) == '\'') {
            ++m_position;
            return escapeString();
        }
        if (c == 'u' && peek(1) == '&' && (peek(2) == '\'' || peek(2) == '"')) {
            m_position += 2;
            return quoted(peek() == '"' ? Kind::QuotedName : Kind::String, peek(), false);
        }
        if (c != '$' || isDigit(peek(1)))
            return std::nullopt;
        size_t tagEnd = 1;
        while (startsWord(peek(tagEnd)) || isDigit(peek(tagEnd)))
            ++tagEnd;
        if (peek(tagEnd) != '$')
            return std::nullopt;
        const std::string_view delimiter = m_text.substr(m_position, tagEnd + 1);
        m_position += delimiter.size();
        return through(delimiter, Kind::String);
    }

    // A string on a following line continues an E'…' string, and keeps its backslash escapes.
    Result<Kind> escapeString()
    {
        for (;;) {
            RETURN_IF_FAILED(quoted(Kind::String, '\'', true));
            const size_t end = m_position;
            for (skipWhile(isSpace); sees("--"); skipWhile(isSpace))
                RETURN_IF_FAILED(lineComment());
            const std::string_view gap = m_text.substr(end, m_position - end);
            if (peek() != '\'' || gap.find_first_of("\r\n") == npos) {
                m_position = end;
                return Kind::String;
            }
        }
    }

    tl::unexpected<Error> unterminated(std::string_view what) const
    {
        return fail(Error::Code::Invalid, "The {} that starts with {} is never closed.", what,
                    utf8Prefix(m_text.substr(m_start), 20));
    }

    Dialect m_dialect;
    std::string_view m_text;
    size_t m_position = 0;
    size_t m_start = 0;
};

} // namespace

bool Token::isWord(std::string_view word) const
{
    return kind == Kind::Word && equalsIgnoringCase(text, word);
}

bool Token::isAnyWord(std::initializer_list<std::string_view> words) const
{
    return std::ranges::any_of(words, [this](std::string_view word) { return isWord(word); });
}

bool Token::isSymbol(char symbol) const
{
    return kind == Kind::Symbol && text.size() == 1 && text.front() == symbol;
}

std::string Token::name() const
{
    return kind == Kind::QuotedName || kind == Kind::String ? lowered(unquoted(text))
                                                            : lowered(text);
}

Result<std::vector<Token>> tokenize(Dialect dialect, std::string_view text)
{
    if (text.find('\0') != npos) {
        return fail(Error::Code::Refused, "The SQL holds a NUL character (U+0000), at which the "
                                          "engine would stop reading. Remove it.");
    }
    Result<std::vector<Token>> tokens = Lexer(dialect, text).run();
    if (tokens && dialect == Odbc)
        RETURN_IF_FAILED(requireOneReading(*tokens));
    return tokens;
}

std::string unquoted(std::string_view quoted)
{
    const std::string_view inside = quoted.substr(1, quoted.size() - 2);
    const char quote = quoted.front();
    return quote == '[' ? std::string(inside)
                        : replaced(inside, std::string(2, quote), std::string(1, quote));
}

std::string quotedName(std::string_view name, char quote)
{
    return quote + replaced(name, std::string(1, quote), std::string(2, quote)) + quote;
}

} // namespace countersign::sql
