#pragma once

#include "mcp/database/work_limits.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

namespace countersign {

// Bounds a library call that nothing can interrupt, such as a name lookup. When `limits` say stop,
// `work` is left to end on its own thread, so it must own all that it uses.
template <typename Work>
[[nodiscard]] Result<std::invoke_result_t<Work>> runAbandonable(Work work, const Limits &limits)
{
    struct Shared {
        std::mutex mutex;
        std::condition_variable_any finished;
        std::optional<std::invoke_result_t<Work>> value;
    };
    const auto shared = std::make_shared<Shared>();
    std::thread([shared, work = std::move(work)]() mutable {
        auto value = work();
        const std::scoped_lock lock(shared->mutex);
        shared->value.emplace(std::move(value));
        shared->finished.notify_one();
    }).detach();

    std::unique_lock lock(shared->mutex);
    if (!shared->finished.wait_until(lock, limits.cancellation, limits.deadline(),
                                     [&] { return shared->value.has_value(); }))
        return limits.stopReason();
    return std::move(*shared->value);
}

} // namespace countersign
