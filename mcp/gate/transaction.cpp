#include "mcp/gate/transaction.h"

#include "mcp/audit/audit_log.h"
#include "mcp/database/result_writer.h"
#include "mcp/sql/admit.h"

namespace countersign {
namespace {

Error notUndone(const Error &reason)
{
    return {Error::Code::CommitUnknown,
            "Changes to a non-transactional table (such as MyISAM or Aria) cannot be rolled back, "
            "and may remain. "
                + reason.message};
}

} // namespace

Transaction::Transaction(const CallContext &call, std::string approvalId,
                         std::shared_ptr<Connection> connection, WriteTarget target,
                         SessionPool::Lease lease, AuditLog &audit)
    : m_call(call),
      m_approvalId(std::move(approvalId)),
      m_connection(std::move(connection)),
      m_target(std::move(target)),
      m_audit(audit),
      m_stopWithCall(call.cancellation, ForwardStop{m_stop}),
      m_lease(std::move(lease))
{
}

Transaction::~Transaction()
{
    rollBack({Error::Code::Cancelled, "The transaction was left open."});
}

Result<std::string> Transaction::query(const sql::Statement &statement,
                                       std::optional<size_t> maxBytes)
{
    return run(statement, sql::Effect::Read, maxBytes, {}).map([](Written &&result) {
        return std::move(result.json);
    });
}

Result<Transaction::Written> Transaction::write(const sql::Statement &statement,
                                                std::optional<size_t> maxBytes,
                                                const Witness &witness)
{
    return run(statement, sql::Effect::Write, maxBytes, witness);
}

Result<> Transaction::lend(const OwnWork &work)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_lease)
        return fail(m_whyEnded);
    const Result<> outcome = work(**m_lease, nextLimits());
    return outcome ? outcome : abort(outcome.error());
}

Limits Transaction::nextLimits() const
{
    Limits limits = m_connection->limits(m_stop.get_token());
    limits.start = m_sharedStart.value_or(limits.start);
    return limits;
}

Result<Transaction::Written> Transaction::run(const sql::Statement &statement, sql::Effect effect,
                                              std::optional<size_t> maxBytes,
                                              const Witness &witness)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_lease)
        return fail(m_whyEnded);
    AuditEntry record = entry({&statement, 1});
    const ConnectionSettings &settings = m_connection->settings();
    const Limits limits = nextLimits();
    ResultWriter writer(settings.maxRows, maxBytes.value_or(settings.maxResultBytes));

    const auto rowCount = sql::admit(m_target.dialect, statement, effect)
                              .and_then([&](const sql::Admitted &admitted) -> Result<long long> {
                                  if (limits.mustStop())
                                      return limits.stopReason();
                                  if (witness)
                                      return witness(admitted, writer, **m_lease, limits);
                                  if (effect == sql::Effect::Write)
                                      return (*m_lease)->write(admitted, writer, limits);
                                  RETURN_IF_FAILED((*m_lease)->read(admitted, writer, limits));
                                  return writer.rowCount();
                              });
    record.rows = rowCount.value_or(0);
    m_audit.record(record.endedWith(rowCount));
    if (!rowCount)
        return abort(rowCount.error());
    m_rowsWritten += effect == sql::Effect::Write ? *rowCount : 0;
    return Written{writer.finish(*rowCount), *rowCount};
}

Result<> Transaction::commit(std::string_view note)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_lease)
        return fail(m_whyEnded);
    // The statements are queued before this entry, so they reach the disk with it.
    if (const Result<> intent = m_audit.recordNow(entry({}).ended("committing")); !intent)
        return abort(intent.error());
    const Limits limits = m_connection->limits(m_stop.get_token());
    if (limits.mustStop())
        return abort(limits.stopReason().value());

    AuditEntry record = entry({});
    record.rows = m_rowsWritten;
    Result<> outcome = (*m_lease)->commit(limits);
    if (!outcome && (*m_lease)->keptWrites())
        outcome = fail(notUndone(outcome.error()));
    m_lease.reset();
    if (!outcome)
        m_whyEnded = outcome.error();
    m_audit.record(outcome ? record.ended("committed", note) : record.ended(outcome.error()));
    return outcome;
}

void Transaction::rollBack(const Error &reason)
{
    m_stop.request_stop();
    const std::scoped_lock lock(m_mutex);
    if (m_lease)
        abort(reason);
}

AuditEntry Transaction::entry(std::span<const sql::Statement> statements) const
{
    AuditEntry entry = AuditEntry::of(m_call, m_connection->settings().name, statements);
    entry.approvalId = m_approvalId;
    return entry;
}

tl::unexpected<Error> Transaction::abort(const Error &reason)
{
    (*m_lease)->rollback();
    const bool keptWrites = (*m_lease)->keptWrites();
    m_lease.reset();
    if (keptWrites) {
        m_whyEnded = notUndone(reason);
        m_audit.record(entry({}).ended(m_whyEnded));
        return fail(m_whyEnded);
    }
    m_whyEnded = {reason.code, "The transaction was rolled back. " + reason.message};
    m_audit.record(entry({}).ended("rolled back", reason.message));
    return fail(reason);
}

} // namespace countersign
