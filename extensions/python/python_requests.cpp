#include "extensions/python/python_requests.h"

#include "extensions/host/hosted_call.h"

#include <cmath>

namespace countersign {
namespace {

std::chrono::seconds timeoutOf(const Json &request)
{
    return std::chrono::seconds(
        std::llround(std::ceil(std::clamp(request.at("timeout").get<double>(), 0.0, 1e6))));
}

std::string sqlOf(const Json &request)
{
    return request.at("sql").get<std::string>();
}

sdk::Params paramsOf(const Json &request)
{
    return request.at("params").get<sdk::Params>();
}

} // namespace

Json PythonRequests::perform(const Json &request)
{
    const std::string_view action = stringMember(request, "do");
    if (request.contains("transaction"))
        return inTransaction(action, request);
    if (action == "query")
        return m_call.database().query(sqlOf(request), paramsOf(request));
    if (action == "confirm")
        return confirm(request);
    if (action == "begin") {
        m_transactions.emplace_back(m_call.database().transaction(timeoutOf(request)))->begin();
        return m_transactions.size() - 1;
    }
    if (action == "resolve") {
        const sdk::ToolContext context =
            m_call.resolve(HostedCall::of(m_call).target().dsnArgument);
        return {{"dbms", context.database().dbms()},
                {"database_name", context.databaseName()},
                {"source_dsn", context.sourceDsn()}};
    }
    if (action == "log") {
        m_call.log(stringMember(request, "level"), stringMember(request, "message"));
    } else {
        const Json &total = member(request, "total");
        m_call.reportProgress(request.at("progress").get<double>(),
                              total.is_number() ? std::optional(total.get<double>()) : std::nullopt,
                              stringMember(request, "message"));
    }
    return {};
}

Json PythonRequests::confirm(const Json &request)
{
    const bool isApproved = m_call.requestWriteConfirmation(
        request.at("description").get<std::string>(), request.at("details").get<sdk::Details>(),
        timeoutOf(request));
    return {{"approved", isApproved}, {"why", m_call.whyNotConfirmed()}};
}

Json PythonRequests::inTransaction(std::string_view action, const Json &request)
{
    sdk::Transaction &transaction = *m_transactions.at(request.at("transaction").get<size_t>());
    if (action == "query")
        return transaction.query(sqlOf(request), paramsOf(request));
    if (action == "write")
        return transaction.write(sqlOf(request), paramsOf(request));
    return action == "commit" ? transaction.commit() : transaction.rollback();
}

} // namespace countersign
