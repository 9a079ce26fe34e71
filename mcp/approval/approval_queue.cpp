#include "mcp/approval/approval_queue.h"

#include "mcp/audit/audit_log.h"
#include "mcp/audit/write_history.h"
#include "mcp/base/crypto.h"
#include "mcp/preview/preview.h"

#include <future>

namespace countersign {
namespace {

using Kind = Decision::Kind;

Decision quitting()
{
    return {Kind::Denied, "Countersign quit before the write was approved."};
}

size_t linesIn(const sql::Statement &statement)
{
    size_t lines = std::ranges::count(statement.text, '\n');
    for (const sql::Value &param : statement.params) {
        if (const auto *text = std::get_if<std::string>(&param))
            lines += std::ranges::count(*text, '\n');
    }
    return lines;
}

std::optional<Decision> refusalOfSize(const ApprovalRequest &request)
{
    size_t descriptionBytes = request.description.size();
    for (const auto &[name, value] : request.details)
        descriptionBytes += name.size() + value.size() + 16; // Each row costs, even an empty one.
    size_t lines = 0;
    for (const sql::Statement &statement : request.statements)
        lines += linesIn(statement);
    if (descriptionBytes > maxDescriptionBytes)
        return Decision{
            Kind::Refused,
            fmt::format("The reason and its details are longer than {} KiB. Shorten them.",
                        maxDescriptionBytes >> 10)};
    if (lines > maxStatementLines)
        return Decision{
            Kind::Refused,
            fmt::format("The SQL and its parameters have more than {} lines. Split the write.",
                        maxStatementLines)};
    return std::nullopt;
}

AuditEntry firstEntryOf(const CallContext &call, const ApprovalRequest &request)
{
    const sql::Dialect dialect = request.target.dialect;
    AuditEntry entry = AuditEntry::of(call, request.target.connection, request.statements);
    entry.approvalId = request.id;
    entry.tag = std::make_shared<const WriteTag>(
        WriteTag{ownerOf(*call.caller), fingerprintOf(request),
                 dialect == sql::Dialect::Sqlite || dialect == sql::Dialect::PostgreSql});
    return entry;
}

void shortenForLaterSteps(AuditEntry &entry)
{
    entry.statements = "[]";
    entry.tag.reset();
}

} // namespace

std::string fingerprintOf(const ApprovalRequest &request)
{
    if (!request.undoes.empty())
        return fingerprintOfUndo(request.undoes);
    if (request.statements.empty())
        return {};
    // A warning must not tell one role what another has written.
    return fingerprintOf(request.target.connection, request.target.location + request.role,
                         request.statements);
}

ApprovalQueue::ApprovalQueue(Approver &approver, EventLoop &loop, AuditLog &audit)
    : m_approver(approver), m_loop(loop), m_audit(audit)
{
}

std::string ApprovalQueue::newId()
{
    return "w_" + randomHex(8);
}

void ApprovalQueue::ask(const CallContext &call, ApprovalRequest request,
                        Approver::Decide onDecision)
{
    auto waiting = std::make_unique<Waiting>();
    waiting->entry = firstEntryOf(call, request);
    waiting->onDecision = std::move(onDecision);
    std::optional<Decision> refusal = refusalOfSize(request);
    std::unique_lock lock(m_mutex);
    refusal = refusal ? refusal : refusalOf(request.client);
    if (refusal) {
        conclude(*waiting, *refusal);
        return;
    }
    m_audit.record(AuditEntry(waiting->entry).ended("asked", request.description));
    shortenForLaterSteps(waiting->entry);
    waiting->round = ++m_rounds;
    waiting->awaitsPreview = request.awaitsPreview;

    // Posted, so that neither a canceller nor the window ever waits for this lock.
    const auto decide = [this, id = request.id, round = m_rounds](const Decision &decision) {
        m_loop.post([this, id, round, decision] { settle(id, round, decision); });
    };
    const auto timeLeft = request.deadline - std::chrono::steady_clock::now();
    waiting->timeout =
        m_loop.after(std::chrono::ceil<std::chrono::milliseconds>(timeLeft), [decide] {
            decide({Kind::Expired,
                    "Nobody approved the write in time. Ask the person before you send it again."});
        });
    waiting->onCancel.emplace(call.cancellation,
                              [decide] { decide({Kind::Cancelled, "The call was cancelled."}); });
    m_waiting.emplace(request.id, std::move(waiting));
    lock.unlock();

    // A long statement takes a while to show, and the request may end meanwhile.
    const auto shown = std::make_shared<const ApprovalRequest>(std::move(request));
    m_approver.show(shown, decide);
    lock.lock();
    if (!m_waiting.contains(shown->id))
        m_approver.dismiss(shown->id);
}

void ApprovalQueue::fillIn(const std::string &id, std::shared_ptr<const Preview> preview)
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_waiting.find(id);
    if (found == m_waiting.end())
        return;
    Waiting &waiting = *found->second;
    waiting.awaitsPreview = false;
    waiting.preview = preview;
    AuditEntry entry = waiting.entry;
    std::string summary = preview->headline + ".";
    for (const std::string &warning : preview->warnings)
        summary += " " + warning;
    m_audit.record(entry.ended("previewed", summary));
    m_approver.fillIn(id, std::move(preview));
}

Decision ApprovalQueue::askAndWait(const CallContext &call, ApprovalRequest request)
{
    const auto decided = std::make_shared<std::promise<Decision>>();
    std::future<Decision> decision = decided->get_future();
    ask(call, std::move(request),
        [decided](Decision made) { decided->set_value(std::move(made)); });
    return decision.get();
}

Decision ApprovalQueue::allow(const CallContext &call, const ApprovalRequest &request,
                              std::string_view why)
{
    AuditEntry entry = firstEntryOf(call, request);
    std::optional<Decision> refusal = refusalOfSize(request);
    if (const std::scoped_lock lock(m_mutex); m_isClosed)
        refusal = quitting();
    if (refusal) {
        m_audit.record(entry.ended(refusal->name(), refusal->explanation));
        return *refusal;
    }
    m_audit.record(AuditEntry(entry).ended("allowed", why));
    return onceLogged(std::move(entry), Decision::approvedByPerson());
}

void ApprovalQueue::close()
{
    const std::scoped_lock lock(m_mutex);
    m_isClosed = true;
    for (const auto &[id, waiting] : std::exchange(m_waiting, {})) {
        m_approver.dismiss(id);
        conclude(*waiting, quitting());
    }
}

std::optional<Decision> ApprovalQueue::refusalOf(const std::string &client) const
{
    if (m_isClosed)
        return quitting();
    const auto isClients = [&client](const auto &item) {
        return item.second->entry.client == client;
    };
    if (size_t(std::ranges::count_if(m_waiting, isClients)) < maxWaitingApprovalsPerClient)
        return std::nullopt;
    return Decision{
        Kind::Refused,
        fmt::format("This client has {} writes waiting for approval, which is the limit. "
                    "Wait until some are decided.",
                    maxWaitingApprovalsPerClient)};
}

void ApprovalQueue::settle(const std::string &id, size_t round, Decision decision)
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_waiting.find(id);
    if (found == m_waiting.end() || found->second->round != round)
        return;
    Waiting &waiting = *found->second;
    const Preview *preview = waiting.preview.get();
    if (decision.isApproval() && (waiting.awaitsPreview || (preview && preview->isRefused)))
        return;
    decision.takesAnyRows &= preview && preview->offersAnyRows;
    decision.grantsAllowance &= preview && preview->offersAllowance;
    if (decision.isApproval() && decision.takesAnyRows) {
        decision.explanation += decision.explanation.empty() ? "" : " ";
        decision.explanation += "For whichever rows match.";
    }
    m_approver.dismiss(id);
    conclude(waiting, decision);
    m_waiting.erase(found);
}

Decision ApprovalQueue::onceLogged(AuditEntry entry, Decision decision)
{
    // Before anything runs, since not every table and statement can be rolled back.
    const Result<> logged = decision.isApproval() ? m_audit.flush() : Result<>();
    if (logged)
        return decision;
    shortenForLaterSteps(entry);
    m_audit.record(entry.ended(logged.error()));
    return {Kind::Refused, logged.error().message};
}

void ApprovalQueue::conclude(Waiting &waiting, const Decision &decision)
{
    m_audit.record(AuditEntry(waiting.entry).ended(decision.name(), decision.explanation));
    m_loop.post([this, entry = std::move(waiting.entry), onDecision = std::move(waiting.onDecision),
                 decision] { onDecision(onceLogged(entry, decision)); });
}

} // namespace countersign
