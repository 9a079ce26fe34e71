#pragma once

#include "mcp/sql/token_list.h"

#include <map>

// For queries that we put together from parts of a statement. A parameter stands in their text as a
// mark, so that parts can be repeated, moved or left out.
namespace countersign::sql {

// Tokens, by their indexes.
struct Span {
    size_t first = 0;
    size_t end = 0;

    [[nodiscard]] bool empty() const { return first >= end; }
    [[nodiscard]] bool holds(size_t index) const { return index >= first && index < end; }
};

[[nodiscard]] std::string markOf(size_t valueIndex);

// Turns the marks in `text` into the engine's placeholders.
[[nodiscard]] Admitted bindMarks(Dialect dialect, std::string_view text,
                                 const std::vector<Value> &values, Effect effect);

// As it was written.
[[nodiscard]] std::string_view writtenText(const TokenList &tokens, Span span);

// Parts of an admitted statement, with its placeholders as marks.
class Excerpts {
public:
    Excerpts(Dialect dialect, const TokenList &tokens);

    void replace(Span span, std::string text);
    [[nodiscard]] std::string operator()(Span span) const;
    // Of the parameter whose placeholder starts at this token.
    [[nodiscard]] std::optional<size_t> parameterAt(size_t index) const;

private:
    struct Replacement {
        size_t end;
        std::string text;
        std::optional<size_t> parameter;
    };

    const TokenList &m_tokens;
    std::map<size_t, Replacement> m_replacements;
};

} // namespace countersign::sql
