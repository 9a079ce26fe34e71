#pragma once

#include "mcp/audit/audit_search.h"

// The log as a person reads it: a line for each read, write and change.
namespace countersign {

struct Activity {
    long long id = 0; // Of the entry that put it in the list.
    Chain chain = Chain::Main;
    AuditEntry::Clock::time_point time; // When that entry's work ended.
    std::string client;
    std::string connection;
    std::string gist;    // The start of its SQL, or what else says most.
    std::string outcome; // For a write, LoggedWrite::state() or "undone".
    std::string writeId; // Empty unless it is a write that got as far as an approval id.

    // The same for a write, whichever of its entries was found.
    [[nodiscard]] std::string key() const { return writeId.empty() ? std::to_string(id) : writeId; }
    bool operator==(const Activity &) const = default;
};

// Newest first, from below `beforeId`. A write may come again further down.
[[nodiscard]] Result<std::vector<Activity>>
findActivities(AuditStore &store, const AuditFilter &filter, size_t limit,
               long long beforeId = std::numeric_limits<long long>::max(),
               const std::stop_token &stop = {});

struct ActivityDetails {
    Activity activity; // As it stands now.
    std::vector<AuditEntry> steps;
    std::string sql; // With the parameters, in comments.
};

[[nodiscard]] Result<ActivityDetails> detailsOf(AuditStore &store, Activity activity);

struct CallCounts {
    struct Bar {
        long long reads = 0;
        long long writes = 0;
        long long problems = 0; // Refused, failed or cancelled.

        [[nodiscard]] long long total() const { return reads + writes + problems; }
    };

    AuditEntry::Clock::time_point start;
    std::chrono::minutes step{1};
    std::vector<Bar> bars;
};

// Of all calls, in a hundred bars at most. Without `since`, from the first.
[[nodiscard]] Result<CallCounts>
countCalls(const AuditStore &store, std::optional<AuditEntry::Clock::time_point> since,
           AuditEntry::Clock::time_point now = AuditEntry::Clock::now());

// Statements as the log holds them, for people to read.
[[nodiscard]] std::string readableSql(std::string_view statementsJson);

} // namespace countersign
