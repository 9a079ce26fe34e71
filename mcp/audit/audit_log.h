#pragma once

#include "mcp/audit/audit_entry.h"

#include <QString>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace countersign {

class AuditStore;
struct Settings;

// Takes entries from any thread, and has one thread write them in batches. None is ever dropped
// while the server runs: if the store fails, entries wait and calls are refused.
class AuditLog {
public:
    // Also says, of each write that the last run left open, what became of it.
    [[nodiscard]] static Result<std::unique_ptr<AuditLog>> open(const QString &path);

    // For readers, who open an AuditStore of their own.
    [[nodiscard]] const QString &path() const { return m_path; }

    // Records how the settings in force differ from the last, even those of an earlier run.
    // `newDsns` names connections whose stored DSN has changed.
    void apply(const Settings &settings, const std::vector<std::string> &newDsns);

    // On disk within a second.
    void record(AuditEntry entry);
    // On disk when it returns.
    [[nodiscard]] Result<> recordNow(AuditEntry entry);
    // Waits until all that was recorded has been tried.
    [[nodiscard]] Result<> flush();
    // Fails while too much is waiting to be written.
    [[nodiscard]] Result<> checkBacklog();

    // Told of each batch, on the log's thread and under its lock. There is one at most.
    void setListener(std::function<void()> onWritten);

private:
    explicit AuditLog(QString path) : m_path(std::move(path)) {}
    [[nodiscard]] Result<> resume(AuditStore &store);
    void enqueue(AuditEntry &&entry);
    void run(AuditStore &store, const std::stop_token &stop);
    [[nodiscard]] bool writeBatch(AuditStore &store, std::unique_lock<std::mutex> &lock);

    const QString m_path;
    std::mutex m_mutex;
    std::condition_variable_any m_hasWork;
    std::condition_variable m_attempted;
    std::vector<AuditEntry> m_waiting;
    size_t m_waitingBytes = 0;
    size_t m_recorded = 0;
    size_t m_tried = 0;
    size_t m_written = 0;
    bool m_isUrgent = false;
    Error m_lastFailure{Error::Code::Unavailable, "The audit log cannot keep up. Try again."};
    std::function<void()> m_onWritten;

    std::string m_outline; // Of the settings that the last recorded change led to.
    bool m_isOutlineSaved = true;
    std::optional<std::chrono::days> m_retention; // Nothing until settings are applied.
    std::jthread m_writer;
};

} // namespace countersign
