#include "mcp/database/odbc/odbc_statement.h"

#include "mcp/base/text.h"

#include <array>
#include <charconv>
#include <condition_variable>
#include <langinfo.h>
#include <utility>

namespace countersign {
namespace {

constexpr SQLLEN longestShortText = 4000;

bool isBinary(SQLSMALLINT type)
{
    return type == SQL_BINARY || type == SQL_VARBINARY || type == SQL_LONGVARBINARY;
}

bool hasFraction(SQLSMALLINT type)
{
    return contains(std::array{SQL_NUMERIC, SQL_DECIMAL, SQL_REAL, SQL_FLOAT, SQL_DOUBLE}, type);
}

// Oracle calls its 38-digit numbers floats, and SQLite keeps any value in any column.
bool isHeldByDouble(std::string_view text)
{
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
    const std::string_view digits =
        mantissa.substr(std::min(mantissa.find_first_not_of("-0."), mantissa.size()));
    return error == std::errc() && end == text.end()
           && std::ranges::count_if(digits, isDigit) <= std::numeric_limits<double>::max_digits10;
}

Cell toCell(SQLSMALLINT type, std::string &text)
{
    // Drivers use the decimal point of the user's language.
    if (const char point = *nl_langinfo(RADIXCHAR); point != '.' && hasFraction(type))
        std::ranges::replace(text, point, '.');
    switch (type) {
    case SQL_BIT:
        return Cell::boolean(text != "0");
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
        return toInteger(text) ? Cell::integer(text) : Cell{Cell::Kind::Text, text};
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE:
        return isHeldByDouble(text) ? Cell::floatingPoint(text) : Cell{Cell::Kind::Text, text};
    default:
        return {isBinary(type) ? Cell::Kind::Binary : Cell::Kind::Text, text};
    }
}

} // namespace

OdbcStatement::OdbcStatement(const OdbcConnection &connection, const Limits &limits)
    : m_connection(connection),
      m_limits(limits),
      m_handle(SQL_HANDLE_STMT, connection.handle()),
      m_watchdog([this](const std::stop_token &isOver) { cancelWhenDue(isOver); })
{
}

void OdbcStatement::cancelWhenDue(const std::stop_token &isOver) const
{
    std::stop_source wakeUp;
    const auto wake = [&wakeUp] { wakeUp.request_stop(); };
    const std::stop_callback whenOver(isOver, wake);
    const std::stop_callback whenCancelled(m_limits.cancellation, wake);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    const auto never = [] { return false; };

    timer.wait_until(lock, wakeUp.get_token(), m_limits.deadline(), never);
    // Again and again, since a cancel between two calls does nothing.
    while (!isOver.stop_requested()) {
        SQLCancel(m_handle.get());
        timer.wait_for(lock, isOver, std::chrono::milliseconds(100), never);
    }
}

Result<> OdbcStatement::check(SQLRETURN status) const
{
    if (m_limits.mustStop())
        return m_limits.stopReason();
    Result<> outcome = m_handle.check(status);
    if (!outcome && !m_connection.isAlive())
        outcome.error().code = Error::Code::Disconnected;
    return outcome;
}

Result<> OdbcStatement::call(const std::function<SQLRETURN(SQLHSTMT)> &function)
{
    RETURN_IF_FAILED(check(SQLFreeStmt(m_handle.get(), SQL_CLOSE)));
    return check(function(m_handle.get()));
}

Result<> OdbcStatement::execute(std::string_view text, std::span<const sql::Value> params)
{
    RETURN_IF_FAILED(bind(params));
    OdbcText wide(text);
    return call([&](SQLHSTMT handle) { return SQLExecDirectW(handle, wide.data(), wide.size()); });
}

Result<> OdbcStatement::prepare(std::string_view text, std::span<const sql::Value> params)
{
    RETURN_IF_FAILED(bind(params));
    OdbcText wide(text);
    return call([&](SQLHSTMT handle) { return SQLPrepareW(handle, wide.data(), wide.size()); });
}

Result<> OdbcStatement::bind(std::span<const sql::Value> params)
{
    SQLFreeStmt(m_handle.get(), SQL_CLOSE);
    SQLFreeStmt(m_handle.get(), SQL_RESET_PARAMS);
    m_parameters.clear();
    m_parameters.reserve(params.size()); // The driver keeps pointers into them.
    for (const sql::Value &value : params) {
        Parameter &parameter = m_parameters.emplace_back(Parameter{value});
        const auto bindAs = [&](SQLSMALLINT cType, SQLSMALLINT sqlType, SQLULEN size, void *data) {
            return check(SQLBindParameter(
                m_handle.get(), m_parameters.size(), SQL_PARAM_INPUT, cType, sqlType, size, 0, data,
                std::max<SQLLEN>(parameter.length, 0), &parameter.length));
        };
        if (auto *flag = std::get_if<bool>(&parameter.value)) {
            RETURN_IF_FAILED(bindAs(SQL_C_BIT, SQL_BIT, 1, flag));
        } else if (auto *integer = std::get_if<std::int64_t>(&parameter.value)) {
            const SQLSMALLINT type =
                std::in_range<std::int32_t>(*integer) ? SQL_INTEGER : SQL_BIGINT;
            RETURN_IF_FAILED(bindAs(SQL_C_SBIGINT, type, 0, integer));
        } else if (std::holds_alternative<double>(value)) {
            // A driver that prints it could send 0.10000000000000001 for 0.1.
            std::string &digits = parameter.value.emplace<std::string>(sql::displayLiteral(value));
            parameter.length = std::ssize(digits);
            RETURN_IF_FAILED(bindAs(SQL_C_CHAR, SQL_DOUBLE, 0, digits.data()));
        } else {
            const auto *utf8 = std::get_if<std::string>(&value);
            if (utf8 && contains(*utf8, '\0'))
                return fail(Error::Code::Invalid, "A parameter holds a NUL character (U+0000), at "
                                                  "which drivers stop reading. Remove it.");
            OdbcText &text = parameter.text.emplace(utf8 ? *utf8 : "");
            parameter.length = utf8 ? text.size() * SQLLEN(sizeof(SQLWCHAR)) : SQL_NULL_DATA;
            RETURN_IF_FAILED(bindAs(
                SQL_C_WCHAR, text.size() > longestShortText ? SQL_WLONGVARCHAR : SQL_WVARCHAR,
                std::max(text.size(), 1), text.data()));
        }
    }
    return {};
}

void OdbcStatement::wantAtMost(size_t rows)
{
    if (std::in_range<int>(rows))
        SQLSetStmtAttrW(m_handle.get(), SQL_ATTR_MAX_ROWS, odbcNumber(rows), 0);
}

Result<std::vector<Column>> OdbcStatement::describe()
{
    SQLSMALLINT count = 0;
    RETURN_IF_FAILED(check(SQLNumResultCols(m_handle.get(), &count)));
    std::vector<Column> columns(count);
    m_types.assign(count, SQL_UNKNOWN_TYPE);
    m_texts.resize(count);
    for (int i = 0; i < count; ++i) {
        std::array<SQLWCHAR, 512> name{};
        std::array<SQLWCHAR, 128> type{};
        SQLSMALLINT length = 0;
        RETURN_IF_FAILED(check(SQLDescribeColW(m_handle.get(), i + 1, name.data(), name.size() - 1,
                                               &length, &m_types[i], nullptr, nullptr, nullptr)));
        RETURN_IF_FAILED(
            check(SQLColAttributeW(m_handle.get(), i + 1, SQL_DESC_TYPE_NAME, type.data(),
                                   sizeof type - sizeof(SQLWCHAR), &length, nullptr)));
        columns[i] = {fromOdbcText(name.data()), fromOdbcText(type.data())};
    }
    return columns;
}

Result<size_t> OdbcStatement::fetchInto(RowSink &sink)
{
    size_t taken = 0;
    std::vector<Cell> row(m_types.size());
    while (!row.empty()) {
        const SQLRETURN status = SQLFetch(m_handle.get());
        RETURN_IF_FAILED(check(status));
        if (status == SQL_NO_DATA)
            break;
        for (size_t i = 0; i < row.size(); ++i) {
            const Result<Cell> cell = readCell(i);
            RETURN_IF_FAILED(cell);
            row[i] = *cell;
        }
        if (!sink.add(row))
            break;
        ++taken;
    }
    return taken;
}

// As text, since ODBC's number and time structures round.
Result<Cell> OdbcStatement::readCell(SQLUSMALLINT column)
{
    const bool wantsBytes = isBinary(m_types[column]);
    std::string &bytes = m_texts[column];
    bytes.clear();
    std::array<SQLWCHAR, 8192> part;
    const SQLLEN room = sizeof part - (wantsBytes ? 0 : sizeof(SQLWCHAR));
    for (SQLLEN left = SQL_NO_TOTAL; left == SQL_NO_TOTAL || left > room;) {
        const SQLRETURN status =
            SQLGetData(m_handle.get(), column + 1, wantsBytes ? SQL_C_BINARY : SQL_C_WCHAR,
                       part.data(), sizeof part, &left);
        RETURN_IF_FAILED(check(status));
        if (status == SQL_NO_DATA)
            break;
        if (left == SQL_NULL_DATA)
            return Cell();
        bytes.append(reinterpret_cast<const char *>(part.data()),
                     left == SQL_NO_TOTAL ? room : std::min(left, room));
    }
    if (!wantsBytes)
        bytes = fromOdbcText(reinterpret_cast<const SQLWCHAR *>(bytes.data()),
                             bytes.size() / sizeof(SQLWCHAR));
    return toCell(m_types[column], bytes);
}

long long OdbcStatement::affectedRows() const
{
    SQLLEN rows = 0;
    SQLRowCount(m_handle.get(), &rows);
    return std::max<SQLLEN>(rows, 0);
}

Result<> OdbcStatement::finish()
{
    for (SQLRETURN status = SQL_SUCCESS; status != SQL_NO_DATA;) {
        status = SQLMoreResults(m_handle.get());
        RETURN_IF_FAILED(check(status));
    }
    return {};
}

} // namespace countersign
