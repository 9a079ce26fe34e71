#include "mcp/base/text.h"
#include "mcp/database/odbc/odbc_backend.h"
#include "mcp/database/postgresql/postgresql_statements.h"

// psqlODBC holds a whole result in memory, and rewrites some values. This gets round both, and adds
// the guards of the native engine.
namespace countersign {
namespace {

using namespace postgresql;

// The driver drops offsets and eras, turns infinity into the year 9999, and capitalises.
bool isRewritten(const Column &column)
{
    return column.type.starts_with("date") || column.type.starts_with("time")
           || column.type == "money" || column.type == "uuid";
}

// The server's own text for those values reaches us only as the type text.
std::string withExactValues(const std::string &statement, std::span<const Column> columns)
{
    if (std::ranges::none_of(columns, isRewritten))
        return statement;
    std::vector<std::string> names;
    std::vector<std::string> values;
    for (const Column &column : columns) {
        names.push_back(fmt::format("c{}", names.size()));
        values.push_back(names.back() + (isRewritten(column) ? "::pg_catalog.text" : ""));
    }
    return fmt::format("WITH countersign({}) AS ({}\n) SELECT {} FROM countersign", joined(names),
                       statement, joined(values));
}

class PostgreSqlBackend final : public OdbcBackend {
public:
    using OdbcBackend::OdbcBackend;

    Result<> read(const sql::Admitted &statement, RowSink &sink, bool isInWrite,
                  const Limits &limits) override
    {
        return readOnly(isInWrite, limits, [&](OdbcStatement &query) -> Result<> {
            RETURN_IF_FAILED(screen(query, statement));
            const auto columns = describe(query, statement);
            RETURN_IF_FAILED(columns);
            RETURN_IF_FAILED(query.execute(std::string(declareCursor)
                                               + withExactValues(statement.text, *columns),
                                           statement.params));
            sink.begin(*columns);
            return fetch(query, statement, sink, limits.rowsWanted);
        });
    }

    Result<> check(const sql::Admitted &statement, bool isInWrite, const Limits &limits) override
    {
        return readOnly(isInWrite, limits, [&](OdbcStatement &query) -> Result<> {
            RETURN_IF_FAILED(screen(query, statement));
            RETURN_IF_FAILED(describe(query, statement));
            return {};
        });
    }

    Result<> begin(const Limits &limits) override
    {
        return OdbcStatement(connection(), limits)
            .execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    }

    Result<long long> write(const sql::Admitted &statement, RowSink &sink,
                            const Limits &limits) override
    {
        OdbcStatement change(connection(), limits);
        RETURN_IF_FAILED(pin(change, "", limits));
        RETURN_IF_FAILED(screen(change, statement));
        const auto columns = describe(change, statement);
        RETURN_IF_FAILED(columns);
        RETURN_IF_FAILED(
            change.execute(withExactValues(statement.text, *columns), statement.params));
        RETURN_IF_FAILED(change.describe());
        return deliverWritten(change, sink, *columns);
    }

    Result<std::vector<std::string>> searchedSchemas(const Limits &limits) override
    {
        OdbcStatement query(connection(), limits);
        RowCollector found;
        RETURN_IF_FAILED(run(query, "SELECT pg_catalog.current_schema()", found));
        return std::vector{found.rows.at(0).text(0)};
    }

private:
    static Result<size_t> run(OdbcStatement &query, std::string_view text, RowSink &sink)
    {
        RETURN_IF_FAILED(query.execute(text));
        RETURN_IF_FAILED(query.describe());
        return query.fetchInto(sink);
    }

    static Result<> screen(OdbcStatement &query, const sql::Admitted &statement)
    {
        const auto tokens = sql::TokenList::of(sql::Dialect::PostgreSql, statement.text);
        RETURN_IF_FAILED(tokens);
        return refuseExposedCredentials(
            *tokens, [&query](const sql::Admitted &probe, RowSink &sink) {
                return run(query, probe.text, sink).map([](const auto &) {});
            });
    }

    static Result<std::vector<Column>> describe(OdbcStatement &query,
                                                const sql::Admitted &statement)
    {
        RETURN_IF_FAILED(query.prepare(statement.text, statement.params));
        return query.describe();
    }

    static Result<> fetch(OdbcStatement &query, const sql::Admitted &statement, RowSink &sink,
                          size_t rowsWanted)
    {
        for (size_t batch = firstBatchRows; rowsWanted > 0;
             batch = std::min(batch * 4, largestBatch)) {
            const size_t asked = std::min(batch, rowsWanted);
            const auto fetched = run(query, fetchFromCursor(asked, statement.text), sink);
            RETURN_IF_FAILED(fetched);
            rowsWanted = *fetched < asked ? 0 : rowsWanted - asked;
        }
        return {};
    }

    Result<> pin(OdbcStatement &query, std::string_view before, const Limits &limits)
    {
        if (!m_accountTimeout) {
            RowCollector setting;
            RETURN_IF_FAILED(run(query, accountTimeoutQuery, setting));
            m_accountTimeout = setting.rows.empty() ? 0 : setting.rows[0].integer(0).value_or(0);
        }
        RETURN_IF_FAILED(
            query.execute(fmt::format("{}{}", before, pinSettings(limits, *m_accountTimeout))));
        return query.finish();
    }

    Result<> readOnly(bool isInWrite, const Limits &limits,
                      const std::function<Result<>(OdbcStatement &)> &work)
    {
        Result<> outcome = [&]() -> Result<> {
            OdbcStatement query(connection(), limits);
            RETURN_IF_FAILED(pin(query, fmt::format("{};{};", enterRead[0], enterRead[1]), limits));
            return work(query);
        }();
        std::string cleanUp = fmt::format("{};{}", leaveRead[0], leaveRead[1]);
        if (!isInWrite)
            cleanUp += fmt::format(";{};{}", releaseLocks, releaseStatements);
        const Result<> left =
            OdbcStatement(connection(), {.timeout = std::chrono::seconds(5)}).execute(cleanUp);
        return outcome ? left : outcome;
    }

    static constexpr size_t largestBatch = 1000;
    std::optional<long long> m_accountTimeout;
};

} // namespace

std::unique_ptr<OdbcBackend> makePostgreSqlBackend(OdbcConnection &connection)
{
    return std::make_unique<PostgreSqlBackend>(connection);
}

} // namespace countersign
