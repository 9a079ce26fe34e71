#pragma once

#include "mcp/base/result.h"
#include "mcp/sql/statement.h"

#include <initializer_list>
#include <string_view>

namespace countersign::sql {

struct Token {
    enum class Kind {
        Word,       // A keyword or a bare name.
        QuotedName, // With its quotes, and PostgreSQL's U& prefix.
        String,     // With its quotes, and PostgreSQL's E or U& prefix.
        Number,
        Placeholder, // `?`
        Comment,
        Symbol, // One character, or `??`.
        End,
    };

    Kind kind = Kind::End;
    std::string_view text; // Points into the text that was lexed.

    [[nodiscard]] bool isWord(std::string_view word) const;
    [[nodiscard]] bool isAnyWord(std::initializer_list<std::string_view> words) const;
    [[nodiscard]] bool isSymbol(char symbol) const;
    [[nodiscard]] bool isName() const { return kind == Kind::Word || kind == Kind::QuotedName; }
    // In lower case and without quotes, for comparing with names that we know.
    [[nodiscard]] std::string name() const;
};

// Whether nothing, not even a space, stands between them.
[[nodiscard]] inline bool touches(const Token &left, const Token &right)
{
    return left.text.end() == right.text.begin();
}

// Splits `text` as the engine will. Sessions pin the settings that would move the end of a string.
// Fails on text that is unterminated, or that engines of the dialect could read in two ways.
[[nodiscard]] Result<std::vector<Token>> tokenize(Dialect dialect, std::string_view text);

// The text between a token's quotes, with doubled quotes made single.
[[nodiscard]] std::string unquoted(std::string_view quoted);

[[nodiscard]] std::string quotedName(std::string_view name, char quote = '"');

} // namespace countersign::sql
