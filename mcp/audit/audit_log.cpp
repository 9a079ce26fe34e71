#include "mcp/audit/audit_log.h"

#include "mcp/audit/audit_search.h"
#include "mcp/audit/retention.h"
#include "mcp/audit/settings_changes.h"
#include "mcp/audit/write_history.h"

#include <future>

namespace countersign {
namespace {

constexpr auto batchInterval = std::chrono::milliseconds(100);
constexpr auto idleUpkeepInterval = std::chrono::hours(1);
constexpr size_t maxBacklogBytes = 64 << 20;
// Few enough that a write which waits for the log does not notice.
constexpr int upkeepEntries = 2048;
constexpr auto outlineNote = "settings";

// Returns whether there is more to do.
Result<bool> keepUp(AuditStore &store, std::optional<std::chrono::days> retention, int maxEntries)
{
    bool hasMore = false;
    const Result<> outcome = store.transact([&]() -> Result<> {
        const Result<bool> moreToPrune = retention ? prune(store, {*retention}, maxEntries) : false;
        RETURN_IF_FAILED(moreToPrune);
        const Result<bool> moreToIndex = indexForSearch(store, maxEntries);
        RETURN_IF_FAILED(moreToIndex);
        hasMore = *moreToPrune || *moreToIndex;
        return {};
    });
    return outcome.map([hasMore] { return hasMore; });
}

} // namespace

Result<std::unique_ptr<AuditLog>> AuditLog::open(const QString &path)
{
    std::unique_ptr<AuditLog> log(new AuditLog(path));
    std::promise<Result<>> opening;
    std::future<Result<>> opened = opening.get_future();
    log->m_writer = std::jthread(
        [self = log.get(), opening = std::move(opening)](const std::stop_token &stop) mutable {
            const auto store = AuditStore::open(self->m_path, AuditStore::Access::Append);
            const Result<> resumed = store ? self->resume(**store) : fail(store.error());
            opening.set_value(resumed);
            if (resumed)
                self->run(**store, stop);
        });
    RETURN_IF_FAILED(opened.get());
    return log;
}

Result<> AuditLog::resume(AuditStore &store)
{
    const Result<QVariant> outline = store.note(outlineNote);
    RETURN_IF_FAILED(outline);
    m_outline = outline->toString().toStdString();
    return settleOpenWrites(store);
}

void AuditLog::apply(const Settings &settings, const std::vector<std::string> &newDsns)
{
    std::string outline = outlineOf(settings);
    const std::scoped_lock lock(m_mutex);
    const bool isStarting = !m_retention;
    // So it is while the keychain is locked or the file is wrong, and neither is a change.
    if (isStarting && !m_outline.empty() && settings.connections.empty() && settings.clients.empty()
        && settings.extensions.empty())
        return;
    m_retention = std::chrono::days(settings.auditRetentionDays);
    if (!m_outline.empty()) {
        for (AuditEntry &change : changesBetween(m_outline, outline, newDsns)) {
            if (isStarting)
                change.detail += " Noticed at the start.";
            enqueue(std::move(change));
        }
    }
    m_outline = std::move(outline);
    m_isOutlineSaved = false;
    m_hasWork.notify_one();
}

void AuditLog::record(AuditEntry entry)
{
    const std::scoped_lock lock(m_mutex);
    enqueue(std::move(entry));
}

void AuditLog::enqueue(AuditEntry &&entry)
{
    if (m_waiting.empty())
        m_hasWork.notify_one();
    m_waitingBytes +=
        sizeof entry + entry.tool.size() + entry.statements.size() + entry.detail.size();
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

void AuditLog::setListener(std::function<void()> onWritten)
{
    const std::scoped_lock lock(m_mutex);
    m_onWritten = std::move(onWritten);
}

void AuditLog::run(AuditStore &store, const std::stop_token &stop)
{
    const auto hasBatch = [this] { return !m_waiting.empty() || !m_isOutlineSaved; };
    std::unique_lock lock(m_mutex);
    Result<bool> hasUpkeep = true;
    while (!stop.stop_requested() || hasBatch()) {
        const size_t writtenBefore = m_written;
        if (m_hasWork.wait_for(
                lock, stop, hasUpkeep.value_or(false) ? std::chrono::hours(0) : idleUpkeepInterval,
                hasBatch)) {
            m_hasWork.wait_for(lock, stop, batchInterval, [this] { return m_isUrgent; });
            if (!writeBatch(store, lock) && stop.stop_requested()) {
                qWarning("%s %zu entries are lost.", m_lastFailure.message.c_str(),
                         m_recorded - m_written);
                return;
            }
        }
        if (stop.stop_requested())
            continue;
        const auto retention = m_retention;
        // More than the batch brought, so that it never falls behind.
        const int maxEntries = upkeepEntries + int(m_written - writtenBefore);
        lock.unlock();
        const bool wasSound =
            std::exchange(hasUpkeep, keepUp(store, retention, maxEntries)).has_value();
        if (wasSound && !hasUpkeep)
            qWarning("%s Old entries are not being removed.", hasUpkeep.error().message.c_str());
        lock.lock();
    }
}

bool AuditLog::writeBatch(AuditStore &store, std::unique_lock<std::mutex> &lock)
{
    m_isUrgent = false;
    std::vector<AuditEntry> batch = std::exchange(m_waiting, {});
    const size_t batchBytes = m_waitingBytes;
    const size_t batchEnd = m_recorded;
    const std::string outline = std::exchange(m_isOutlineSaved, true) ? "" : m_outline;

    lock.unlock();
    const Result<> outcome = store.transact([&]() -> Result<> {
        if (!outline.empty())
            RETURN_IF_FAILED(store.setNote(outlineNote, QString::fromStdString(outline)));
        return store.append(batch);
    });
    if (outcome)
        batch.clear();
    lock.lock();

    m_tried = batchEnd;
    m_attempted.notify_all();
    if (!outcome) {
        m_lastFailure = outcome.error();
        m_isOutlineSaved &= outline.empty();
        m_waiting.insert(m_waiting.begin(), std::move_iterator(batch.begin()),
                         std::move_iterator(batch.end()));
        return false;
    }
    m_written = batchEnd;
    m_waitingBytes -= batchBytes;
    if (m_onWritten)
        m_onWritten();
    return true;
}

} // namespace countersign
