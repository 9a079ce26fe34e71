#include "extensions/host/hosted_call.h"

#include "extensions/host/discovery.h"
#include "mcp/approval/approval_queue.h"
#include "mcp/base/text.h"
#include "mcp/tools/statement_arguments.h"

namespace countersign {
namespace {

// An extension's results are capped by max_rows alone.
constexpr size_t anySize = std::numeric_limits<size_t>::max();

template <typename T>
T valueOrThrow(Result<T> result)
{
    if (!result)
        throw sdk::Error(result.error().message);
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

} // namespace

class HostedCall::HostedTransaction final : public sdk::Transaction {
public:
    HostedTransaction(HostedCall &call, std::chrono::seconds timeout)
        : m_call(&call), m_timeout(timeout)
    {
    }

    void begin() override
    {
        if (m_open || !m_call)
            throw sdk::Error(m_open ? "The transaction has begun already."
                                    : "The transaction's call has ended.");
        m_open = valueOrThrow(m_call->beginApproved());
        m_watchdog = m_call->m_service.loop().after(m_timeout, [weak = std::weak_ptr(m_open),
                                                                timeout = m_timeout] {
            if (const auto open = weak.lock())
                open->rollBack({Error::Code::TimedOut,
                                fmt::format("It was open for more than {} s.", timeout.count())});
        });
    }

    Json query(const std::string &sql, const sdk::Params &params) override
    {
        return Json::parse(
            valueOrThrow(open().query(statement(sql, params, grant::read), anySize)));
    }

    Json write(const std::string &sql, const sdk::Params &params) override
    {
        return Json::parse(
            valueOrThrow(open().write(statement(sql, params, grant::write), anySize)).json);
    }

    Json commit() override
    {
        valueOrThrow(open().commit());
        return {{"success", true}};
    }

    Json rollback() override
    {
        open().rollBack({Error::Code::Cancelled, "The extension rolled it back."});
        return {{"success", true}};
    }

    void endWithCall()
    {
        m_call = nullptr;
        m_watchdog.reset();
        if (m_open)
            std::exchange(m_open, nullptr)
                ->rollBack({Error::Code::Cancelled, "It was still open when its call ended."});
    }

private:
    countersign::Transaction &open() const
    {
        if (!m_open)
            throw sdk::Error(m_call ? "The transaction has not begun."
                                    : "The transaction's call has ended.");
        return *m_open;
    }

    sql::Statement statement(const std::string &sql, const sdk::Params &params,
                             std::string_view scope) const
    {
        auto made =
            m_call->requireGrant(scope).and_then([&] { return makeStatement(sql, params); });
        if (!made)
            m_open->rollBack(made.error());
        return valueOrThrow(std::move(made));
    }

    HostedCall *m_call;
    const std::chrono::seconds m_timeout;
    std::shared_ptr<countersign::Transaction> m_open;
    EventLoop::Timer m_watchdog;
};

HostedCall::HostedCall(Service &service, const CallContext &context,
                       const ExtensionSettings &extension, std::string connection)
    : m_service(service),
      m_context(context),
      m_extension(extension),
      m_connection(std::move(connection))
{
}

HostedCall::~HostedCall()
{
    for (const auto &transaction : m_transactions)
        transaction->endWithCall();
}

std::vector<std::string> HostedCall::currentScopes() const
{
    const Caller &caller = *m_context.caller;
    const auto connection = m_service.connections().find(caller, m_context.endpoint, m_connection);
    const bool isWritable = connection && (*connection)->settings().mode != QueryMode::ReadOnly;
    return isWritable && !caller.tokenSha256.empty() ? caller.scopes : std::vector<std::string>();
}

bool HostedCall::requestWriteConfirmation(const std::string &description,
                                          const sdk::Details &details, std::chrono::seconds timeout)
{
    const Result<Approval> approval = ask(description, details, timeout);
    m_unusedApproval = approval ? std::optional(*approval) : std::nullopt;
    m_whyNotConfirmed = approval ? "" : approval.error().message;
    return approval.has_value();
}

Json HostedCall::query(const std::string &sql, const sdk::Params &params)
{
    const auto text =
        requireGrant(grant::read)
            .and_then([&] { return makeStatement(sql, params); })
            .and_then([this](const sql::Statement &statement) {
                return m_service.database().query(m_context, m_connection, statement, anySize);
            });
    return text ? Json::parse(*text) : Json{{"success", false}, {"error", text.error().message}};
}

std::shared_ptr<sdk::Transaction> HostedCall::transaction(std::chrono::seconds timeout)
{
    return m_transactions.emplace_back(std::make_shared<HostedTransaction>(*this, timeout));
}

Result<> HostedCall::requireGrant(std::string_view scope) const
{
    if (contains(m_extension.scopes, scope))
        return {};
    return fail(Error::Code::Refused, "The extension {} has not been granted {}.",
                m_extension.module, scope);
}

Result<HostedCall::Approval> HostedCall::ask(const std::string &description,
                                             const sdk::Details &details,
                                             std::chrono::seconds timeout)
{
    RETURN_IF_FAILED(requireGrant(grant::write));
    const Result<WriteTarget> target = m_service.database().checkWrite(m_context, m_connection, {});
    RETURN_IF_FAILED(target);

    const Approval approval{ApprovalQueue::newId(), *target};
    ApprovalRequest request{.id = approval.id,
                            .client = m_context.caller->name,
                            .tool = m_context.operation,
                            .extension = m_extension.module,
                            .target = *target,
                            .description = description,
                            .deadline = std::chrono::steady_clock::now() + timeout};
    for (const auto &[name, value] : details)
        request.details.emplace_back(name, value.is_string() ? value.get<std::string>()
                                                             : toJsonText(value));
    const Decision decision = m_service.approvals().askAndWait(m_context, std::move(request));
    if (!decision.isApproval())
        return fail(Error::Code::Refused, "{}", decision.explanation);
    return approval;
}

Result<std::unique_ptr<Transaction>> HostedCall::beginApproved()
{
    const bool isApproved =
        m_unusedApproval
        || (m_whyNotConfirmed.empty()
            && requestWriteConfirmation("The extension wants to write, and has not said what.", {},
                                        std::chrono::seconds(60)));
    if (!isApproved)
        return fail(Error::Code::Refused, "{}", m_whyNotConfirmed);
    const Approval approval = *std::exchange(m_unusedApproval, std::nullopt);
    return m_service.database().begin(m_context, approval.target, approval.id);
}

} // namespace countersign
