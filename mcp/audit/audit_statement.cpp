#include "mcp/audit/audit_statement.h"

#include <fmt/format.h>
#include <sqlite3.h>

namespace countersign {
namespace {

int bindVariant(sqlite3_stmt *statement, int position, const QVariant &value)
{
    if (value.isNull())
        return sqlite3_bind_null(statement, position);
    if (value.typeId() != QMetaType::QString && value.typeId() != QMetaType::QByteArray)
        return sqlite3_bind_int64(statement, position, value.toLongLong());
    const QByteArray bytes = value.toByteArray();
    if (value.typeId() == QMetaType::QByteArray)
        return sqlite3_bind_blob64(statement, position, bytes.constData(), bytes.size(),
                                   SQLITE_TRANSIENT);
    return sqlite3_bind_text64(statement, position, bytes.constData(), bytes.size(),
                               SQLITE_TRANSIENT, SQLITE_UTF8);
}

} // namespace

AuditStatement::AuditStatement(sqlite3 *database, const std::string &sql)
    : m_statement(nullptr, &sqlite3_finalize)
{
    sqlite3_stmt *prepared = nullptr;
    note(sqlite3_prepare_v2(database, sql.c_str(), -1, &prepared, nullptr));
    m_statement.reset(prepared);
}

void AuditStatement::bind(const QVariantList &arguments)
{
    for (qsizetype i = 0; i < arguments.size(); ++i) {
        if (const int position =
                sqlite3_bind_parameter_index(m_statement.get(), fmt::format(":{}", i + 1).c_str()))
            note(bindVariant(m_statement.get(), position, arguments[i]));
    }
}

void AuditStatement::bindNext(std::string_view text)
{
    note(sqlite3_bind_text64(m_statement.get(), ++m_bound, text.data(), text.size(), SQLITE_STATIC,
                             SQLITE_UTF8));
}

void AuditStatement::bindNext(long long number)
{
    note(sqlite3_bind_int64(m_statement.get(), ++m_bound, number));
}

bool AuditStatement::step()
{
    if (m_hasFailed)
        return false;
    if (sqlite3_step(m_statement.get()) == SQLITE_ROW)
        return true;
    m_bound = 0;
    note(sqlite3_reset(m_statement.get())); // It repeats the step's failure.
    return false;
}

long long AuditStatement::integer(int column) const
{
    return sqlite3_column_int64(m_statement.get(), column);
}

std::string_view AuditStatement::bytes(int column) const
{
    const auto *data = static_cast<const char *>(sqlite3_column_blob(m_statement.get(), column));
    return {data, size_t(sqlite3_column_bytes(m_statement.get(), column))};
}

QVariant AuditStatement::value(int column) const
{
    switch (sqlite3_column_type(m_statement.get(), column)) {
    case SQLITE_NULL:
        return {};
    case SQLITE_INTEGER:
        return integer(column);
    default:
        return QString::fromUtf8(QByteArrayView(bytes(column)));
    }
}

void AuditStatement::note(int status)
{
    m_hasFailed = m_hasFailed || status != SQLITE_OK;
}

} // namespace countersign
