#include "mcp/database/mysql/mysql_session.h"

#include "mcp/base/text.h"
#include "mcp/database/mysql/mysql_catalog.h"
#include "mcp/database/mysql/mysql_connection.h"
#include "mcp/database/mysql/mysql_reach.h"
#include "mcp/database/mysql/mysql_role.h"
#include "mcp/sql/admin_statement.h"
#include "mcp/sql/mysql_rules.h"

#include <QRegularExpression>
#include <QScopeGuard>

namespace countersign {
namespace {

using Surplus = MySqlConnection::Surplus;

// A FEDERATED table's definition holds the address of its server.
std::string withoutRemotePassword(std::string_view definition)
{
    static const QRegularExpression password(R"((CONNECTION='\w+://[^:@']*:)(?:[^']|'')*@)");
    return QString::fromUtf8(definition).replace(password, "\\1<hidden>@").toStdString();
}

class CredentialHider final : public RowSink {
public:
    explicit CredentialHider(RowSink &sink) : m_sink(sink) {}

    void begin(std::span<const Column> columns) override { m_sink.begin(columns); }

    // Grants come in the first column, and a table's definition in the second.
    bool add(std::span<const Cell> row) override
    {
        std::vector<Cell> cells(row.begin(), row.end());
        Cell &cell = cells[row.size() > 1 ? 1 : 0];
        const std::string text =
            row.size() > 1 ? withoutRemotePassword(cell.text) : sql::withoutMySqlHashes(cell.text);
        cell.text = text;
        return m_sink.add(cells);
    }

private:
    RowSink &m_sink;
};

// ANALYZE and OPTIMIZE succeed, and tell of a failure in their rows.
class ReportReader final : public RowSink {
public:
    explicit ReportReader(RowSink &sink) : m_sink(sink) {}

    void begin(std::span<const Column> columns) override { m_sink.begin(columns); }

    bool add(std::span<const Cell> row) override
    {
        if (row.size() == 4 && problem.empty() && equalsIgnoringCase(row[2].text, "error"))
            problem = fmt::format("{}: {}", row[0].text, row[3].text);
        m_isWanted = m_isWanted && m_sink.add(row);
        return true;
    }

    std::string problem;

private:
    RowSink &m_sink;
    bool m_isWanted = true;
};

class MySqlSession final : public Session {
public:
    explicit MySqlSession(std::unique_ptr<MySqlConnection> connection)
        : m_connection(std::move(connection))
    {
    }

    Result<> assumeRole(const std::string &role, const Limits &limits) override
    {
        return m_connection->link().isMariaDb() ? assumeMariaDbRole(*m_connection, role, limits)
                                                : Session::assumeRole(role, limits);
    }

    void dropRole() override { m_connection->dropRole(); }

    Result<> read(const sql::Admitted &statement, RowSink &sink, const Limits &limits) override
    {
        RETURN_IF_FAILED(screen(statement));
        CredentialHider hider(sink);
        RowSink &target = statement.verb == sql::showWithCredentialsVerb ? hider : sink;
        // A limit on rows would also change the plan that EXPLAIN shows.
        const bool isQuery = statement.verb != "EXPLAIN" && statement.verb != "ANALYZE";
        const MySqlConnection::Settings settings{
            m_isInTransaction, isQuery ? limits.rowsWanted : Limits().rowsWanted, limits.timeout};
        if (m_isInTransaction)
            return orRollBack(readInTransaction(statement, target, settings, limits));

        RETURN_IF_FAILED(m_connection->apply(settings, limits));
        const auto reset = qScopeGuard([this] { m_connection->reset(); });
        RETURN_IF_FAILED(m_connection->execute(statement, target, Surplus::HangUpIfMany, limits));
        return checkMariaDbRoleKept(*m_connection, limits);
    }

    Result<> check(const sql::Admitted &statement, const Limits &limits) override
    {
        RETURN_IF_FAILED(screen(statement));
        RETURN_IF_FAILED(allowWrites(limits));
        const Result<bool> mayRunCode =
            mayCallStoredFunction(*m_connection, statement.text, limits);
        RETURN_IF_FAILED(mayRunCode);
        return *mayRunCode ? parse(statement, limits) : m_connection->prepare(statement, limits);
    }

    Result<> checkAdmin(const sql::AdminStatement &statement, const Limits &limits) override
    {
        if (sql::isMySqlSystemSchema(m_connection->defaultSchema())) {
            return fail(Error::Code::Refused,
                        "Admin statements cannot run in {}, the server's own schema.",
                        m_connection->defaultSchema());
        }
        if (!m_connection->role().empty())
            RETURN_IF_FAILED(screenUnderMariaDbRole(statement));
        return parse(statement.admitted, limits);
    }

    Result<long long> administer(const sql::AdminStatement &statement, RowSink &sink,
                                 const Limits &limits) override
    {
        RETURN_IF_FAILED(allowWrites(limits));
        const auto reset = qScopeGuard([this] { m_connection->reset(); });
        RETURN_IF_FAILED(m_connection->query(
            fmt::format("SET lock_wait_timeout = {0}, innodb_lock_wait_timeout = {0}",
                        adminLockWait.count()),
            limits));
        if (statement.verb() == "CALL")
            return call(statement.admitted, sink, limits);
        if (statement.isMaintenance())
            return maintain(statement.admitted, sink, limits);
        return define(statement, sink, limits);
    }

    Result<> begin(const Limits &limits, OnRace) override
    {
        m_keptWrites = false;
        m_mayBeIrreversible = false;
        RETURN_IF_FAILED(allowWrites(limits));
        RETURN_IF_FAILED(m_connection->query("START TRANSACTION", limits));
        m_isInTransaction = true;
        return {};
    }

    Result<long long> write(const sql::Admitted &statement, RowSink &sink,
                            const Limits &limits) override
    {
        RETURN_IF_FAILED(requireTransaction());
        return orRollBack(writeInTransaction(statement, sink, limits));
    }

    [[nodiscard]] std::optional<long long> rowsAlteredByUpdate() const override
    {
        // "Rows matched: 2  Changed: 1  Warnings: 0", in the server's language.
        static const QRegularExpression counts(R"(^\D*\d+\D+(\d+))");
        return toInteger(counts.match(QString::fromStdString(m_connection->lastSummary()))
                             .captured(1)
                             .toStdString());
    }

    Result<long long> runOwn(const sql::Admitted &statement, RowSink &sink,
                             const Limits &limits) override
    {
        RETURN_IF_FAILED(requireTransaction());
        RETURN_IF_FAILED(allowWrites(limits));
        Result<long long> rows = runInTransaction(statement, sink, limits);
        // Some errors end the transaction, and what followed would then commit by itself.
        if (!rows && !isStillInTransaction(limits))
            rollback();
        return rows;
    }

    Result<> commit(const Limits &limits) override
    {
        RETURN_IF_FAILED(requireTransaction());
        Result<> outcome = limits.mustStop() ? limits.stopReason() : m_connection->commit(limits);
        if (!outcome && outcome.error().code != Error::Code::CommitUnknown)
            return orRollBack(outcome);
        m_isInTransaction = false;
        m_connection->reset();
        return outcome;
    }

    void rollback() override
    {
        if (!std::exchange(m_isInTransaction, false))
            return;
        const Limits limits{.timeout = std::chrono::seconds(1)};
        // After a deadlock the server has rolled back by itself, and has no more to say.
        const bool isAnswered = isStillInTransaction(limits)
                                && m_connection->query("ROLLBACK AND NO CHAIN NO RELEASE", limits);
        // Its one warning says that some changes could not be rolled back.
        m_keptWrites = isAnswered ? m_connection->hasWarnings() : m_mayBeIrreversible;
        m_connection->reset();
    }

    [[nodiscard]] bool keptWrites() const override { return m_keptWrites; }

    bool isReusable() override { return m_connection->isAlive() && !m_isInTransaction; }

    std::unique_ptr<Catalog> catalog(const Limits &limits) override
    {
        return makeMySqlCatalog(*m_connection, limits);
    }

protected:
    Result<> runSavepointCommand(const char *text, const Limits &limits) override
    {
        // An undo changes sql_mode, which no rollback restores.
        m_connection->distrustSettings();
        RETURN_IF_FAILED(m_connection->query(text, limits));
        return {};
    }

private:
    Result<> screen(const sql::Admitted &statement) const
    {
        if (!m_connection->role().empty())
            RETURN_IF_FAILED(screenUnderMariaDbRole(statement.text));
        return sql::screenMySqlBareNames(m_connection->defaultSchema(), statement.text);
    }

    Result<long long> runInTransaction(const sql::Admitted &statement, RowSink &sink,
                                       const Limits &limits)
    {
        Result<long long> rows = m_connection->execute(statement, sink, Surplus::Drain, limits);
        if (rows)
            RETURN_IF_FAILED(checkMariaDbRoleKept(*m_connection, limits));
        return rows;
    }

    bool isStillInTransaction(const Limits &limits)
    {
        return m_connection->query("DO 0", limits) && m_connection->isInTransaction();
    }

    Result<> allowWrites(const Limits &limits)
    {
        return m_connection->apply({.mayWrite = true, .timeout = limits.timeout}, limits);
    }

    // While it prepares ROUND(1, f()), the server runs f() and commits what that writes.
    // Read-only, it parses the statement and then refuses to go on.
    Result<> parse(const sql::Admitted &statement, const Limits &limits)
    {
        RETURN_IF_FAILED(m_connection->apply({.timeout = limits.timeout}, limits));
        const Result<> parsed = m_connection->prepare(statement, limits);
        m_connection->reset();
        return parsed || parsed.error().code == Error::Code::Refused ? Result<>() : parsed;
    }

    // DDL commits by itself, so only the server's answer tells what became of it.
    Result<long long> define(const sql::AdminStatement &statement, RowSink &sink,
                             const Limits &limits)
    {
        Result<long long> outcome =
            m_connection->execute(statement.admitted, sink, Surplus::Drain, limits);
        if (outcome)
            return outcome;
        if (!m_connection->isAlive())
            return fail({Error::Code::CommitUnknown, outcome.error().message});
        const bool dropsSeveral = statement.verb() == "DROP"
                                  && (statement.objects.size() > 1 || statement.kind == "schema");
        if (dropsSeveral || statement.replacesData) {
            return fail(Error::Code::CommitUnknown,
                        "What the server had dropped before it failed stays dropped. {}",
                        outcome.error().message);
        }
        return outcome;
    }

    Result<long long> maintain(const sql::Admitted &statement, RowSink &sink, const Limits &limits)
    {
        ReportReader report(sink);
        RETURN_IF_FAILED(m_connection->execute(statement, report, Surplus::Drain, limits));
        if (!report.problem.empty())
            return fail({Error::Code::Database, report.problem});
        return 0;
    }

    // A procedure may commit by itself. If the savepoint is still there, it has not.
    Result<long long> call(const sql::Admitted &statement, RowSink &sink, const Limits &limits)
    {
        RETURN_IF_FAILED(begin(limits, OnRace::Conflict));
        RETURN_IF_FAILED(orRollBack(m_connection->query("SAVEPOINT countersign", limits)));
        m_mayBeIrreversible = true;
        Result<long long> outcome = runInTransaction(statement, sink, limits);
        const bool isUncommitted =
            m_connection->query("RELEASE SAVEPOINT countersign", limits).has_value();
        const Result<> ended =
            outcome ? commit(limits) : orRollBack(Result<>(fail(outcome.error())));
        if (ended)
            return outcome;
        if (isUncommitted && !m_keptWrites)
            return fail(ended.error());
        return fail(Error::Code::CommitUnknown,
                    "The procedure may have committed a part of its work. {}",
                    ended.error().message);
    }

    // Without one, the server would commit each statement by itself.
    [[nodiscard]] Result<> requireTransaction() const
    {
        if (m_isInTransaction)
            return {};
        return fail(Error::Code::Refused, "The transaction has ended.");
    }

    template <typename T>
    Result<T> orRollBack(Result<T> outcome)
    {
        if (!outcome)
            rollback();
        return outcome;
    }

    Result<long long> writeInTransaction(const sql::Admitted &statement, RowSink &sink,
                                         const Limits &limits)
    {
        RETURN_IF_FAILED(screen(statement));
        RETURN_IF_FAILED(allowWrites(limits));
        if (!m_mayBeIrreversible) {
            const Result<bool> reaches =
                mayReachNonTransactionalTable(*m_connection, statement.text, limits);
            RETURN_IF_FAILED(reaches);
            m_mayBeIrreversible = *reaches;
        }
        m_connection->distrustSettings();
        return runInTransaction(statement, sink, limits);
    }

    // An open transaction cannot be made read-only, so a function that writes is found out by the
    // server's count of statements.
    Result<> readInTransaction(const sql::Admitted &statement, RowSink &sink,
                               const MySqlConnection::Settings &settings, const Limits &limits)
    {
        const Result<long long> before = countWrites(limits);
        RETURN_IF_FAILED(before);
        RETURN_IF_FAILED(m_connection->apply(settings, limits));
        m_connection->distrustSettings();
        RETURN_IF_FAILED(runInTransaction(statement, sink, limits));
        const Result<long long> after = countWrites(limits);
        RETURN_IF_FAILED(after);
        if (*after != *before) {
            return fail(Error::Code::Refused,
                        "A function that this query calls changes data, and a query is read-only.");
        }
        return {};
    }

    Result<long long> countWrites(const Limits &limits)
    {
        RETURN_IF_FAILED(allowWrites(limits));
        const auto counters = m_connection->query(
            "SHOW SESSION STATUS WHERE Variable_name REGEXP '^Com_(insert|update|delete|replace)'",
            limits);
        RETURN_IF_FAILED(counters);
        long long count = 0;
        for (const Row &counter : *counters)
            count += counter.integer(1).value_or(0);
        return count;
    }

    const std::unique_ptr<MySqlConnection> m_connection;
    bool m_isInTransaction = false;
    bool m_mayBeIrreversible = false;
    bool m_keptWrites = false;
};

} // namespace

Result<std::unique_ptr<Session>> openMySqlSession(const Dsn &dsn, const SessionOptions &options,
                                                  const Limits &limits)
{
    auto connection = MySqlConnection::open(dsn, options, limits);
    RETURN_IF_FAILED(connection);
    return std::make_unique<MySqlSession>(std::move(*connection));
}

} // namespace countersign
