#include "mcp/settings/step_queue.h"

namespace countersign {

StepQueue::Step StepQueue::immediate(std::function<Result<>()> work)
{
    return [work = std::move(work)](const Done &next) { next(work()); };
}

void StepQueue::add(std::deque<Step> steps, Done done)
{
    m_tasks.push_back({std::move(steps), std::move(done)});
    if (m_tasks.size() == 1)
        proceed({});
}

void StepQueue::proceed(const Result<> &outcome)
{
    Task &task = m_tasks.front();
    if (outcome && !task.steps.empty()) {
        const Step step = std::move(task.steps.front());
        task.steps.pop_front();
        step(std::bind_front(&StepQueue::proceed, this));
        return;
    }
    // The queue moves on first, since `done` may open a dialog and stay there.
    const Done done = std::move(task.done);
    m_tasks.pop_front();
    if (!m_tasks.empty())
        proceed({});
    if (done)
        done(outcome);
}

} // namespace countersign
