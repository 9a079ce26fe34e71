#pragma once

#include "mcp/base/result.h"

#include <QString>
#include <sql.h>
#include <sqlext.h>

namespace countersign {

class OdbcHandle {
public:
    OdbcHandle(SQLSMALLINT type, SQLHANDLE parent);
    OdbcHandle(const OdbcHandle &) = delete;
    ~OdbcHandle();

    [[nodiscard]] SQLHANDLE get() const { return m_handle; }
    // Turns the status of the last call on this handle into the driver's messages.
    [[nodiscard]] Result<> check(SQLRETURN status) const;

private:
    SQLSMALLINT m_type;
    SQLHANDLE m_handle = SQL_NULL_HANDLE;
};

// Text as ODBC's wide functions take it, which does not depend on the locale.
class OdbcText {
public:
    explicit OdbcText(std::string_view utf8);

    // Ends with a NUL.
    [[nodiscard]] SQLWCHAR *data() { return reinterpret_cast<SQLWCHAR *>(m_text.data()); }
    [[nodiscard]] SQLINTEGER size() const { return SQLINTEGER(m_text.size()); }

private:
    QString m_text;
};

[[nodiscard]] std::string fromOdbcText(const SQLWCHAR *text, qsizetype size = -1);

// ODBC passes numbers in its pointer arguments.
[[nodiscard]] SQLPOINTER odbcNumber(SQLULEN number);

} // namespace countersign
