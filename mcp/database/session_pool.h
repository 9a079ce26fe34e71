#pragma once

#include "mcp/database/engine.h"

#include <condition_variable>
#include <functional>
#include <mutex>

namespace countersign {

class SessionPool : public std::enable_shared_from_this<SessionPool> {
public:
    using Opener = std::function<Result<std::unique_ptr<Session>>(SessionOptions, const Limits &)>;

    // Gives its session back when it ends, with any open transaction rolled back and no role.
    class Lease {
    public:
        Lease(Lease &&) noexcept = default;
        Lease &operator=(Lease &&) = delete;
        ~Lease();

        Session &operator*() const { return *m_session; }
        Session *operator->() const { return m_session.get(); }
        [[nodiscard]] bool wasIdle() const { return m_wasIdle; }

    private:
        friend class SessionPool;
        Lease(std::shared_ptr<SessionPool> pool, const SessionOptions &kind);

        std::shared_ptr<SessionPool> m_pool;
        std::unique_ptr<Session> m_session;
        SessionOptions m_kind;
        bool m_wasIdle = false;
    };

    SessionPool(size_t capacity, Opener open);

    // Waits for a free place if all are taken.
    [[nodiscard]] Result<Lease> lease(const SessionOptions &kind, const Limits &limits);
    void closeIdle();

private:
    struct Idle {
        std::unique_ptr<Session> session;
        SessionOptions kind;
    };

    void giveBack(std::unique_ptr<Session> session, const SessionOptions &kind);

    const size_t m_capacity;
    const Opener m_open;
    std::mutex m_mutex;
    std::condition_variable_any m_freed;
    std::vector<Idle> m_idle;
    size_t m_leased = 0;
};

} // namespace countersign
