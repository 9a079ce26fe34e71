#include "mcp/approval/write_desk.h"

#include "mcp/base/text.h"

namespace countersign {
namespace {

constexpr size_t finishedWritesKept = 1000;
constexpr size_t resultBytesInList = 2048;

} // namespace

// A call that waits for a write's outcome.
struct WriteDesk::Waiter {
    Reply reply;
    std::stop_token cancellation;
    EventLoop::Timer patience;
    std::optional<std::stop_callback<Task>> onCancel;
};

struct WriteDesk::Write {
    std::string id = ApprovalQueue::newId();
    std::stop_source stop;
    CallContext call; // The first caller's, but cancelled only through `stop`.
    WriteTarget target;
    std::vector<sql::Statement> statements;

    std::vector<std::shared_ptr<Waiter>> waiters;
    bool wasReportedPending = false; // From then on, no cancel withdraws it.
    std::optional<WriteOutcome> outcome;
};

WriteDesk::WriteDesk(DatabaseAccess &database, ApprovalQueue &approvals, EventLoop &loop)
    : m_database(database), m_approvals(approvals), m_loop(loop)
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
    const Result<WriteTarget> target =
        m_database.checkWrite(call, order.connection, order.statements);
    if (!target) {
        reply(WriteOutcome::refused(target.error()));
        return;
    }

    std::unique_lock lock(m_mutex);
    const auto same = std::ranges::find_if(m_open, [&](const auto &open) {
        return open->call.caller->isSameAs(*call.caller) && open->target == *target
               && open->statements == order.statements && !open->stop.stop_requested();
    });
    if (same != m_open.end()) {
        wait(std::move(lock), std::shared_ptr(*same), call, std::move(reply));
        return;
    }

    const auto write = m_open.emplace_back(std::make_shared<Write>());
    write->call = {call.caller, call.endpoint, call.transport, call.operation,
                   write->stop.get_token()};
    write->target = *target;
    write->statements = order.statements;
    ApprovalRequest request{.id = write->id,
                            .client = call.caller->name,
                            .tool = call.operation,
                            .target = *target,
                            .description = std::move(order.reason),
                            .statements = std::move(order.statements),
                            .deadline = std::chrono::steady_clock::now() + m_untilExpired};
    wait(std::move(lock), write, call, std::move(reply));
    m_approvals.ask(write->call, std::move(request), [this, write](const Decision &decision) {
        finish(write, decision.isApproval() ? execute(*write)
                                            : WriteOutcome::notApproved(write->id, decision));
    });
}

void WriteDesk::awaitStatus(const CallContext &call, std::string_view id, Reply reply)
{
    const auto isWanted = [&](const auto &write) {
        return write->id == trimmed(id) && write->call.caller->isSameAs(*call.caller);
    };
    std::unique_lock lock(m_mutex);
    if (const auto open = std::ranges::find_if(m_open, isWanted); open != m_open.end()) {
        wait(std::move(lock), std::shared_ptr(*open), call, std::move(reply));
        return;
    }
    const auto finished = std::ranges::find_if(m_finished, isWanted);
    const WriteOutcome outcome =
        finished != m_finished.end()
            ? *(*finished)->outcome
            : WriteOutcome::failed({}, {Error::Code::CommitUnknown,
                                        "No write of this client has that approval_id; "
                                        "Countersign may have restarted since."});
    lock.unlock();
    reply(outcome);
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
    waiter->patience = m_loop.after(m_untilPending, [stop] { stop(false); });
    // Outside the lock: if the call is cancelled already, the callback runs right here.
    lock.unlock();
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
    waiter->reply(WriteOutcome::pending(write.id));
}

WriteOutcome WriteDesk::execute(const Write &write)
{
    const auto transaction = m_database.begin(write.call, write.target, write.id);
    if (!transaction)
        return WriteOutcome::failed(write.id, transaction.error());

    (*transaction)->shareTimeLimit();
    const bool isList = write.statements.size() > 1;
    std::vector<Transaction::Written> results;
    for (const sql::Statement &statement : write.statements) {
        auto written =
            (*transaction)
                ->write(statement, isList ? std::optional(resultBytesInList) : std::nullopt);
        if (!written) {
            if (isList)
                written.error().message.insert(0,
                                               fmt::format("Statement {}: ", results.size() + 1));
            return WriteOutcome::failed(write.id, written.error());
        }
        results.push_back(std::move(*written));
    }
    const Result<> committed = (*transaction)->commit();
    return committed ? WriteOutcome::committed(write.id, results)
                     : WriteOutcome::failed(write.id, committed.error());
}

void WriteDesk::finish(const std::shared_ptr<Write> &write, const WriteOutcome &outcome)
{
    std::unique_lock lock(m_mutex);
    std::erase(m_open, write);
    write->outcome = outcome;
    write->statements.clear();
    m_finished.push_front(write);
    if (m_finished.size() > finishedWritesKept)
        m_finished.pop_back();
    const auto waiters = std::exchange(write->waiters, {});
    lock.unlock();
    for (const auto &waiter : waiters)
        waiter->reply(outcome);
}

} // namespace countersign
