#pragma once

#include "mcp/audit/audit_store.h"
#include "ui/state/app_state.h"

namespace countersign::ui {

// Reads the audit log off the GUI thread. Starting again, or destroying this, stops the last
// reading and drops its result.
class LogReader final : public QObject {
public:
    explicit LogReader(AppState &state) : m_state(state) {}
    ~LogReader() override { stop(); }

    // `work` takes an AuditStore and a stop token, and returns a Result for `done`.
    template <typename Work, typename Done>
    void start(const Work &work, const Done &done)
    {
        stop();
        m_stop = {};
        m_isBusy = true;
        const std::stop_token token = m_stop.get_token();
        const auto read = [path = m_state.home().auditFile(), work, token] {
            return AuditStore::open(path, AuditStore::Access::Read)
                .and_then([&](const auto &store) { return work(*store, token); });
        };
        m_state.inBackground(this, read, [this, done, token](const auto &result) {
            if (token.stop_requested())
                return;
            m_isBusy = false;
            done(result);
        });
    }

    void stop()
    {
        m_stop.request_stop();
        m_isBusy = false;
    }

    [[nodiscard]] bool isBusy() const { return m_isBusy; }

private:
    AppState &m_state;
    std::stop_source m_stop;
    bool m_isBusy = false;
};

} // namespace countersign::ui
