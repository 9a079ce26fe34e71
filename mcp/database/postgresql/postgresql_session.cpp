#include "mcp/database/postgresql/postgresql_session.h"

#include "mcp/base/text.h"
#include "mcp/database/postgresql/postgresql_catalog.h"
#include "mcp/database/postgresql/postgresql_direct_reads.h"
#include "mcp/database/postgresql/postgresql_maintenance.h"
#include "mcp/database/postgresql/postgresql_role.h"
#include "mcp/database/postgresql/postgresql_row_cap.h"
#include "mcp/database/postgresql/postgresql_statements.h"
#include "mcp/database/postgresql/postgresql_types.h"
#include "mcp/database/postgresql/postgresql_values.h"
#include "mcp/sql/admin_statement.h"

namespace countersign {
namespace {

using postgresql::Cap;
using Step = PostgreSqlPipeline::Step;
using Steps = std::vector<Step>;

constexpr std::string_view syntaxError = "42601";

// Hands one statement's results to a sink.
class Delivery {
public:
    Delivery(const PostgreSqlTypes &types, RowSink &sink) : m_types(types), m_sink(sink) {}

    bool operator()(PGresult *result)
    {
        if (!m_hasBegun) {
            unknownTypes = m_types.unknownIn(result);
            if (!unknownTypes.empty())
                return false;
            m_sink.begin(m_types.columnsOf(result));
            m_hasBegun = true;
        }
        return PQntuples(result) == 0 || m_sink.add(m_reader.firstRowOf(result));
    }

    [[nodiscard]] bool hasBegun() const { return m_hasBegun; }

    std::vector<Oid> unknownTypes; // If there are any, the sink got nothing.

private:
    const PostgreSqlTypes &m_types;
    RowSink &m_sink;
    PostgreSqlRowReader m_reader;
    bool m_hasBegun = false;
};

class PostgreSqlSession final : public Session {
public:
    PostgreSqlSession(PostgreSqlHandle handle, bool isForRoles)
        : m_pipeline(std::move(handle)), m_isForRoles(isForRoles)
    {
    }

    Result<> start(sql::Effect purpose, const Limits &limits)
    {
        std::string timeout;
        std::string backend;
        RETURN_IF_FAILED(
            m_pipeline.run(Steps{Step::keeping(postgresql::accountTimeoutQuery, timeout),
                                 Step::keeping("SELECT current_user", m_account),
                                 Step::keeping("SELECT pg_catalog.pg_backend_pid()", backend),
                                 m_types.learnUsual()},
                           limits));
        m_accountTimeout = toInteger(timeout).value_or(0);
        // A pooler shows by giving out a process number of its own.
        m_hasOwnBackend = toInteger(backend) == PQbackendPID(m_pipeline.handle());
        if (!m_hasOwnBackend || m_isForRoles || purpose != sql::Effect::Read)
            return {};
        return m_directReads.emplace(m_pipeline, m_accountTimeout).prepareFor(limits);
    }

    // The server is told in each transaction, so the role holds behind a pooler and ends by itself.
    Result<> assumeRole(const std::string &role, const Limits &limits) override
    {
        return checkPostgreSqlRole(m_pipeline, role, limits).map([&] { m_role = role; });
    }

    void dropRole() override { m_role.clear(); }

    Result<> read(const sql::Admitted &statement, RowSink &sink, const Limits &limits) override
    {
        const Result<sql::TokenList> tokens = screen(statement, limits);
        RETURN_IF_FAILED(tokens);
        return fetch(statement, postgresql::capFor(statement, *tokens, limits.rowsWanted), sink,
                     limits);
    }

    Result<> check(const sql::Admitted &statement, const Limits &limits) override
    {
        RETURN_IF_FAILED(screen(statement, limits));
        return prepare(statement, limits);
    }

    Result<> begin(const Limits &limits, OnRace onRace) override
    {
        m_isWriting = true;
        Steps steps{{onRace == OnRace::Conflict ? "BEGIN ISOLATION LEVEL REPEATABLE READ"
                                                : "BEGIN ISOLATION LEVEL READ COMMITTED"}};
        if (m_isForRoles)
            steps.push_back(setRole("LOCAL"));
        return m_pipeline.run(steps, limits);
    }

    Result<long long> write(const sql::Admitted &statement, RowSink &sink,
                            const Limits &limits) override
    {
        if (!m_isWriting)
            return fail(Error::Code::Database, "The transaction has ended.");
        // A write cannot be repeated, so the types that it returns must be known beforehand.
        RETURN_IF_FAILED(check(statement, limits));
        return runWrite(statement, sink, limits);
    }

    Result<long long> runOwn(const sql::Admitted &statement, RowSink &sink,
                             const Limits &limits) override
    {
        PostgreSqlRowReader reader;
        long long affected = 0;
        const auto receive = [&](PGresult *result) {
            if (PQntuples(result) > 0)
                std::ignore = sink.add(reader.firstRowOf(result));
            affected = toInteger(PQcmdTuples(result)).value_or(0);
            return true;
        };
        const bool isQuery = statement.effect == sql::Effect::Read;
        const Result<> outcome =
            runPinned(isQuery ? Steps{{postgresql::enterRead[0]}} : Steps(),
                      {{statement.text, statement.params, receive}},
                      isQuery ? Steps{{postgresql::leaveRead[1]}} : Steps(), limits);
        if (isQuery && !outcome && outcome.error().code == Error::Code::Database)
            RETURN_IF_FAILED(leaveRead());
        return outcome.map([&] { return affected; });
    }

    Result<> commit(const Limits &limits) override
    {
        Result<> outcome = sendCommit(limits);
        rollback();
        return outcome;
    }

    void rollback() override
    {
        if (!std::exchange(m_isWriting, false))
            return;
        // Triggers and functions may have left settings, locks and temporary tables. Older servers
        // also discard a role that the connection's options chose.
        std::string role;
        Steps steps{{"DISCARD ALL"}, Step::keeping("SELECT current_user", role)};
        if (!m_pipeline.isIdle())
            steps.insert(steps.begin(), {"ROLLBACK"});
        if (!m_pipeline.cleanUp(steps) || role != m_account)
            m_pipeline.abandon();
    }

    Result<> checkAdmin(const sql::AdminStatement &statement, const Limits &limits) override
    {
        RETURN_IF_FAILED(PostgreSqlParameters::validate(statement.admitted.params));
        // It could run on another connection than the one that has the role, and leave that role to
        // a stranger.
        if (m_isForRoles && postgresql::runsOutsideTransaction(statement) && !m_hasOwnBackend) {
            return fail(
                Error::Code::Refused,
                "This {} runs outside a transaction, where a pooler cannot hold your role. Use "
                "a connection that goes straight to PostgreSQL.",
                statement.verb());
        }
        return prepare(statement.admitted, limits);
    }

    Result<long long> administer(const sql::AdminStatement &statement, RowSink &sink,
                                 const Limits &limits) override
    {
        if (postgresql::runsOutsideTransaction(statement)) {
            sink.begin({});
            m_isWriting = true; // So that rollback() discards the settings and the role.
            Steps setUp{
                {postgresql::pinSettings(limits, m_accountTimeout, postgresql::Pin::ForSession)}};
            if (m_isForRoles)
                setUp.push_back(setRole("SESSION"));
            return postgresql::runOutsideTransaction(m_pipeline, std::move(setUp), statement,
                                                     limits)
                .map([] { return 0LL; });
        }
        RETURN_IF_FAILED(begin(limits, OnRace::TakeLatest));
        RETURN_IF_FAILED(m_pipeline.run(
            Steps{{fmt::format("SET LOCAL lock_timeout = '{}s'", adminLockWait.count())}}, limits));
        const Result<long long> affected = runWrite(statement.admitted, sink, limits);
        RETURN_IF_FAILED(affected);
        return commit(limits).map([&] { return *affected; });
    }

    bool isReusable() override
    {
        return !m_isWriting && m_pipeline.isConnected() && m_pipeline.isIdle();
    }

    std::unique_ptr<Catalog> catalog(const Limits &limits) override
    {
        std::optional<bool> isEncrypted;
        if (PQhost(m_pipeline.handle())[0] != '/')
            isEncrypted = PQsslInUse(m_pipeline.handle()) != 0;
        return makePostgreSqlCatalog(*this, isEncrypted, limits);
    }

protected:
    Result<> runSavepointCommand(const char *text, const Limits &limits) override
    {
        return m_pipeline.run(Steps{{text}}, limits);
    }

private:
    // With no role, the server rejects the empty name, and so what follows it.
    Step setRole(std::string_view scope) const
    {
        return {fmt::format("SET {} ROLE {}", scope, sql::quotedName(m_role))};
    }

    Result<sql::TokenList> screen(const sql::Admitted &statement, const Limits &limits)
    {
        RETURN_IF_FAILED(PostgreSqlParameters::validate(statement.params));
        Result<sql::TokenList> tokens =
            sql::TokenList::of(sql::Dialect::PostgreSql, statement.text);
        RETURN_IF_FAILED(tokens);
        RETURN_IF_FAILED(postgresql::refuseExposedCredentials(
            *tokens, [&](const sql::Admitted &probe, RowSink &sink) {
                return fetch(probe, Cap::NotNeeded, sink, limits);
            }));
        return tokens;
    }

    Result<> prepare(const sql::Admitted &statement, const Limits &limits)
    {
        std::vector<Oid> unknownTypes;
        size_t placeholders = 0;
        const auto inspect = [&](PGresult *description) {
            unknownTypes = m_types.unknownIn(description);
            placeholders = PQnparams(description);
            return true;
        };
        RETURN_IF_FAILED(runReadOnly({{statement.text, statement.params, {}, Step::Kind::Prepare},
                                      {.receive = inspect, .kind = Step::Kind::Describe}},
                                     limits));
        if (placeholders != statement.params.size())
            return fail(Error::Code::Invalid,
                        "Write a plain ? for each value in `params`, not $1.");
        return unknownTypes.empty() ? Result<>()
                                    : runReadOnly({m_types.learn(unknownTypes)}, limits);
    }

    Result<long long> runWrite(const sql::Admitted &statement, RowSink &sink, const Limits &limits)
    {
        Delivery delivery(m_types, sink);
        bool isWanted = true;
        long long affected = 0;
        const auto receive = [&](PGresult *result) {
            isWanted = isWanted && delivery(result);
            affected = toInteger(PQcmdTuples(result)).value_or(0);
            return true;
        };
        RETURN_IF_FAILED(runPinned({}, {{statement.text, statement.params, receive}}, {}, limits));
        return affected;
    }

    Result<> fetch(const sql::Admitted &statement, Cap cap, RowSink &sink, const Limits &limits)
    {
        for (;;) {
            Delivery delivery(m_types, sink);
            const Result<> outcome = runReadOnly(
                postgresql::cappedSteps(statement, cap, limits.rowsWanted, std::ref(delivery)),
                limits);
            // The complaint about a query that breaks off must not be about our words.
            if (!outcome && cap == Cap::Limit && !delivery.hasBegun()
                && m_pipeline.lastSqlState() == syntaxError) {
                cap = Cap::Cursor;
                continue;
            }
            RETURN_IF_FAILED(outcome);
            if (delivery.unknownTypes.empty())
                return {};
            RETURN_IF_FAILED(runReadOnly({m_types.learn(delivery.unknownTypes)}, limits));
        }
    }

    Result<> runReadOnly(Steps steps, const Limits &limits)
    {
        using namespace postgresql;
        if (m_directReads)
            return m_directReads->run(std::move(steps), limits);
        if (!m_isWriting) {
            return runPinned({{"BEGIN READ ONLY"}}, std::move(steps),
                             {{.kind = Step::Kind::ThenCleanUp},
                              {"ROLLBACK"},
                              {releaseLocks},
                              {releaseStatements}},
                             limits);
        }
        // Apart, since a cancel for the read would otherwise end the whole transaction.
        const Result<> outcome =
            runPinned({{enterRead[0]}, {enterRead[1]}}, std::move(steps), {}, limits);
        const Result<> left = leaveRead();
        return outcome ? left : outcome;
    }

    Result<> leaveRead()
    {
        return m_pipeline.cleanUp(Steps{{postgresql::leaveRead[0]}, {postgresql::leaveRead[1]}});
    }

    Result<> runPinned(Steps steps, Steps work, const Steps &after, const Limits &limits)
    {
        std::string stayedPinned;
        std::string roleAfter;
        // The account pins the settings, so that set_config can be revoked from the users' roles.
        if (m_isForRoles && m_isWriting)
            steps.push_back({"SET LOCAL ROLE NONE"});
        steps.push_back({postgresql::pinSettings(limits, m_accountTimeout)});
        if (m_isForRoles)
            steps.push_back(setRole("LOCAL"));
        std::ranges::move(work, std::back_inserter(steps));
        if (m_isForRoles)
            steps.push_back(Step::keeping("SELECT current_user", roleAfter));
        steps.push_back(
            Step::keeping(fmt::format("SELECT {}", postgresql::stayedExact), stayedPinned));
        steps.insert(steps.end(), after.begin(), after.end());
        RETURN_IF_FAILED(m_pipeline.run(steps, limits));
        // Neither answer comes if the statement had to be cancelled for its surplus rows.
        if (!roleAfter.empty() && roleAfter != m_role)
            return refuseSwitchedRole(m_role);
        return stayedPinned == "f" ? postgresql::refuseInexactValues() : Result<>();
    }

    Result<> sendCommit(const Limits &limits)
    {
        if (!m_pipeline.isConnected())
            return fail(Error::Code::Disconnected,
                        "The connection to PostgreSQL was lost before the commit.");
        std::string tag;
        const auto keepTag = [&tag](PGresult *result) {
            tag = PQcmdStatus(result);
            return true;
        };
        const Result<> outcome = m_pipeline.run(Steps{{"COMMIT", {}, keepTag}}, limits);
        // The server's word counts, also when a cancel came too late.
        if (tag == "COMMIT" && m_isWriting)
            return {};
        if (outcome)
            return fail(Error::Code::Database,
                        "PostgreSQL had already rolled the transaction back.");
        return fail({m_pipeline.isUsable() ? outcome.error().code : Error::Code::CommitUnknown,
                     outcome.error().message});
    }

    PostgreSqlPipeline m_pipeline;
    const bool m_isForRoles;
    bool m_hasOwnBackend = false;
    std::optional<PostgreSqlDirectReads> m_directReads;
    PostgreSqlTypes m_types;
    std::string m_account;
    std::string m_role;
    long long m_accountTimeout = 0;
    bool m_isWriting = false;
};

} // namespace

Result<std::unique_ptr<Session>>
openPostgreSqlSession(const Dsn &dsn, const SessionOptions &options, const Limits &limits)
{
    Result<PostgreSqlHandle> handle = connectToPostgreSql(dsn, options.tunnelPort, limits);
    RETURN_IF_FAILED(handle);
    auto session = std::make_unique<PostgreSqlSession>(std::move(*handle), options.isForRoles);
    RETURN_IF_FAILED(session->start(options.purpose, limits));
    return session;
}

} // namespace countersign
