#pragma once

#include "mcp/approval/approver.h"

namespace countersign {

struct LoggedWrite;

// What an agent is told of its write.
struct WriteOutcome {
    std::string json;
    bool isError = true;

    [[nodiscard]] static WriteOutcome refused(const Error &error);
    [[nodiscard]] static WriteOutcome pending(const std::string &id);
    [[nodiscard]] static WriteOutcome notApproved(const std::string &id, const Decision &decision);
    [[nodiscard]] static WriteOutcome failed(const std::string &id, const Error &error);
    [[nodiscard]] static WriteOutcome committed(const std::string &id,
                                                std::span<const Transaction::Written> results);
    // For a write that has ended, when only the log remembers it.
    [[nodiscard]] static WriteOutcome recalled(const LoggedWrite &write);
};

} // namespace countersign
