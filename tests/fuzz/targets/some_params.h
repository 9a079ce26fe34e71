#pragma once

#include "mcp/sql/lexer.h"

namespace countersign::testing {

// With a value for each placeholder.
[[nodiscard]] inline sql::Statement withSomeParams(sql::Dialect dialect, std::string_view text)
{
    const sql::Value values[] = {std::int64_t(2), "it's", 1.5, std::monostate(), true};
    sql::Statement statement{std::string(text)};
    for (const sql::Token &token :
         sql::tokenize(dialect, text).value_or(std::vector<sql::Token>())) {
        if (token.kind == sql::Token::Kind::Placeholder)
            statement.params.push_back(values[statement.params.size() % std::size(values)]);
    }
    return statement;
}

} // namespace countersign::testing
