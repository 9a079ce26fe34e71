#pragma once

#include "mcp/sql/statement.h"

#include <QString>

namespace countersign::ui {

[[nodiscard]] inline QString titleOf(sql::Dialect dialect)
{
    constexpr const char *titles[] = {"SQLite", "PostgreSQL", "MySQL / MariaDB", "ODBC"};
    return titles[int(dialect)];
}

} // namespace countersign::ui
