#include "mcp/base/event_loop.h"

#include "mcp/base/descriptor.h"

#include <QtGlobal>

#include <atomic>
#include <deque>
#include <list>
#include <malloc.h>
#include <map>
#include <mutex>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <thread>

namespace countersign {

// Every free thread waits in the kernel, which wakes one for each event. Asio and its kin let one
// thread wait and have it wake a successor, which costs a fifth of a one-row call.
class EventLoop::Threads : public std::enable_shared_from_this<Threads> {
public:
    void start()
    {
        if (!m_poller || !m_alwaysReady || !m_alarm)
            qFatal("The server cannot start: %s", qPrintable(qt_error_string()));
        // By default each thread gets a heap of its own, and keeps the largest reply's worth in it.
        mallopt(M_ARENA_MAX, int(std::thread::hardware_concurrency()));
        const std::scoped_lock lock(m_mutex);
        while (m_threads.size() < standingThreads)
            spawn();
    }

    void runHere(const Task &task)
    {
        if (const std::scoped_lock lock(m_mutex); ++m_busy >= m_threads.size() && !m_isStopped)
            spawn();
        try {
            task();
        } catch (const std::exception &error) {
            // One failed task must not take the dialogs and every other call with it.
            qWarning("A server task failed: %s", error.what());
        }
        --m_busy;
    }

    void post(Task task)
    {
        const std::scoped_lock lock(m_mutex);
        enqueue(std::move(task));
    }

    void whenReady(int descriptor, uint32_t events, Task task)
    {
        const std::scoped_lock lock(m_mutex);
        // A plain file cannot be waited for, and need not be.
        if (arm(descriptor, events | EPOLLONESHOT))
            m_waiting[descriptor] = std::move(task);
        else
            enqueue(std::move(task));
    }

    void stopWaitingFor(int descriptor)
    {
        const std::scoped_lock lock(m_mutex);
        epoll_ctl(m_poller.get(), EPOLL_CTL_DEL, descriptor, nullptr);
        if (const auto waiting = m_waiting.extract(descriptor))
            enqueue(std::move(waiting.mapped()));
    }

    Timer after(std::chrono::milliseconds delay, Task task)
    {
        const std::scoped_lock lock(m_mutex);
        const Due due{Clock::now() + delay, ++m_timersMade};
        if (const auto added = m_timers.emplace(due, std::move(task)).first;
            added == m_timers.begin())
            setAlarm();
        return {this, [due, weak = weak_from_this()](void *) {
                    if (const auto self = weak.lock())
                        self->cancel(due);
                }};
    }

    void stop()
    {
        std::list<std::jthread> joining;
        std::jthread retired;
        const std::scoped_lock lock(m_mutex);
        m_isStopped = true;
        arm(m_alwaysReady.get(), EPOLLIN);
        joining.swap(m_threads);
        retired.swap(m_retired);
    }

    // What a task holds may come back here as it is destroyed.
    void dropTasks()
    {
        for (bool foundAny = true; foundAny;) {
            std::unique_lock lock(m_mutex);
            const auto posted = std::exchange(m_posted, {});
            const auto waiting = std::exchange(m_waiting, {});
            const auto timers = std::exchange(m_timers, {});
            lock.unlock();
            foundAny = !posted.empty() || !waiting.empty() || !timers.empty();
        }
    }

private:
    using Clock = std::chrono::steady_clock;
    using Due = std::pair<Clock::time_point, size_t>;
    using Slot = std::list<std::jthread>::iterator;

    static constexpr size_t standingThreads = 2;
    static constexpr int spareThreadMilliseconds = 20'000;

    bool arm(int descriptor, uint32_t events) const
    {
        epoll_event event{events, {.fd = descriptor}};
        return epoll_ctl(m_poller.get(), EPOLL_CTL_MOD, descriptor, &event) == 0
               || epoll_ctl(m_poller.get(), EPOLL_CTL_ADD, descriptor, &event) == 0;
    }

    void wakeOneIfTasksWait() const
    {
        if (!m_posted.empty() && !m_isStopped)
            arm(m_alwaysReady.get(), EPOLLIN | EPOLLONESHOT);
    }

    void enqueue(Task task)
    {
        m_posted.push_back(std::move(task));
        wakeOneIfTasksWait();
    }

    void cancel(const Due &due)
    {
        decltype(m_timers)::node_type timer; // Let go of after the lock.
        const std::scoped_lock lock(m_mutex);
        timer = m_timers.extract(due);
    }

    void setAlarm() const
    {
        const std::chrono::nanoseconds time = m_timers.begin()->first.first.time_since_epoch();
        const itimerspec alarm{
            .it_value = {time.count() / std::nano::den, time.count() % std::nano::den}};
        timerfd_settime(m_alarm.get(), TFD_TIMER_ABSTIME, &alarm, nullptr);
        arm(m_alarm.get(), EPOLLIN | EPOLLONESHOT);
    }

    void spawn()
    {
        const int patience = m_threads.size() < standingThreads ? -1 : spareThreadMilliseconds;
        const auto slot = m_threads.emplace(m_threads.end());
        *slot = std::jthread([this, slot, patience] {
            while (!m_isStopped) {
                epoll_event event{};
                if (epoll_wait(m_poller.get(), &event, 1, patience) == 1)
                    serve(event.data.fd);
                else if (patience > 0 && retireIfSpare(slot))
                    return;
            }
        });
    }

    bool retireIfSpare(Slot slot)
    {
        std::jthread earlier; // Joined once the lock is free.
        const std::scoped_lock lock(m_mutex);
        if (m_threads.size() <= m_busy + standingThreads)
            return false;
        earlier = std::exchange(m_retired, std::move(*slot));
        m_threads.erase(slot);
        return true;
    }

    void serve(int descriptor)
    {
        std::unique_lock lock(m_mutex);
        if (m_isStopped)
            return;
        if (descriptor == m_alarm.get()) {
            while (!m_timers.empty() && m_timers.begin()->first.first <= Clock::now())
                enqueue(std::move(m_timers.extract(m_timers.begin()).mapped()));
            if (!m_timers.empty())
                setAlarm();
        } else if (descriptor == m_alwaysReady.get() && !m_posted.empty()) {
            const Task task = std::move(m_posted.front());
            m_posted.pop_front();
            wakeOneIfTasksWait();
            lock.unlock();
            runHere(task);
        } else if (const auto waiting = m_waiting.extract(descriptor)) {
            lock.unlock();
            waiting.mapped()();
        }
    }

    const Descriptor m_poller{epoll_create1(EPOLL_CLOEXEC)};
    const Descriptor m_alwaysReady{eventfd(1, EFD_CLOEXEC)};
    const Descriptor m_alarm{timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)};
    std::atomic<bool> m_isStopped = false;
    std::atomic<size_t> m_busy = 0;

    std::mutex m_mutex;
    std::deque<Task> m_posted;
    std::map<int, Task> m_waiting;
    std::map<Due, Task> m_timers;
    size_t m_timersMade = 0;
    std::list<std::jthread> m_threads;
    std::jthread m_retired;
};

EventLoop::EventLoop() : m_threads(std::make_shared<Threads>())
{
    m_threads->start();
}

EventLoop::~EventLoop()
{
    stop();
    m_threads->dropTasks();
}

void EventLoop::post(Task task)
{
    m_threads->post(std::move(task));
}

void EventLoop::runHere(const Task &task)
{
    m_threads->runHere(task);
}

EventLoop::Timer EventLoop::after(std::chrono::milliseconds delay, Task task)
{
    return m_threads->after(delay, std::move(task));
}

void EventLoop::whenReady(int descriptor, Readiness readiness, Task task)
{
    m_threads->whenReady(descriptor, readiness == Readiness::ToRead ? EPOLLIN : EPOLLOUT,
                         std::move(task));
}

void EventLoop::stopWaitingFor(int descriptor)
{
    m_threads->stopWaitingFor(descriptor);
}

void EventLoop::stop()
{
    m_threads->stop();
}

} // namespace countersign
