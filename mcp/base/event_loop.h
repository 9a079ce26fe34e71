#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace countersign {

using Task = std::function<void()>;

// The server's threads. Tasks may block: the pool grows so that one thread is always free to serve.
class EventLoop {
public:
    // Destroying it cancels the task, unless that is already on its way.
    using Timer = std::shared_ptr<void>;

    EventLoop();
    ~EventLoop();

    void post(Task task);
    // Runs `task` on the calling thread, which must be one of the loop's. Saves a hand-off.
    void runHere(const Task &task);
    [[nodiscard]] Timer after(std::chrono::milliseconds delay, Task task);

    enum class Readiness { ToRead, ToWrite };
    // Runs `task` once, perhaps too early. It may block only inside runHere(). One task at a time
    // can wait for a descriptor.
    void whenReady(int descriptor, Readiness readiness, Task task);
    // Before `descriptor` is closed. Posts the task that waits for it.
    void stopWaitingFor(int descriptor);

    // Waits for the tasks that are running, and drops the rest.
    void stop();

private:
    class Threads;
    std::shared_ptr<Threads> m_threads;
};

} // namespace countersign
