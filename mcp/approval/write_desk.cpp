#include "mcp/approval/write_desk.h"

#include "mcp/access/window_client.h"
#include "mcp/approval/repeat_watch.h"
#include "mcp/approval/undo_plan.h"
#include "mcp/audit/audit_log.h"
#include "mcp/audit/write_history.h"
#include "mcp/base/text.h"

namespace countersign {
namespace {

constexpr size_t finishedWritesKept = 1000;

std::shared_ptr<const Caller> thePerson()
{
    static const auto person = std::make_shared<const Caller>(
        Caller{.name = windowClientName, .scopes = {std::string(scope::write)}});
    return person;
}

bool needsNoLook(const Preview &preview)
{
    return preview.offersAllowance && preview.warnings.empty() && !preview.isRefused
           && preview.nameToType.empty()
           && std::ranges::all_of(preview.sections, &std::string::empty,
                                  &Preview::Section::whyUnavailable);
}

} // namespace

// A call that waits for a write's outcome.
struct WriteDesk::Waiter {
    Reply reply;
    std::stop_token cancellation;
    EventLoop::Timer patience;
    std::optional<std::stop_callback<Task>> onCancel;
};

struct WriteDesk::Write {
    std::stop_source stop;
    CallContext call; // The first caller's, but cancelled only through `stop`.
    ApprovalRequest request;
    std::shared_ptr<WritePlan> plan;
    RepeatWatch repeats;

    std::vector<std::shared_ptr<Waiter>> waiters;
    bool wasReportedPending = false; // From then on, no cancel withdraws it.
};

WriteDesk::WriteDesk(DatabaseAccess &database, ApprovalQueue &approvals, Allowances &allowances,
                     UndoStore &undo, AuditLog &audit, EventLoop &loop)
    : m_database(database),
      m_approvals(approvals),
      m_allowances(allowances),
      m_undo(undo),
      m_audit(audit),
      m_loop(loop)
{
}

void WriteDesk::setPatience(std::chrono::seconds untilPending, std::chrono::seconds untilExpired)
{
    const std::scoped_lock lock(m_mutex);
    m_untilPending = untilPending;
    m_untilExpired = untilExpired;
}

void WriteDesk::submit(const CallContext &call, WriteOrder order, Reply reply)
{
    Result<PlannedWrite> planned = planWrite(m_database, m_undo, call, order);
    if (!planned)
        return reply(WriteOutcome::refused(planned.error()));
    open(call, std::move(*planned),
         {.description = std::move(order.reason), .statements = std::move(order.statements)},
         std::move(reply));
}

void WriteDesk::undo(const std::string &id, Reply reply)
{
    const CallContext call{.caller = thePerson(), .transport = "window", .operation = "undo"};
    Result<PlannedWrite> planned = planUndo(m_database, m_undo, call, id);
    if (!planned) {
        if (!*call.isAudited)
            m_audit.record(AuditEntry::of(call).ended(planned.error()));
        return reply(WriteOutcome::refused(planned.error()));
    }
    open(call, std::move(*planned), {.description = "Undo of " + id, .undoes = id},
         std::move(reply));
}

void WriteDesk::open(const CallContext &call, PlannedWrite planned, ApprovalRequest request,
                     Reply reply)
{
    std::unique_lock lock(m_mutex);
    const auto same = std::ranges::find_if(m_open, [&](const auto &open) {
        return open->call.caller->isSameAs(*call.caller) && open->request.target == planned.target
               && open->request.statements == request.statements
               && open->request.undoes == request.undoes && !open->stop.stop_requested();
    });
    if (same != m_open.end()) {
        AuditEntry entry = AuditEntry::of(call, planned.target.connection);
        entry.approvalId = (*same)->request.id;
        m_audit.record(entry.ended("joined"));
        return wait(std::move(lock), std::shared_ptr(*same), call, std::move(reply));
    }

    const auto write = m_open.emplace_back(std::make_shared<Write>());
    write->call = {call.caller, call.endpoint, call.transport, call.operation,
                   write->stop.get_token()};
    write->plan = std::move(planned.plan);
    write->request = std::move(request);
    write->request.id = ApprovalQueue::newId();
    write->request.client = call.caller->name;
    write->request.role = databaseRoleOf(*call.caller).value_or("");
    write->request.tool = call.operation;
    write->request.target = std::move(planned.target);
    write->request.awaitsPreview = true;
    wait(std::move(lock), write, call, std::move(reply));
    m_loop.post([this, write] { review(write); });
}

void WriteDesk::review(const std::shared_ptr<Write> &write)
{
    const auto findAllowance = [&] {
        return m_allowances.find(*write->call.caller, write->request.target);
    };
    std::shared_ptr<const Preview> preview = findAllowance() ? previewOf(*write) : nullptr;
    // Again, since it may have been revoked meanwhile.
    const std::optional<std::string> allowance = findAllowance();
    if (!preview || !allowance || !needsNoLook(*preview))
        return ask(write, std::move(preview));

    const std::string why = fmt::format("By the allowance given with {}. {}. {}", *allowance,
                                        preview->headline, write->request.description);
    execute(write, m_approvals.allow(write->call, write->request, trimmed(why)));
}

void WriteDesk::ask(const std::shared_ptr<Write> &write, std::shared_ptr<const Preview> preview)
{
    ApprovalRequest request = write->request;
    {
        const std::scoped_lock lock(m_mutex);
        request.deadline = std::chrono::steady_clock::now() + m_untilExpired;
    }
    m_approvals.ask(write->call, std::move(request), [this, write](const Decision &decision) {
        if (decision.isApproval() && decision.grantsAllowance)
            m_allowances.grant(write->request.id, write->call.caller, write->request.target);
        execute(write, decision);
    });
    m_approvals.fillIn(write->request.id, preview ? std::move(preview) : previewOf(*write));
}

std::shared_ptr<const Preview> WriteDesk::previewOf(Write &write)
{
    Preview preview = write.plan->preview(write.call);
    preview.offersAllowance &= write.request.target.environment != Environment::Production;
    if (std::string warning = write.repeats.warning(m_audit, write.request); !warning.empty())
        preview.warnings.insert(preview.warnings.begin(), std::move(warning));
    return std::make_shared<const Preview>(std::move(preview));
}

void WriteDesk::execute(const std::shared_ptr<Write> &write, const Decision &decision)
{
    const std::string &id = write->request.id;
    if (!decision.isApproval())
        return finish(write, WriteOutcome::notApproved(id, decision));
    // Another client's request for the same may have been approved while this one waited.
    if (!decision.isUnconfirmed && write->repeats.hasNews(m_audit, write->request))
        return ask(write, nullptr);
    const auto results = write->plan->execute(write->call, id, decision);
    // So that the log knows what the agent is told. If it fails, the agent must still be told.
    std::ignore = m_audit.flush();
    if (!results && results.error().code == Error::Code::Conflict)
        return ask(write, nullptr);
    finish(write, results ? WriteOutcome::committed(id, *results)
                          : WriteOutcome::failed(id, results.error()));
}

void WriteDesk::awaitStatus(const CallContext &call, std::string_view id, Reply reply)
{
    id = trimmed(id);
    std::unique_lock lock(m_mutex);
    const auto open = std::ranges::find_if(m_open, [&](const auto &write) {
        return write->request.id == id && write->call.caller->isSameAs(*call.caller);
    });
    if (open != m_open.end())
        return wait(std::move(lock), std::shared_ptr(*open), call, std::move(reply));
    const auto finished = std::ranges::find_if(m_finished, [&](const Finished &write) {
        return write.id == id && write.caller->isSameAs(*call.caller);
    });
    const auto outcome =
        finished != m_finished.end() ? std::optional(finished->outcome) : std::nullopt;
    lock.unlock();
    reply(outcome ? *outcome : recall(std::string(id), *call.caller));
}

WriteOutcome WriteDesk::recall(const std::string &id, const Caller &caller) const
{
    const Result<LoggedWrite> write =
        AuditStore::open(m_audit.path(), AuditStore::Access::Read).and_then([&](const auto &store) {
            return findOwnWrite(*store, id, caller);
        });
    return write ? WriteOutcome::recalled(*write)
                 : WriteOutcome::failed({}, {Error::Code::CommitUnknown, write.error().message});
}

void WriteDesk::cancelWritesOf(
    const std::function<bool(const std::shared_ptr<const Caller> &)> &matches)
{
    std::unique_lock lock(m_mutex);
    const std::vector<std::shared_ptr<Write>> open = m_open;
    lock.unlock();
    for (const auto &write : open) {
        if (matches(write->call.caller))
            write->stop.request_stop();
    }
}

void WriteDesk::wait(std::unique_lock<std::mutex> lock, const std::shared_ptr<Write> &write,
                     const CallContext &call, Reply reply)
{
    const auto waiter = write->waiters.emplace_back(std::make_shared<Waiter>());
    const auto stop = [this, write, weak = std::weak_ptr(waiter)](bool wasCancelled) {
        if (const auto alive = weak.lock())
            stopWaiting(*write, alive, wasCancelled);
    };
    waiter->reply = std::move(reply);
    waiter->cancellation = call.cancellation;
    if (write->request.undoes.empty())
        waiter->patience = m_loop.after(m_untilPending, [stop] { stop(false); });
    // Outside the lock: if the call is cancelled already, the callback runs right here.
    lock.unlock();
    write->request.calls->add(call);
    waiter->onCancel.emplace(call.cancellation, [stop] { stop(true); });
}

void WriteDesk::stopWaiting(Write &write, const std::shared_ptr<Waiter> &waiter, bool wasCancelled)
{
    std::unique_lock lock(m_mutex);
    if (!contains(write.waiters, waiter))
        return;
    const bool isStillWanted =
        write.wasReportedPending || std::ranges::any_of(write.waiters, [](const auto &other) {
            return !other->cancellation.stop_requested();
        });
    if (!isStillWanted) {
        // The waiter stays, to hear whether this came in time.
        lock.unlock();
        write.stop.request_stop();
        return;
    }
    std::erase(write.waiters, waiter);
    write.wasReportedPending |= !wasCancelled;
    lock.unlock();
    waiter->reply(WriteOutcome::pending(write.request.id));
}

void WriteDesk::finish(const std::shared_ptr<Write> &write, const WriteOutcome &outcome)
{
    std::unique_lock lock(m_mutex);
    std::erase(m_open, write);
    m_finished.push_front({write->request.id, write->call.caller, outcome});
    if (m_finished.size() > finishedWritesKept)
        m_finished.pop_back();
    const auto waiters = std::exchange(write->waiters, {});
    lock.unlock();
    write->stop.request_stop(); // Its preview may still be running.
    for (const auto &waiter : waiters)
        waiter->reply(outcome);
}

} // namespace countersign
