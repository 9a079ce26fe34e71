#include "mcp/database/sqlite/sqlite_values.h"

#include <sqlite3.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace countersign {
namespace {

std::string_view shortestText(double value, std::span<char> buffer)
{
    if (std::isinf(value))
        return value > 0 ? "Inf" : "-Inf";
    char *end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr;
    // As SQLite prints it, so that a REAL does not pass for an INTEGER.
    if (std::string_view(buffer.data(), end).find_first_of(".e") == std::string_view::npos)
        end = std::copy_n(".0", 2, end);
    return {buffer.data(), end};
}

} // namespace

int bindSqliteValue(sqlite3_stmt *statement, int position, const sql::Value &value)
{
    if (const auto *text = std::get_if<std::string>(&value))
        return sqlite3_bind_text64(statement, position, text->data(), text->size(), SQLITE_STATIC,
                                   SQLITE_UTF8);
    if (const auto *integer = std::get_if<std::int64_t>(&value))
        return sqlite3_bind_int64(statement, position, *integer);
    if (const auto *real = std::get_if<double>(&value))
        return sqlite3_bind_double(statement, position, *real);
    if (const auto *flag = std::get_if<bool>(&value))
        return sqlite3_bind_int(statement, position, *flag ? 1 : 0);
    return sqlite3_bind_null(statement, position);
}

SqliteRowReader::SqliteRowReader(sqlite3_stmt *statement)
    : m_statement(statement), m_cells(sqlite3_column_count(statement)), m_digits(m_cells.size())
{
}

std::vector<Column> SqliteRowReader::columns(bool hasRow) const
{
    constexpr const char *storageClasses[] = {"", "INTEGER", "REAL", "TEXT", "BLOB", ""};
    std::vector<Column> columns;
    columns.reserve(m_cells.size());
    for (int i = 0; i < int(m_cells.size()); ++i) {
        const char *declared = sqlite3_column_decltype(m_statement, i);
        const int stored = hasRow ? sqlite3_column_type(m_statement, i) : SQLITE_NULL;
        columns.push_back(
            {sqlite3_column_name(m_statement, i), declared ? declared : storageClasses[stored]});
    }
    return columns;
}

std::span<const Cell> SqliteRowReader::currentRow()
{
    for (int i = 0; i < int(m_cells.size()); ++i)
        m_cells[i] = cell(i);
    return m_cells;
}

Cell SqliteRowReader::cell(int column)
{
    sqlite3_value *value = sqlite3_column_value(m_statement, column);
    const auto bytes = [this, value](const void *data) {
        const int size = sqlite3_value_bytes(value);
        m_ranOutOfMemory |= !data && size > 0;
        return data ? std::string_view(static_cast<const char *>(data), size) : std::string_view();
    };
    auto &digits = m_digits[column];
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        return Cell::integer(
            {digits.data(),
             std::to_chars(digits.begin(), digits.end(), sqlite3_value_int64(value)).ptr});
    case SQLITE_FLOAT:
        return Cell::floatingPoint(shortestText(sqlite3_value_double(value), digits));
    case SQLITE_TEXT:
        return {Cell::Kind::Text, bytes(sqlite3_value_text(value))};
    case SQLITE_BLOB:
        return {Cell::Kind::Binary, bytes(sqlite3_value_blob(value))};
    default:
        return {};
    }
}

} // namespace countersign
