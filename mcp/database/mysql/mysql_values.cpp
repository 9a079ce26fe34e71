#include "mcp/database/mysql/mysql_values.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace countersign {
namespace {

constexpr unsigned binaryCharset = 63;
constexpr unsigned decimalsNotFixed = 31;
// Holds any number or time, which the library cannot hand over in parts.
constexpr size_t firstBufferBytes = 512;

std::string stringTypeName(const MYSQL_FIELD &field)
{
    const bool isBinary = field.charsetnr == binaryCharset;
    if ((field.flags & (ENUM_FLAG | SET_FLAG)) != 0)
        return (field.flags & ENUM_FLAG) != 0 ? "enum" : "set";
    if (field.type == MYSQL_TYPE_STRING)
        return isBinary ? "binary" : "char";
    if (field.type == MYSQL_TYPE_VAR_STRING || field.type == MYSQL_TYPE_VARCHAR)
        return isBinary ? "varbinary" : "varchar";
    return isBinary ? "blob" : "text";
}

// Empty for the string types.
std::string_view plainTypeName(enum_field_types type)
{
    // clang-format off
    constexpr std::pair<enum_field_types, std::string_view> names[] = {
        {MYSQL_TYPE_LONG, "int"}, {MYSQL_TYPE_LONGLONG, "bigint"}, {MYSQL_TYPE_TINY, "tinyint"},
        {MYSQL_TYPE_SHORT, "smallint"}, {MYSQL_TYPE_INT24, "mediumint"},
        {MYSQL_TYPE_NEWDECIMAL, "decimal"}, {MYSQL_TYPE_DECIMAL, "decimal"},
        {MYSQL_TYPE_FLOAT, "float"}, {MYSQL_TYPE_DOUBLE, "double"}, {MYSQL_TYPE_BIT, "bit"},
        {MYSQL_TYPE_DATE, "date"}, {MYSQL_TYPE_TIME, "time"}, {MYSQL_TYPE_DATETIME, "datetime"},
        {MYSQL_TYPE_TIMESTAMP, "timestamp"}, {MYSQL_TYPE_YEAR, "year"}, {MYSQL_TYPE_JSON, "json"},
        {MYSQL_TYPE_GEOMETRY, "geometry"}, {MYSQL_TYPE_NULL, "null"}};
    // clang-format on
    const auto *found =
        std::ranges::find_if(names, [type](auto name) { return name.first == type; });
    return found == std::end(names) ? "" : found->second;
}

std::string typeName(const MYSQL_FIELD &field)
{
    // MariaDB names json, uuid, inet6 and the like on top of a string type.
    for (const auto kind : {MARIADB_FIELD_ATTR_FORMAT_NAME, MARIADB_FIELD_ATTR_DATA_TYPE_NAME}) {
        MARIADB_CONST_STRING name{};
        if (mariadb_field_attr(&name, &field, kind) == 0 && name.length > 0)
            return {name.str, name.length};
    }
    std::string name(plainTypeName(field.type));
    if (name.empty())
        return stringTypeName(field);
    return name.ends_with("int") && (field.flags & UNSIGNED_FLAG) != 0 ? name + " unsigned" : name;
}

} // namespace

std::vector<MYSQL_BIND> mySqlParameters(std::span<const sql::Value> values,
                                        std::vector<std::string> &decimals)
{
    struct Binder {
        std::string &decimal;

        // The library only reads what a parameter points to.
        static MYSQL_BIND to(enum_field_types type, const void *value, size_t length = 0)
        {
            return {
                .buffer = const_cast<void *>(value), .buffer_length = length, .buffer_type = type};
        }
        MYSQL_BIND operator()(std::monostate) const { return to(MYSQL_TYPE_NULL, nullptr); }
        MYSQL_BIND operator()(const bool &flag) const { return to(MYSQL_TYPE_TINY, &flag); }
        MYSQL_BIND operator()(const std::int64_t &number) const
        {
            return to(MYSQL_TYPE_LONGLONG, &number);
        }
        // As a DOUBLE, it would make the server round every DECIMAL that it meets.
        MYSQL_BIND operator()(const double &number) const
        {
            constexpr size_t maxExactDigits = 30;
            decimal.resize(maxExactDigits);
            const auto [end, error] = std::to_chars(decimal.data(), decimal.data() + decimal.size(),
                                                    number, std::chars_format::fixed);
            return error == std::errc()
                       ? to(MYSQL_TYPE_NEWDECIMAL, decimal.data(), end - decimal.data())
                       : to(MYSQL_TYPE_DOUBLE, &number);
        }
        MYSQL_BIND operator()(const std::string &text) const
        {
            return to(MYSQL_TYPE_STRING, text.data(), text.size());
        }
    };
    std::vector<MYSQL_BIND> binds;
    binds.reserve(values.size());
    decimals.resize(values.size());
    for (size_t i = 0; i < values.size(); ++i)
        binds.push_back(std::visit(Binder{decimals[i]}, values[i]));
    return binds;
}

MySqlRows::MySqlRows(MYSQL_STMT *statement) : m_statement(statement)
{
    const std::span fields(mariadb_stmt_fetch_fields(statement), mysql_stmt_field_count(statement));
    m_columns.reserve(fields.size());
    m_slots.reserve(fields.size());
    for (const MYSQL_FIELD &field : fields) {
        m_columns.push_back({field.name, typeName(field)});
        m_slots.push_back({formOf(field), std::vector<char>(firstBufferBytes)});
    }
    m_cells.resize(fields.size());
    bind();
}

MySqlRows::Step MySqlRows::next()
{
    const int status = mysql_stmt_fetch(m_statement);
    if (status != 0 && status != MYSQL_DATA_TRUNCATED)
        return status == MYSQL_NO_DATA ? Step::End : Step::Failed;
    bool hasGrown = false;
    for (size_t i = 0; i < m_slots.size(); ++i) {
        Slot &slot = m_slots[i];
        if (!slot.isNull && slot.length > slot.buffer.size()) {
            slot.buffer.resize(std::max<size_t>(slot.length, slot.buffer.size() * 2));
            hasGrown = true;
            MYSQL_BIND whole = bindingOf(slot);
            if (mysql_stmt_fetch_column(m_statement, &whole, i, 0) != 0)
                return Step::Failed;
        }
        m_cells[i] = cellOf(slot);
    }
    // Not sooner: binding makes the library forget the row.
    if (hasGrown)
        bind();
    return Step::Row;
}

// The library reads the packet that ends the rows, but not the count of warnings in it.
bool MySqlRows::hasWarnings() const
{
    const unsigned char *packet = m_statement->mysql->net.read_pos;
    return packet[1] != 0 || packet[2] != 0;
}

MySqlRows::Form MySqlRows::formOf(const MYSQL_FIELD &field)
{
    if (field.type == MYSQL_TYPE_FLOAT && field.decimals >= decimalsNotFixed)
        return Form::Float;
    if (field.type == MYSQL_TYPE_FLOAT || field.type == MYSQL_TYPE_DOUBLE)
        return Form::Double;
    const std::string_view name = plainTypeName(field.type);
    // MariaDB sends a computed BIT, such as MAX(flags), as digits.
    const bool isComputedBit = name == "bit" && (field.flags & BINARY_FLAG) != 0;
    if (name.ends_with("int") || name == "year" || isComputedBit)
        return Form::Integer;
    const bool mayBeBinary = name.empty() || name == "bit" || name == "geometry";
    return mayBeBinary && field.charsetnr == binaryCharset ? Form::Binary : Form::Text;
}

Cell MySqlRows::cellOf(Slot &slot)
{
    if (slot.isNull)
        return {};
    char *start = slot.buffer.data();
    const std::string_view text(start, slot.length);
    switch (slot.form) {
    case Form::Integer:
        if (text.find_first_not_of("-0123456789") == std::string_view::npos)
            return Cell::integer(text);
        break;
    case Form::Float: {
        float number = 0;
        std::memcpy(&number, start, sizeof number);
        return Cell::floatingPoint(
            {start, std::to_chars(start, start + slot.buffer.size(), number).ptr});
    }
    case Form::Double:
        return Cell::floatingPoint(text);
    case Form::Text:
        return {Cell::Kind::Text, text};
    case Form::Binary:
        break;
    }
    return {Cell::Kind::Binary, text};
}

MYSQL_BIND MySqlRows::bindingOf(Slot &slot)
{
    return {.length = &slot.length,
            .is_null = &slot.isNull,
            .buffer = slot.buffer.data(),
            .error = &slot.isCut,
            .buffer_length = slot.buffer.size(),
            .buffer_type = slot.form == Form::Float ? MYSQL_TYPE_FLOAT : MYSQL_TYPE_STRING};
}

void MySqlRows::bind()
{
    std::vector<MYSQL_BIND> binds(m_slots.size());
    std::ranges::transform(m_slots, binds.begin(), bindingOf);
    mysql_stmt_bind_result(m_statement, binds.data());
}

} // namespace countersign
