#pragma once

#include "mcp/base/text.h"
#include "mcp/sql/lexer.h"

namespace countersign::sql {

// The n, if the two tokens spell $n or ?n; 0 if it is no whole number.
[[nodiscard]] inline std::optional<size_t> placeholderNumber(const Token &mark, const Token &number)
{
    if ((mark.kind != Token::Kind::Placeholder && !mark.isSymbol('$'))
        || number.kind != Token::Kind::Number || !touches(mark, number))
        return std::nullopt;
    return size_t(toInteger(number.text).value_or(0));
}

} // namespace countersign::sql
