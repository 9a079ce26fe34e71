#pragma once

#include "mcp/access/call_context.h"
#include "mcp/base/result.h"
#include "mcp/sql/statement.h"

#include <chrono>
#include <span>

namespace countersign {

// What lets a write be recognised after a restart. It is neither shown nor exported.
struct WriteTag {
    std::string owner;
    std::string fingerprint; // Equal for writes that do the same to the same database.
    bool rollsBack = false;  // Whether a crash before the commit surely leaves nothing behind.
};

struct AuditEntry {
    using Clock = std::chrono::system_clock;

    Clock::time_point time = Clock::now();
    std::string client;
    std::string user;
    std::string connection;
    std::string tool;
    std::string statements; // JSON: [{"query": …, "params": […]}, …]
    std::string outcome;
    std::string detail; // An error's message, or a person's note.
    std::string approvalId;
    long long rows = 0;
    long long durationMicroseconds = 0;
    std::shared_ptr<const WriteTag> tag; // On a write's first entry.

    // An entry that starts now, and stands for `call` in the log.
    [[nodiscard]] static AuditEntry of(const CallContext &call, std::string_view connection = {},
                                       std::span<const sql::Statement> statements = {});

    // Sets the outcome and the duration.
    AuditEntry &&ended(std::string_view how, std::string_view why = {});
    AuditEntry &&ended(const Error &error);

    template <typename T>
    AuditEntry &&endedWith(const Result<T> &result)
    {
        return result ? ended("ok") : ended(result.error());
    }
};

} // namespace countersign
