#include "extensions/host/hosted_call.h"

#include "extensions/host/exceptions.h"
#include "extensions/host/hosted_database.h"
#include "extensions/host/manifest.h"
#include "mcp/approval/approval_queue.h"
#include "mcp/base/text.h"

#include <QFileInfo>
#include <countersign/reply.h>

namespace countersign {
namespace {

std::string databaseNameOf(const Dsn &dsn)
{
    if (dsn.dialect == sql::Dialect::Sqlite)
        return QFileInfo(QString::fromStdString(dsn.database)).completeBaseName().toStdString();
    // For ODBC that field is the whole connection string.
    return dsn.dialect == sql::Dialect::Odbc ? std::string() : dsn.database;
}

} // namespace

HostedCall::HostedCall(Service &service, const CallContext &context,
                       const ExtensionSettings &extension, ExtensionActivity &activity,
                       const std::atomic<bool> &isRetired, Target target)
    : m_service(service),
      m_context(context),
      m_extension(extension),
      m_activity(activity),
      m_isRetired(isRetired),
      m_target(std::move(target)),
      m_databases{std::make_shared<HostedDatabase>(*this, m_target.dsnArgument)}
{
}

std::vector<std::string> HostedCall::currentScopes() const
{
    const Caller &caller = *m_context.caller;
    const bool isWritable = connectionSettings().mode != QueryMode::ReadOnly;
    return isWritable && !caller.tokenSha256.empty() ? caller.scopes : std::vector<std::string>();
}

sdk::DatabaseAccess &HostedCall::database()
{
    return *m_databases.front();
}

sdk::ToolContext HostedCall::resolve(const std::string &dsnArgument)
{
    const auto database =
        m_databases.emplace_back(std::make_shared<HostedDatabase>(*this, dsnArgument));
    const ConnectionFacts facts = valueOrThrow(database->facts());
    return {database, databaseNameOf(facts.dsn),
            requireGrant(grant::sourceDsn) ? facts.dsnText : std::string(),
            [database] { database->close(); }};
}

bool HostedCall::requestWriteConfirmation(const std::string &description,
                                          const sdk::Details &details, std::chrono::seconds timeout)
{
    const Result<Approval> approval = ask(description, details, timeout);
    m_unusedApproval = approval ? std::optional(*approval) : std::nullopt;
    m_whyNotConfirmed = approval ? "" : approval.error().message;
    return approval.has_value();
}

void HostedCall::reportProgress(double progress, std::optional<double> total,
                                std::string_view message)
{
    if (m_context.reportProgress)
        m_context.reportProgress(progress, total, message);
}

void HostedCall::log(std::string_view level, std::string_view message)
{
    m_activity.log(fmt::format("{} {}", uppered(level), message));
    if (m_context.log)
        m_context.log(level, message);
}

ConnectionSettings HostedCall::connectionSettings() const
{
    const auto connection =
        m_service.connections().find(*m_context.caller, m_context.endpoint, m_target.connection);
    return connection && m_target.dsnArgument.empty() ? (*connection)->settings()
                                                      : ConnectionSettings();
}

Result<> HostedCall::requireGrant(std::string_view scope) const
{
    if (contains(m_extension.scopes, scope))
        return {};
    return fail(Error::Code::Refused, "The extension {} has not been granted {}.",
                m_extension.module, scope);
}

Result<WriteTarget> HostedCall::writeTarget() const
{
    if (m_target.isReadOnly || !m_target.dsnArgument.empty())
        return fail(Error::Code::Refused, "This call is read-only: {}.",
                    m_target.isReadOnly ? "it is offered to clients as such"
                                        : "it has an index_dsn");
    if (!requireGrant(grant::unattendedWrite))
        RETURN_IF_FAILED(requireGrant(grant::write));
    return m_service.database().checkWrite(m_context, m_target.connection, {});
}

Result<HostedCall::Approval> HostedCall::ask(const std::string &description,
                                             const sdk::Details &details,
                                             std::chrono::seconds timeout)
{
    const Result<WriteTarget> target = writeTarget();
    RETURN_IF_FAILED(target);

    Approval approval{ApprovalQueue::newId(), *target};
    ApprovalRequest request{.id = approval.id,
                            .client = m_context.caller->name,
                            .tool = m_context.operation,
                            .extension = m_extension.module,
                            .target = *target,
                            .description = description,
                            .deadline =
                                std::chrono::steady_clock::now()
                                + std::min<std::chrono::seconds>(timeout, std::chrono::days(1))};
    for (const auto &[name, value] : details)
        request.details.emplace_back(name, sdk::textOf(value));
    request.calls->add(m_context);
    const Decision decision = m_service.approvals().askAndWait(m_context, std::move(request));
    if (!decision.isApproval())
        return fail(Error::Code::Refused, "{}", decision.explanation);
    return approval;
}

// Logged first, like an approval: a table without transactions keeps what is never committed.
Result<std::unique_ptr<Transaction>> HostedCall::beginUnattended()
{
    const Result<WriteTarget> target = writeTarget();
    RETURN_IF_FAILED(target);
    const ApprovalRequest request{.id = ApprovalQueue::newId(), .target = *target};
    const Decision decision = m_service.approvals().allow(
        m_context, request,
        fmt::format("By the grant {} of {}.", grant::unattendedWrite, m_extension.module));
    if (!decision.isApproval())
        return fail(Error::Code::Refused, "{}", decision.explanation);
    return m_service.database().begin(m_context, *target, request.id);
}

Result<std::unique_ptr<Transaction>> HostedCall::beginApproved()
{
    if (!m_unusedApproval && m_whyNotConfirmed.empty()) {
        // Whoever switched it off, or took the grant away, expects no write after that.
        if (requireGrant(grant::unattendedWrite) && !m_isRetired)
            return beginUnattended();
        std::ignore = requestWriteConfirmation(
            "The extension wants to write, and has not said what.", {}, defaultConfirmationTimeout);
    }
    if (!m_unusedApproval)
        return fail(Error::Code::Refused, "{}", m_whyNotConfirmed);
    const Approval approval = *std::exchange(m_unusedApproval, std::nullopt);
    return m_service.database().begin(m_context, approval.target, approval.id);
}

void HostedCall::closeDatabases()
{
    for (const auto &database : m_databases)
        database->close();
}

} // namespace countersign
