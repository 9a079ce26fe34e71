#include "mcp/database/odbc/odbc_handle.h"

#include "mcp/base/text.h"

#include <QStringDecoder>

#include <array>
#include <bit>

namespace countersign {

static_assert(sizeof(SQLWCHAR) == sizeof(char16_t));

OdbcHandle::OdbcHandle(SQLSMALLINT type, SQLHANDLE parent) : m_type(type)
{
    // A failure shows at the first use.
    SQLAllocHandle(type, parent, &m_handle);
}

OdbcHandle::~OdbcHandle()
{
    SQLFreeHandle(m_type, m_handle);
}

Result<> OdbcHandle::check(SQLRETURN status) const
{
    if (SQL_SUCCEEDED(status) || status == SQL_NO_DATA)
        return {};
    constexpr SQLSMALLINT mostRecords = 4;
    Error::Code code = Error::Code::Database;
    std::vector<std::string> messages;
    for (SQLSMALLINT record = 1; record <= mostRecords; ++record) {
        std::array<SQLWCHAR, SQL_SQLSTATE_SIZE + 1> stateText{};
        std::array<SQLWCHAR, 2048> text{};
        SQLINTEGER number = 0;
        SQLSMALLINT length = 0;
        if (!SQL_SUCCEEDED(SQLGetDiagRecW(m_type, m_handle, record, stateText.data(), &number,
                                          text.data(), text.size() - 1, &length)))
            break;
        const std::string state = fromOdbcText(stateText.data());
        // The class of connection errors, and PostgreSQL's codes for a shutdown.
        if (state.starts_with("08") || state.starts_with("57P"))
            code = Error::Code::Disconnected;
        // psqlODBC adds this to errors that it meets while describing a statement.
        const std::string message = replaced(fromOdbcText(text.data()),
                                             ";\nNo query has been executed with that handle", "");
        messages.push_back(
            fmt::format("{} (SQLSTATE {}, error {}).", trimmed(message), state, number));
        if (state == "07006")
            messages.emplace_back("If the driver is an ANSI one, use its Unicode version.");
    }
    if (messages.empty())
        return fail(code, "The ODBC driver failed, and gave no reason.");
    return fail({code, joined(messages, " ")});
}

OdbcText::OdbcText(std::string_view utf8)
    : m_text(QStringDecoder(QStringDecoder::Utf8,
                            QStringDecoder::Flag::ConvertInitialBom)(QByteArrayView(utf8)))
{
}

std::string fromOdbcText(const SQLWCHAR *text, qsizetype size)
{
    // Not fromUtf16(), which would drop a leading U+FEFF.
    return QString(reinterpret_cast<const QChar *>(text), size).toStdString();
}

SQLPOINTER odbcNumber(SQLULEN number)
{
    return std::bit_cast<SQLPOINTER>(number);
}

} // namespace countersign
