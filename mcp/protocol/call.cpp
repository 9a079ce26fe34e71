#include "mcp/protocol/call.h"

#include "mcp/base/text.h"
#include "mcp/protocol/revisions.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace countersign {

std::optional<int> logSeverity(std::string_view level)
{
    constexpr std::string_view levels[] = {"debug", "info",     "notice", "warning",
                                           "error", "critical", "alert",  "emergency"};
    const auto *found = std::ranges::find(levels, level);
    return found == std::end(levels) ? std::nullopt : std::optional(int(found - levels));
}

const std::string &serverInfoJson()
{
    static const std::string json = JsonObjectText()
                                        .string("name", "countersign")
                                        .string("version", COUNTERSIGN_VERSION)
                                        .finish();
    return json;
}

std::shared_ptr<Call> Call::make(Json message, bool isModern, const Peer &peer,
                                 std::shared_ptr<const Registry> registry,
                                 std::shared_ptr<Exchange> exchange, OnEnd onEnd)
{
    std::shared_ptr<Call> call(new Call);
    call->m_idJson = idJsonOf(message);
    call->m_message = std::make_unique<const Json>(std::move(message));
    call->m_isModern = isModern;
    call->m_registry = std::move(registry);
    call->m_session = peer.session;
    call->m_exchange = std::move(exchange);
    call->m_onEnd = std::move(onEnd);

    CallContext &context = call->m_context;
    context.caller = peer.caller;
    context.endpoint = peer.endpoint;
    context.transport = peer.transport;
    const std::string_view subject =
        stringMember(call->params(), call->method() == "resources/read" ? "uri" : "name");
    context.operation = abbreviated(subject.empty() ? call->method() : subject);
    context.cancellation = call->m_stop.get_token();
    call->connectNotifications();
    return call;
}

Call::~Call() = default;

void Call::connectNotifications()
{
    m_context.reportProgress = [weak = weak_from_this()](double progress,
                                                         std::optional<double> total,
                                                         std::string_view message) {
        const auto self = weak.lock();
        const std::string token =
            self ? idJsonOf(member(self->params(), "_meta"), "progressToken") : "";
        if (token.empty() || !std::isfinite(progress) || progress <= self->m_progress)
            return;
        self->m_progress = progress;
        JsonObjectText params;
        params.raw("progressToken", token)
            .raw("progress", toJsonText(progress))
            .stringIfAny("message", message);
        if (total)
            params.raw("total", toJsonText(*total));
        self->notify("notifications/progress", params.finish());
    };
    m_context.log = [weak = weak_from_this()](std::string_view level, std::string_view message) {
        const auto self = weak.lock();
        if (!self)
            return;
        const std::optional<int> threshold = logSeverity(
            self->m_isModern ? stringMember(member(self->params(), "_meta"), meta::logLevel)
                             : self->m_session->logLevel());
        if (threshold && logSeverity(level) >= threshold)
            self->notify("notifications/message",
                         JsonObjectText().string("level", level).string("data", message).finish());
    };
}

std::string_view Call::method() const
{
    return stringMember(*m_message, "method");
}

const Json &Call::params() const
{
    return member(*m_message, "params");
}

bool Call::mayWrite() const
{
    const Tool *tool =
        method() == "tools/call" ? m_registry->tool(stringMember(params(), "name")) : nullptr;
    return tool && !tool->isReadOnly;
}

void Call::notify(std::string_view method, std::string_view paramsJson)
{
    if (!m_isAnswered)
        m_exchange->notify(notificationMessage(method, paramsJson));
}

void Call::succeed(std::initializer_list<std::string_view> members, std::string_view problem)
{
    if (claimResponse()) {
        size_t size = 0;
        for (const std::string_view part : members)
            size += part.size();
        std::string message;
        message.reserve(size + m_idJson.size() + 200);
        message.append(R"({"jsonrpc":"2.0","id":)").append(m_idJson).append(R"(,"result":{)");
        for (const std::string_view part : members)
            message += part;
        if (m_isModern) {
            JsonObjectText resultMeta;
            resultMeta.raw(meta::serverInfo, serverInfoJson());
            if (method() == "subscriptions/listen")
                resultMeta.raw(meta::subscriptionId, m_idJson);
            message.append(size > 0 ? "," : "")
                .append(R"("resultType":"complete","_meta":)")
                .append(resultMeta.finish());
        }
        m_exchange->respond(std::move(message.append("}}")), 200);
    }
    end(problem);
}

void Call::succeed(JsonObjectText &result)
{
    const std::string text = result.finish();
    succeed({std::string_view(text).substr(1, text.size() - 2)});
}

void Call::succeedCacheable(JsonObjectText &result)
{
    // Lists follow the caller's rights, which can change at any time.
    if (m_isModern)
        result.number("ttlMs", 0).string("cacheScope", "private");
    succeed(result);
}

void Call::fail(const RpcError &error)
{
    // To a legacy client, 404 means that its session has ended.
    if (claimResponse())
        m_exchange->respond(errorMessage(m_idJson, error), m_isModern ? error.httpStatus : 200);
    end(error.message);
}

void Call::abandon()
{
    if (claimResponse())
        m_exchange->abandon();
    interrupt();
}

void Call::end(std::string_view problem)
{
    if (!m_hasEnded.exchange(true))
        m_onEnd(*this, problem);
}

} // namespace countersign
