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
    [[nodiscard]] static Result<std::unique_ptr<AuditLog>> open(const QString &path);

    // Follows the settings in force. `newDsns` names connections whose stored DSN has changed.
    void apply(const Settings &settings, const std::vector<std::string> &newDsns);

    // On disk within a second.
    void record(AuditEntry entry);
    // On disk when it returns.
    [[nodiscard]] Result<> recordNow(AuditEntry entry);
    // Waits until all that was recorded has been tried.
    [[nodiscard]] Result<> flush();
    // Fails while too much is waiting to be written.
    [[nodiscard]] Result<> checkBacklog();

private:
    AuditLog() = default;
    void writeBatches(AuditStore &store, const std::stop_token &stop);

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
    std::jthread m_writer;
};

} // namespace countersign
