#include "mcp/approval/write_outcome.h"

#include "mcp/audit/write_history.h"
#include "mcp/base/json.h"

namespace countersign {
namespace {

WriteOutcome unsuccessful(const std::string &id, std::string_view status, std::string_view why)
{
    return {JsonObjectText()
                .boolean("success", false)
                .string("error", why)
                .stringIfAny("approval_id", id)
                .string("status", status)
                .finish()};
}

JsonObjectText countOnly(long long rowCount)
{
    return JsonObjectText()
        .merge(R"({"success":true,"columns":[],"column_types":[],"rows":[]})")
        .number("row_count", rowCount);
}

} // namespace

WriteOutcome WriteOutcome::refused(const Error &error)
{
    return unsuccessful({}, error.code == Error::Code::Cancelled ? "cancelled" : "failed",
                        error.message);
}

WriteOutcome WriteOutcome::pending(const std::string &id)
{
    return {JsonObjectText()
                .boolean("success", false)
                .string("approval_id", id)
                .string("status", "pending")
                .string("message",
                        "The write is still open in Countersign. Do not send it again: call "
                        "get_write_status with this approval_id.")
                .finish(),
            false};
}

WriteOutcome WriteOutcome::notApproved(const std::string &id, const Decision &decision)
{
    return unsuccessful(id, decision.name(), "Nothing was written. " + decision.explanation);
}

WriteOutcome WriteOutcome::failed(const std::string &id, const Error &error)
{
    if (error.code == Error::Code::CommitUnknown) {
        return unsuccessful(id, "unknown",
                            "The write may or may not have committed. Read the rows to find "
                            "out before you send it again. "
                                + error.message);
    }
    return unsuccessful(id, error.code == Error::Code::Cancelled ? "cancelled" : "failed",
                        "Nothing was written. " + error.message);
}

WriteOutcome WriteOutcome::committed(const std::string &id,
                                     std::span<const Transaction::Written> results)
{
    JsonObjectText reply;
    if (results.size() == 1) {
        reply.merge(results.front().json);
    } else {
        long long rowCount = 0;
        for (const Transaction::Written &result : results)
            rowCount += result.rowCount;
        reply.merge(countOnly(rowCount).finish())
            .raw("results", jsonArray(results, [](const auto &result) { return result.json; }));
    }
    return {reply.string("approval_id", id).string("status", "committed").finish(), false};
}

WriteOutcome WriteOutcome::recalled(const LoggedWrite &write)
{
    const AuditEntry &ending = write.latest;
    const std::string &id = ending.approvalId;
    const std::string_view state = write.state();
    if (state == "committed") {
        const Transaction::Written counted{
            countOnly(ending.rows)
                .string("warning", "Rows that the write returned, if any, are no longer known.")
                .finish()};
        return committed(id, {&counted, 1});
    }
    if (write.isOpen() || state == "unknown")
        return failed(id, {Error::Code::CommitUnknown, ending.detail});
    const bool isStatus = state == "denied" || state == "expired" || state == "cancelled";
    return unsuccessful(id, isStatus ? state : "failed", "Nothing was written. " + ending.detail);
}

} // namespace countersign
