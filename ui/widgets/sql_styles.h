#pragma once

#include "mcp/sql/lexer.h"

#include <QTextCharFormat>

namespace countersign::ui {

enum class SqlStyle { Plain, Keyword, String, Number, Comment, Parameter, Marker, Heading };

[[nodiscard]] SqlStyle styleOf(const sql::Token &token);
[[nodiscard]] QTextCharFormat formatOf(SqlStyle style);

} // namespace countersign::ui
