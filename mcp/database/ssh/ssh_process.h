#pragma once

#include "mcp/database/work_limits.h"

#include <QStringList>

#include <condition_variable>
#include <functional>
#include <thread>

namespace countersign {

// One run of ssh. It ends with this object, or with our process however that ends.
class SshProcess {
public:
    struct State {
        bool hasEnded = false;
        std::string output; // The latest that it printed.
    };

    explicit SshProcess(const QStringList &arguments);
    ~SshProcess();

    // Gives the state once `isDone` holds for it, ssh has ended, or `limits` say stop.
    [[nodiscard]] State waitUntil(const std::function<bool(const State &)> &isDone,
                                  const Limits &limits);
    void forgetOutput();

private:
    void run(const QStringList &arguments);
    void note(const QByteArray &output, bool hasEnded);

    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    State m_state;
    std::optional<qint64> m_id; // 0 if it did not start.
    std::thread m_parent;
};

} // namespace countersign
