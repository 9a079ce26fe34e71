#pragma once

#include "mcp/sql/lexer.h"

namespace countersign::sql {

inline constexpr size_t maxParenthesisDepth = 200;

// The tokens of exactly one statement, without comments and semicolons.
class TokenList {
public:
    // What those inside the text mean. They are kept for the body of a routine or a trigger.
    enum class Semicolons { EndIt, Kept };

    // Fails on no statement, several, and parentheses that are unbalanced or too deep.
    [[nodiscard]] static Result<TokenList> of(Dialect dialect, std::string_view text,
                                              Semicolons semicolons = Semicolons::EndIt);

    // An End token for any index outside the list, so that rules can look around freely.
    [[nodiscard]] const Token &operator[](size_t index) const;
    [[nodiscard]] size_t size() const { return m_tokens.size(); }
    [[nodiscard]] auto begin() const { return m_tokens.begin(); }
    [[nodiscard]] auto end() const { return m_tokens.end(); }

    // The index after the token at `index` or, if that opens a parenthesis, after its partner.
    [[nodiscard]] size_t after(size_t index) const;

    // The statement's text, with its comments, up to its semicolon.
    [[nodiscard]] std::string_view text() const { return m_text; }

private:
    Result<> pairParentheses();

    std::vector<Token> m_tokens;
    std::vector<size_t> m_after;
    std::string_view m_text;
};

[[nodiscard]] std::string_view withoutByteOrderMark(std::string_view text);

} // namespace countersign::sql
