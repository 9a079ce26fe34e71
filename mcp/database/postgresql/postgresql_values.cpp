#include "mcp/database/postgresql/postgresql_values.h"

#include "mcp/base/text.h"

#include <utility>

namespace countersign {
namespace {

// Fixed in every version of the server.
enum BuiltInType : Oid {
    Inferred = 0,
    Bool = 16,
    Bytea = 17,
    Int8 = 20,
    Int2 = 21,
    Int4 = 23,
    ObjectId = 26,
    Float4 = 700,
    Float8 = 701,
    Numeric = 1700,
};

Oid typeOf(const sql::Value &value)
{
    if (const auto *integer = std::get_if<std::int64_t>(&value))
        return std::in_range<std::int32_t>(*integer) ? Int4 : Int8;
    if (std::holds_alternative<double>(value))
        return Numeric;
    return std::holds_alternative<bool>(value) ? Bool : Inferred;
}

std::string_view field(const PGresult *result, int code)
{
    const char *text = PQresultErrorField(result, code);
    return text ? text : "";
}

std::string_view adviceFor(std::string_view state)
{
    if (state == "25006")
        return " Writes go through execute_write_query, on a server and account that allow them.";
    if (state == "42P18")
        return " Give the placeholder a type, as in ?::text.";
    return "";
}

} // namespace

Result<> PostgreSqlParameters::validate(std::span<const sql::Value> values)
{
    if (values.size() > PQ_QUERY_PARAM_MAX_LIMIT)
        return fail(Error::Code::Invalid, "PostgreSQL takes at most {} parameters.",
                    PQ_QUERY_PARAM_MAX_LIMIT);
    for (const sql::Value &value : values) {
        if (const auto *text = std::get_if<std::string>(&value); text && contains(*text, '\0')) {
            return fail(Error::Code::Invalid, "A parameter holds a NUL character (U+0000), which "
                                              "PostgreSQL's text cannot hold. Remove it.");
        }
    }
    return {};
}

PostgreSqlParameters::PostgreSqlParameters(std::span<const sql::Value> values)
{
    m_literals.reserve(values.size()); // So that they stay where they are.
    for (const sql::Value &value : values) {
        m_types.push_back(typeOf(value));
        if (const auto *text = std::get_if<std::string>(&value))
            m_values.push_back(text->c_str());
        else if (std::holds_alternative<std::monostate>(value))
            m_values.push_back(nullptr);
        else
            m_values.push_back(m_literals.emplace_back(sql::displayLiteral(value)).c_str());
    }
}

std::span<const Cell> PostgreSqlRowReader::firstRowOf(const PGresult *result)
{
    m_binaries.clear();
    if (m_types.empty()) {
        for (int i = 0; i < PQnfields(result); ++i)
            m_types.push_back(PQftype(result, i));
        m_cells.resize(m_types.size());
    }
    for (int i = 0; i < int(m_cells.size()); ++i) {
        const std::string_view text(PQgetvalue(result, 0, i), PQgetlength(result, 0, i));
        if (text.empty() && PQgetisnull(result, 0, i) != 0) {
            m_cells[i] = {};
            continue;
        }
        switch (m_types[i]) {
        case Bool:
            m_cells[i] = Cell::boolean(text == "t");
            break;
        case Int2:
        case Int4:
        case Int8:
        case ObjectId:
            m_cells[i] = Cell::integer(text);
            break;
        case Float4:
        case Float8:
            m_cells[i] = Cell::floatingPoint(text);
            break;
        case Bytea: {
            size_t size = 0;
            const auto &bytes = m_binaries.emplace_back(
                PQunescapeBytea(reinterpret_cast<const unsigned char *>(text.data()), &size),
                &PQfreemem);
            m_cells[i] = {Cell::Kind::Binary, {reinterpret_cast<const char *>(bytes.get()), size}};
            break;
        }
        default:
            m_cells[i] = {Cell::Kind::Text, text};
        }
    }
    return m_cells;
}

std::string_view sqlStateOf(const PGresult *error)
{
    return field(error, PG_DIAG_SQLSTATE);
}

Error postgreSqlError(const PGresult *result, size_t prefixLength)
{
    const std::string_view state = sqlStateOf(result);
    std::string message =
        fmt::format("{} (SQLSTATE {}", field(result, PG_DIAG_MESSAGE_PRIMARY), state);
    const long long position = toInteger(field(result, PG_DIAG_STATEMENT_POSITION)).value_or(0);
    if (std::cmp_greater(position, prefixLength))
        message += fmt::format(", at character {}", position - prefixLength);
    message += ").";
    for (const auto &[label, code] :
         {std::pair("Detail", PG_DIAG_MESSAGE_DETAIL), std::pair("Hint", PG_DIAG_MESSAGE_HINT)}) {
        if (const std::string_view text = field(result, code); !text.empty())
            message += fmt::format(" {}: {}", label, text);
    }
    if (state == "55P03") // lock_not_available
        return {Error::Code::TimedOut, message};
    const bool lostRace = state == "40001" || state == "40P01";
    return {lostRace ? Error::Code::Conflict : Error::Code::Database,
            message.append(adviceFor(state))};
}

bool endsConnection(const PGresult *error)
{
    // libpq's own errors, and the start of a COPY, have no severity.
    return field(error, PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR"
           && field(error, PG_DIAG_SEVERITY) != "ERROR";
}

} // namespace countersign
