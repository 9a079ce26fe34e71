#include "mcp/audit/audit_entry.h"

#include "mcp/base/json.h"
#include "mcp/base/text.h"

namespace countersign {
namespace {

std::string valueJson(const sql::Value &value)
{
    const auto *text = std::get_if<std::string>(&value);
    return text ? jsonString(*text) : lowered(sql::displayLiteral(value));
}

std::string statementJson(const sql::Statement &statement)
{
    return JsonObjectText()
        .string("query", statement.text)
        .raw("params", jsonArray(statement.params, valueJson))
        .finish();
}

std::string_view outcomeOf(Error::Code code)
{
    switch (code) {
    case Error::Code::Refused:
        return "refused";
    case Error::Code::Cancelled:
        return "cancelled";
    case Error::Code::CommitUnknown:
        return "unknown";
    default:
        return "failed";
    }
}

} // namespace

AuditEntry AuditEntry::of(const CallContext &call, std::string_view connection,
                          std::span<const sql::Statement> statements)
{
    *call.isAudited = true;
    return {.client = call.caller->name,
            .user = call.caller->user.value_or(""),
            .connection = std::string(connection),
            .tool = call.operation,
            .statements = jsonArray(statements, statementJson)};
}

AuditEntry &&AuditEntry::ended(std::string_view how, std::string_view why)
{
    outcome = how;
    detail = why;
    durationMicroseconds =
        std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - time).count();
    return std::move(*this);
}

AuditEntry &&AuditEntry::ended(const Error &error)
{
    return ended(outcomeOf(error.code), error.message);
}

} // namespace countersign
