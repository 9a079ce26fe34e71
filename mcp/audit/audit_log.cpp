#include "mcp/audit/audit_log.h"

#include "mcp/audit/audit_store.h"

#include <future>

namespace countersign {
namespace {

constexpr auto batchInterval = std::chrono::milliseconds(100);
constexpr size_t maxBacklogBytes = 64 << 20;

} // namespace

Result<std::unique_ptr<AuditLog>> AuditLog::open(const QString &path)
{
    std::unique_ptr<AuditLog> log(new AuditLog);
    std::promise<Result<>> opening;
    std::future<Result<>> opened = opening.get_future();
    log->m_writer = std::jthread([self = log.get(), path, opening = std::move(opening)](
                                     const std::stop_token &stop) mutable {
        const auto store = AuditStore::open(path, AuditStore::Access::Append);
        opening.set_value(store ? Result<>() : fail(store.error()));
        if (store)
            self->writeBatches(**store, stop);
    });
    RETURN_IF_FAILED(opened.get());
    return log;
}

void AuditLog::apply(const Settings &, const std::vector<std::string> &) {}

void AuditLog::record(AuditEntry entry)
{
    const std::scoped_lock lock(m_mutex);
    if (m_waiting.empty())
        m_hasWork.notify_one();
    m_waitingBytes += sizeof entry + entry.statements.size() + entry.detail.size();
    m_waiting.push_back(std::move(entry));
    ++m_recorded;
}

Result<> AuditLog::recordNow(AuditEntry entry)
{
    record(std::move(entry));
    return flush();
}

Result<> AuditLog::flush()
{
    std::unique_lock lock(m_mutex);
    const size_t position = m_recorded;
    m_isUrgent = true;
    m_hasWork.notify_one();
    m_attempted.wait(lock, [&] { return m_tried >= position; });
    if (m_written < position)
        return fail(m_lastFailure);
    return {};
}

Result<> AuditLog::checkBacklog()
{
    const std::scoped_lock lock(m_mutex);
    if (m_waitingBytes > maxBacklogBytes)
        return fail(m_lastFailure);
    return {};
}

void AuditLog::writeBatches(AuditStore &store, const std::stop_token &stop)
{
    std::unique_lock lock(m_mutex);
    while (m_hasWork.wait(lock, stop, [this] { return !m_waiting.empty(); })) {
        m_hasWork.wait_for(lock, stop, batchInterval, [this] { return m_isUrgent; });
        m_isUrgent = false;
        std::vector<AuditEntry> batch = std::exchange(m_waiting, {});
        const size_t batchBytes = m_waitingBytes;
        const size_t batchEnd = m_recorded;

        lock.unlock();
        const Result<> outcome = store.append(batch);
        if (outcome)
            batch.clear();
        lock.lock();

        m_tried = batchEnd;
        m_attempted.notify_all();
        if (outcome) {
            m_written = batchEnd;
            m_waitingBytes -= batchBytes;
            continue;
        }
        m_lastFailure = outcome.error();
        if (stop.stop_requested()) {
            qWarning("%s %zu entries are lost.", m_lastFailure.message.c_str(),
                     m_recorded - m_written);
            return;
        }
        m_waiting.insert(m_waiting.begin(), std::move_iterator(batch.begin()),
                         std::move_iterator(batch.end()));
    }
}

} // namespace countersign
