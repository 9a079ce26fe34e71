#pragma once

#include "mcp/base/result.h"

#include <deque>
#include <functional>

namespace countersign {

// Runs tasks one after another, each a row of steps that may wait without blocking the thread.
class StepQueue {
public:
    using Done = std::function<void(const Result<> &)>;
    // Calls `next` once, now or later. A failure ends its task.
    using Step = std::function<void(const Done &next)>;

    [[nodiscard]] static Step immediate(std::function<Result<>()> work);

    void add(std::deque<Step> steps, Done done = {});
    [[nodiscard]] bool isIdle() const { return m_tasks.empty(); }

private:
    struct Task {
        std::deque<Step> steps;
        Done done;
    };

    void proceed(const Result<> &outcome);

    std::deque<Task> m_tasks;
};

} // namespace countersign
