#include "mcp/database/odbc/odbc_backend.h"

namespace countersign {
namespace {

// Takes every row, and passes on those that are wanted.
class PatientSink final : public RowSink {
public:
    explicit PatientSink(RowSink &sink) : m_sink(sink) {}

    void begin(std::span<const Column> columns) override { m_sink.begin(columns); }
    bool add(std::span<const Cell> row) override
    {
        m_isWanted = m_isWanted && m_sink.add(row);
        return true;
    }

private:
    RowSink &m_sink;
    bool m_isWanted = true;
};

} // namespace

Result<> OdbcBackend::read(const sql::Admitted &statement, RowSink &sink, bool,
                           const Limits &limits)
{
    OdbcStatement query(m_connection, limits);
    query.wantAtMost(limits.rowsWanted);
    RETURN_IF_FAILED(query.execute(statement.text, statement.params));
    const auto columns = query.describe();
    RETURN_IF_FAILED(columns);
    sink.begin(*columns);
    RETURN_IF_FAILED(query.fetchInto(sink));
    return {};
}

Result<> OdbcBackend::check(const sql::Admitted &statement, bool, const Limits &limits)
{
    OdbcStatement prepared(m_connection, limits);
    RETURN_IF_FAILED(prepared.prepare(statement.text, statement.params));
    // Drivers put off preparing until they are asked something.
    RETURN_IF_FAILED(prepared.describe());
    return {};
}

Result<long long> OdbcBackend::write(const sql::Admitted &statement, RowSink &sink,
                                     const Limits &limits)
{
    OdbcStatement change(m_connection, limits);
    RETURN_IF_FAILED(change.execute(statement.text, statement.params));
    const auto columns = change.describe();
    RETURN_IF_FAILED(columns);
    return deliverWritten(change, sink, *columns);
}

Result<long long> OdbcBackend::deliverWritten(OdbcStatement &executed, RowSink &sink,
                                              std::span<const Column> columns)
{
    const long long affected = executed.affectedRows();
    PatientSink patient(sink);
    patient.begin(columns);
    const auto fetched = executed.fetchInto(patient);
    RETURN_IF_FAILED(fetched);
    RETURN_IF_FAILED(executed.finish());
    return std::max(affected, static_cast<long long>(*fetched));
}

Result<std::vector<std::string>> OdbcBackend::searchedSchemas(const Limits &)
{
    // ODBC cannot tell. Most databases use the account's name, and SQL Server "dbo".
    return std::vector<std::string>{"", m_connection.info(SQL_USER_NAME), "dbo"};
}

} // namespace countersign
