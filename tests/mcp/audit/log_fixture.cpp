#include "tests/mcp/audit/log_fixture.h"

namespace countersign::testing {

AuditEntry loggedRead(const std::string &query, const std::string &client)
{
    const CallContext call{.caller = std::make_shared<Caller>(Caller{.name = client}),
                           .operation = "execute_query"};
    const sql::Statement statement{query};
    return AuditEntry::of(call, "db", {&statement, query.empty() ? 0U : 1U}).ended("ok");
}

AuditEntry loggedStep(const std::string &approvalId, const std::string &outcome,
                      const std::string &query)
{
    AuditEntry entry = loggedRead(query);
    entry.tool = "execute_write_query";
    entry.approvalId = approvalId;
    return entry.ended(outcome);
}

std::string listed(const QString &path, const AuditFilter &filter)
{
    std::string lines;
    for (const Activity &activity :
         must(findActivities(*must(AuditStore::open(path, AuditStore::Access::Read)), filter, 100)))
        lines += fmt::format("{} {}\n", activity.outcome, activity.gist);
    return lines;
}

} // namespace countersign::testing
