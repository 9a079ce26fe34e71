#include "mcp/sql/token_list.h"

#include <algorithm>

namespace countersign::sql {

Result<TokenList> TokenList::of(Dialect dialect, std::string_view text, Semicolons semicolons)
{
    Result<std::vector<Token>> tokens = tokenize(dialect, text);
    RETURN_IF_FAILED(tokens);
    std::erase_if(*tokens, [](const Token &token) { return token.kind == Token::Kind::Comment; });

    const auto isSemicolon = [](const Token &token) { return token.isSymbol(';'); };
    const auto first = std::ranges::find_if_not(*tokens, isSemicolon);
    const auto last =
        semicolons == Semicolons::EndIt
            ? std::find_if(first, tokens->end(), isSemicolon)
            : std::find_if_not(tokens->rbegin(), std::reverse_iterator(first), isSemicolon).base();
    if (first == last)
        return fail(Error::Code::Invalid, "The SQL holds no statement.");
    if (!std::all_of(last, tokens->end(), isSemicolon)) {
        return fail(Error::Code::Refused,
                    "The SQL holds more than one statement. Send one at a time; writes that belong "
                    "together go in the `statements` list of execute_write_query.");
    }

    TokenList list;
    list.m_text = {first == tokens->begin() ? text.begin() : std::prev(first)->text.end(),
                   last == tokens->end() ? text.end() : last->text.begin()};
    tokens->erase(last, tokens->end());
    tokens->erase(tokens->begin(), first);
    list.m_tokens = std::move(*tokens);
    RETURN_IF_FAILED(list.pairParentheses());
    return list;
}

const Token &TokenList::operator[](size_t index) const
{
    static constexpr Token outside;
    return index < size() ? m_tokens[index] : outside;
}

size_t TokenList::after(size_t index) const
{
    return index < size() ? m_after[index] : size();
}

Result<> TokenList::pairParentheses()
{
    std::vector<size_t> open;
    m_after.resize(size());
    for (size_t i = 0; i < size(); ++i) {
        m_after[i] = i + 1;
        if (m_tokens[i].isSymbol('(')) {
            open.push_back(i);
        } else if (m_tokens[i].isSymbol(')')) {
            if (open.empty())
                return fail(Error::Code::Invalid, "A closing parenthesis has no opening one.");
            m_after[open.back()] = i + 1;
            open.pop_back();
        }
        if (open.size() > maxParenthesisDepth) {
            return fail(Error::Code::Refused, "Parentheses are nested more than {} deep.",
                        maxParenthesisDepth);
        }
    }
    if (!open.empty())
        return fail(Error::Code::Invalid, "An opening parenthesis is never closed.");
    return {};
}

std::string_view withoutByteOrderMark(std::string_view text)
{
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

} // namespace countersign::sql
