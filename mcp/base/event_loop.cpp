#include "mcp/base/event_loop.h"

#include <QtGlobal>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <list>
#include <mutex>
#include <thread>

namespace countersign {

namespace asio = boost::asio;

class EventLoop::Threads {
public:
    asio::io_context context;

    Threads()
    {
        const std::scoped_lock lock(m_mutex);
        while (m_threads.size() < standingThreads)
            spawn();
    }

    void enterTask()
    {
        const std::scoped_lock lock(m_mutex);
        if (++m_busy >= m_threads.size() && !context.stopped())
            spawn();
    }

    void leaveTask()
    {
        const std::scoped_lock lock(m_mutex);
        --m_busy;
    }

    void stop()
    {
        std::list<std::jthread> joining;
        std::jthread retired;
        const std::scoped_lock lock(m_mutex);
        context.stop();
        joining.swap(m_threads);
        retired.swap(m_retired);
    }

private:
    static constexpr size_t standingThreads = 2;
    using Slot = std::list<std::jthread>::iterator;

    void spawn()
    {
        const bool isStanding = m_threads.size() < standingThreads;
        const auto slot = m_threads.emplace(m_threads.end());
        *slot = std::jthread([this, slot, isStanding] {
            if (isStanding)
                context.run();
            else
                serveWhileNeeded(slot);
        });
    }

    void serveWhileNeeded(Slot slot)
    {
        for (;;) {
            context.run_for(std::chrono::seconds(20));
            std::jthread earlier; // Joined once the lock is free.
            const std::scoped_lock lock(m_mutex);
            if (context.stopped())
                return;
            if (m_threads.size() > m_busy + standingThreads) {
                earlier = std::exchange(m_retired, std::move(*slot));
                m_threads.erase(slot);
                return;
            }
        }
    }

    asio::executor_work_guard<asio::io_context::executor_type> m_keepRunning{
        context.get_executor()};
    std::mutex m_mutex;
    std::list<std::jthread> m_threads;
    std::jthread m_retired;
    size_t m_busy = 0;
};

EventLoop::EventLoop() : m_threads(std::make_unique<Threads>()) {}

EventLoop::~EventLoop()
{
    stop();
}

void EventLoop::post(Task task)
{
    asio::post(context(), [this, task = std::move(task)] { runHere(task); });
}

void EventLoop::runHere(const Task &task)
{
    m_threads->enterTask();
    try {
        task();
    } catch (const std::exception &error) {
        // One failed task must not take the dialogs and every other call with it.
        qWarning("A server task failed: %s", error.what());
    }
    m_threads->leaveTask();
}

EventLoop::Timer EventLoop::after(std::chrono::milliseconds delay, Task task)
{
    auto timer = std::make_shared<asio::steady_timer>(context(), delay);
    timer->async_wait([this, task = std::move(task)](boost::system::error_code cancelled) {
        if (!cancelled)
            runHere(task);
    });
    return timer;
}

void EventLoop::stop()
{
    m_threads->stop();
}

asio::io_context &EventLoop::context()
{
    return m_threads->context;
}

} // namespace countersign
