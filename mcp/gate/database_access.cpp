#include "mcp/gate/database_access.h"

#include "mcp/access/client_directory.h"
#include "mcp/audit/audit_log.h"
#include "mcp/base/crypto.h"
#include "mcp/base/text.h"
#include "mcp/database/result_writer.h"
#include "mcp/sql/admin_statement.h"
#include "mcp/sql/admit.h"

namespace countersign {
namespace {

using sql::Effect;

Result<> requireScope(const Caller &caller, std::string_view scope)
{
    if (caller.hasScope(scope))
        return {};
    return fail(Error::Code::Refused,
                "This client lacks the scope {}. The person can grant it in Countersign.", scope);
}

bool mayWrite(const Caller &caller, const Connection &connection)
{
    return caller.hasScope(scope::write) && connection.settings().mode != QueryMode::ReadOnly;
}

// Read-only, and closed again after this one use.
Result<std::shared_ptr<Connection>> connectionForArgument(const CallContext &call,
                                                          std::string_view name)
{
    if (call.caller->isImpersonated) {
        return fail(Error::Code::Refused,
                    "index_dsn would not run as your database role. Leave it out, and name a "
                    "`connection`.");
    }
    if (!name.empty() || !call.endpoint.empty())
        return fail(Error::Code::Invalid, "index_dsn cannot be used where a connection is named.");
    const Result<Dsn> dsn = parseDsn(call.dsnArgument);
    RETURN_IF_FAILED(dsn);
    if (dsn->dialect == sql::Dialect::Odbc || !dsn->ssh.destination.empty()
        || !dsn->options.empty()) {
        return fail(Error::Code::Refused, "index_dsn cannot use ODBC, SSH or a driver's own "
                                          "options, which would run code or read files here.");
    }
    return std::make_shared<Connection>(
        ConnectionSettings{.name = "(index_dsn)", .dsn = call.dsnArgument}, nullptr, nullptr);
}

Result<WriteTarget> targetOf(Connection &connection, const Limits &limits)
{
    const auto source = connection.source(limits);
    RETURN_IF_FAILED(source);
    const Dsn &dsn = (*source)->dsn();
    return WriteTarget{connection.settings().name, connection.settings().environment, dsn.dialect,
                       dsn.summary(), sha256Hex(formatDsn(dsn))};
}

Result<> checkStatements(const Caller &caller, Connection &connection, sql::Dialect dialect,
                         std::span<const sql::Statement> statements, const Limits &limits)
{
    const auto inStatement = [&](size_t index, Error error) {
        if (statements.size() > 1)
            error.message = fmt::format("Statement {}: {}", index + 1, error.message);
        return fail(std::move(error));
    };
    std::vector<sql::Admitted> admitted;
    for (const sql::Statement &statement : statements) {
        Result<sql::Admitted> next = sql::admit(dialect, statement, Effect::Write);
        if (!next)
            return inStatement(admitted.size(), next.error());
        admitted.push_back(std::move(*next));
    }
    RETURN_IF_FAILED(
        connection.lease(caller, Effect::Write, limits, [&](Session &session) -> Result<> {
            for (size_t i = 0; i < admitted.size(); ++i) {
                if (const Result<> prepared = session.check(admitted[i], limits); !prepared)
                    return inStatement(i, prepared.error());
            }
            return {};
        }));
    return {};
}

} // namespace

DatabaseAccess::DatabaseAccess(const ConnectionDirectory &connections,
                               const ClientDirectory &clients, AuditLog &audit,
                               bool takesDsnArguments)
    : m_connections(connections),
      m_clients(clients),
      m_audit(audit),
      m_takesDsnArguments(takesDsnArguments)
{
}

Result<> DatabaseAccess::checkDsnArgumentsAllowed() const
{
    if (m_takesDsnArguments)
        return {};
    return fail(
        Error::Code::Refused,
        "This server takes no DSN from its clients. Leave index_dsn out, and name a `connection`.");
}

Result<ConnectionFacts> DatabaseAccess::facts(const CallContext &call,
                                              std::string_view connection) const
{
    AuditEntry unused;
    const auto chosen =
        authorize(call, connection,
                  call.caller->hasScope(scope::read) ? Effect::Read : Effect::Write, unused);
    RETURN_IF_FAILED(chosen);
    const auto source = (*chosen)->source((*chosen)->limits(call.cancellation));
    RETURN_IF_FAILED(source);
    return ConnectionFacts{(*chosen)->settings(), (*source)->dsn(),
                           call.caller->isImpersonated ? "" : (*chosen)->dsnText()};
}

std::vector<std::string> DatabaseAccess::connectionNames(const CallContext &call) const
{
    std::vector<std::string> names;
    for (const auto &connection : m_connections.visibleTo(*call.caller, call.endpoint))
        names.push_back(connection->settings().name);
    return names;
}

bool DatabaseAccess::mayWriteSomewhere(const CallContext &call) const
{
    return std::ranges::any_of(
        m_connections.visibleTo(*call.caller, call.endpoint),
        [&](const auto &connection) { return mayWrite(*call.caller, *connection); });
}

Result<std::vector<ConnectionOverview>> DatabaseAccess::overview(const CallContext &call) const
{
    RETURN_IF_FAILED(requireScope(*call.caller, scope::read));
    RETURN_IF_FAILED(databaseRoleOf(*call.caller));
    // One short wait for them all, in case the keychain is asking for its password.
    const Limits limits{call.cancellation, std::chrono::seconds(5)};
    std::vector<ConnectionOverview> overviews;
    for (const auto &connection : m_connections.visibleTo(*call.caller, call.endpoint)) {
        overviews.push_back({connection->settings(),
                             connection->source(limits).map(
                                 [](const auto &source) { return source->dsn().dialect; }),
                             mayWrite(*call.caller, *connection)});
    }
    return overviews;
}

Result<std::string> DatabaseAccess::query(const CallContext &call, std::string_view connection,
                                          const sql::Statement &statement,
                                          std::optional<size_t> maxBytes)
{
    AuditEntry entry = AuditEntry::of(call, abbreviated(connection), {&statement, 1});
    auto result = authorize(call, connection, Effect::Read, entry)
                      .and_then([&](const auto &chosen) -> Result<std::string> {
                          const ConnectionSettings &settings = chosen->settings();
                          const Limits limits = chosen->limits(call.cancellation);
                          const auto source = chosen->source(limits);
                          RETURN_IF_FAILED(source);
                          const Result<sql::Admitted> admitted =
                              sql::admit((*source)->dsn().dialect, statement, Effect::Read);
                          RETURN_IF_FAILED(admitted);

                          std::optional<ResultWriter> writer;
                          RETURN_IF_FAILED(chosen->lease(
                              *call.caller, Effect::Read, limits, [&](Session &session) {
                                  return session.read(
                                      *admitted,
                                      writer.emplace(settings.maxRows,
                                                     maxBytes.value_or(settings.maxResultBytes)),
                                      limits);
                              }));
                          entry.rows = std::int64_t(writer->rowCount());
                          return writer->finish();
                      });
    m_audit.record(entry.endedWith(result));
    return result;
}

Result<> DatabaseAccess::inspect(const CallContext &call, std::string_view connection,
                                 const Inspection &inspection)
{
    AuditEntry entry = AuditEntry::of(call, abbreviated(connection));
    auto result = authorize(call, connection, Effect::Read, entry)
                      .and_then([&](const auto &chosen) -> Result<> {
                          Limits limits = chosen->limits(call.cancellation);
                          limits.rowsWanted = Limits().rowsWanted;
                          RETURN_IF_FAILED(chosen->lease(
                              *call.caller, Effect::Read, limits, [&](Session &session) {
                                  return inspection(*session.catalog(limits), chosen->settings());
                              }));
                          return {};
                      });
    m_audit.record(entry.endedWith(result));
    return result;
}

Result<WriteTarget> DatabaseAccess::checkWrite(const CallContext &call, std::string_view connection,
                                               std::span<const sql::Statement> statements)
{
    AuditEntry entry = AuditEntry::of(call, abbreviated(connection), statements);
    auto result =
        authorize(call, connection, Effect::Write, entry).and_then([&](const auto &chosen) {
            const Limits limits = chosen->limits(call.cancellation);
            return targetOf(*chosen, limits).and_then([&](const WriteTarget &target) {
                return checkStatements(*call.caller, *chosen, target.dialect, statements, limits)
                    .map([&] { return target; });
            });
        });
    m_audit.record(result ? entry.ended("checked") : entry.ended(result.error()));
    return result;
}

Result<> DatabaseAccess::lookAhead(const CallContext &call, const WriteTarget &target,
                                   const OwnWork &work)
{
    AuditEntry unused;
    const auto chosen = reauthorize(call, target, unused);
    RETURN_IF_FAILED(chosen);
    Limits limits = (*chosen)->limits(call.cancellation);
    limits.timeout = std::min(limits.timeout, previewTimeLimit);
    limits.rowsWanted = Limits().rowsWanted;
    RETURN_IF_FAILED((*chosen)->lease(*call.caller, Effect::Read, limits,
                                      [&](Session &session) { return work(session, limits); }));
    return {};
}

Result<std::unique_ptr<Transaction>> DatabaseAccess::begin(const CallContext &call,
                                                           const WriteTarget &target,
                                                           const std::string &approvalId,
                                                           Session::OnRace onRace)
{
    AuditEntry entry = AuditEntry::of(call, target.connection);
    entry.approvalId = approvalId;
    auto result = reauthorize(call, target, entry)
                      .and_then([&](const auto &chosen) -> Result<std::unique_ptr<Transaction>> {
                          const Limits limits = chosen->limits(call.cancellation);
                          auto lease = chosen->lease(
                              *call.caller, Effect::Write, limits,
                              [&](Session &session) { return session.begin(limits, onRace); });
                          RETURN_IF_FAILED(lease);
                          return std::make_unique<Transaction>(call, approvalId, chosen, target,
                                                               std::move(*lease), m_audit);
                      });
    if (!result)
        m_audit.record(entry.ended(result.error()));
    return result;
}

Result<WriteTarget> DatabaseAccess::checkAdmin(const CallContext &call, std::string_view connection,
                                               const sql::Statement &statement)
{
    AuditEntry entry = AuditEntry::of(call, abbreviated(connection), {&statement, 1});
    auto result =
        authorize(call, connection, Effect::Write, entry)
            .and_then([&](const auto &chosen) -> Result<WriteTarget> {
                const Limits limits = chosen->limits(call.cancellation);
                Result<WriteTarget> target = targetOf(*chosen, limits);
                RETURN_IF_FAILED(target);
                const auto admitted = admitAdmin(call, *chosen, target->dialect, statement);
                RETURN_IF_FAILED(admitted);
                RETURN_IF_FAILED(
                    chosen->lease(*call.caller, Effect::Write, limits, [&](Session &session) {
                        return session.checkAdmin(*admitted, limits);
                    }));
                return target;
            });
    m_audit.record(result ? entry.ended("checked") : entry.ended(result.error()));
    return result;
}

Result<Transaction::Written> DatabaseAccess::administer(const CallContext &call,
                                                        const WriteTarget &target,
                                                        const std::string &approvalId,
                                                        const sql::Statement &statement)
{
    AuditEntry entry = AuditEntry::of(call, target.connection, {&statement, 1});
    entry.approvalId = approvalId;
    auto result =
        reauthorize(call, target, entry)
            .and_then([&](const auto &chosen) -> Result<Transaction::Written> {
                const auto admitted = admitAdmin(call, *chosen, target.dialect, statement);
                RETURN_IF_FAILED(admitted);
                const Limits limits = chosen->limits(call.cancellation);
                // The check finds a session that has died: the statement itself is never repeated.
                const auto lease =
                    chosen->lease(*call.caller, Effect::Write, limits, [&](Session &session) {
                        return session.checkAdmin(*admitted, limits);
                    });
                RETURN_IF_FAILED(lease);
                RETURN_IF_FAILED(m_audit.recordNow(AuditEntry(entry).ended("committing")));
                if (limits.mustStop())
                    return limits.stopReason();
                ResultWriter writer(chosen->settings().maxRows, chosen->settings().maxResultBytes);
                const Result<long long> rows = (*lease)->administer(*admitted, writer, limits);
                RETURN_IF_FAILED(rows);
                entry.rows = *rows;
                return Transaction::Written{writer.finish(*rows), *rows};
            });
    // With no preview to differ from, a lost race is a failure, and no reason to ask again.
    if (!result && result.error().code == Error::Code::Conflict)
        result.error().code = Error::Code::Database;
    m_audit.record(result ? entry.ended("committed") : entry.ended(result.error()));
    return result;
}

Result<sql::AdminStatement> DatabaseAccess::admitAdmin(const CallContext &call,
                                                       const Connection &connection,
                                                       sql::Dialect dialect,
                                                       const sql::Statement &statement) const
{
    Result<sql::AdminStatement> admitted = sql::admitAdmin(dialect, statement);
    RETURN_IF_FAILED(admitted);
    if (connection.settings().mode != QueryMode::Admin) {
        return fail(Error::Code::Refused,
                    "{} is not allowed: the connection \"{}\" is not in admin mode. The person can "
                    "switch that on in Countersign, or run the statement themselves.",
                    admitted->verb(), connection.settings().name);
    }
    const std::shared_ptr<const Caller> caller = m_clients.refresh(call.caller);
    RETURN_IF_FAILED(requireScope(caller ? *caller : Caller(), scope::admin));
    return admitted;
}

Result<std::shared_ptr<Connection>> DatabaseAccess::reauthorize(const CallContext &call,
                                                                const WriteTarget &target,
                                                                AuditEntry &entry) const
{
    auto chosen = authorize(call, target.connection, Effect::Write, entry);
    RETURN_IF_FAILED(chosen);
    const Result<WriteTarget> current = targetOf(**chosen, (*chosen)->limits(call.cancellation));
    RETURN_IF_FAILED(current);
    if (*current != target) {
        return fail(Error::Code::Refused,
                    "The connection was changed after the write was shown for "
                    "approval. Send the write again.");
    }
    return chosen;
}

Result<std::shared_ptr<Connection>> DatabaseAccess::authorize(const CallContext &call,
                                                              std::string_view name, Effect effect,
                                                              AuditEntry &entry) const
{
    RETURN_IF_FAILED(m_audit.checkBacklog());
    const std::shared_ptr<const Caller> caller = m_clients.refresh(call.caller);
    if (!caller)
        return fail(Error::Code::Refused, "This client's token has been revoked.");
    RETURN_IF_FAILED(requireScope(*caller, effect == Effect::Read ? scope::read : scope::write));
    RETURN_IF_FAILED(databaseRoleOf(*caller));
    if (!call.dsnArgument.empty())
        RETURN_IF_FAILED(checkDsnArgumentsAllowed());
    auto connection = call.dsnArgument.empty() ? m_connections.find(*caller, call.endpoint, name)
                                               : connectionForArgument(call, name);
    RETURN_IF_FAILED(connection);
    entry.connection = (*connection)->settings().name;
    if (effect == Effect::Write && !mayWrite(*caller, **connection)) {
        return fail(
            Error::Code::Refused,
            "The connection \"{}\" is read-only. The person can allow writes in Countersign.",
            entry.connection);
    }
    return connection;
}

} // namespace countersign
