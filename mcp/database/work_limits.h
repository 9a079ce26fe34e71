#pragma once

#include "mcp/base/result.h"

#include <chrono>
#include <limits>
#include <stop_token>

namespace countersign {

// What bounds one piece of work on a database.
struct Limits {
    using Clock = std::chrono::steady_clock;

    std::stop_token cancellation;
    std::chrono::seconds timeout{30};
    // Rows past this many are not wanted, so an engine need not produce them.
    size_t rowsWanted = std::numeric_limits<size_t>::max();
    Clock::time_point start = Clock::now();

    [[nodiscard]] Clock::time_point deadline() const { return start + timeout; }
    [[nodiscard]] bool mustStop() const
    {
        return cancellation.stop_requested() || Clock::now() >= deadline();
    }

    // Why mustStop() is true.
    [[nodiscard]] tl::unexpected<Error> stopReason() const
    {
        if (cancellation.stop_requested())
            return fail(Error::Code::Cancelled, "The call was cancelled.");
        return fail(Error::Code::TimedOut,
                    "Stopped after {} s, this connection's time limit (query_timeout_seconds). "
                    "Narrow the statement, or look for a lock that holds it up.",
                    timeout.count());
    }
};

} // namespace countersign
