#include "mcp/protocol/call.h"

#include "mcp/base/text.h"
#include "mcp/protocol/open_questions.h"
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

CallContext contextOf(const Json &request, const Peer &peer)
{
    const std::string_view method = stringMember(request, "method");
    const std::string_view subject =
        stringMember(member(request, "params"), method == "resources/read" ? "uri" : "name");
    return {.caller = peer.caller,
            .endpoint = peer.endpoint,
            .transport = peer.transport,
            .operation = abbreviated(subject.empty() ? method : subject)};
}

std::shared_ptr<Call> Call::make(Json message, bool isModern, const Peer &peer,
                                 std::shared_ptr<const Registry> registry,
                                 std::shared_ptr<Exchange> exchange, OpenQuestions &questions,
                                 OnOutcome onOutcome, OnEnd onEnd)
{
    std::shared_ptr<Call> call(new Call);
    call->attach(message, peer, std::move(exchange));
    call->m_message = std::make_unique<const Json>(std::move(message));
    call->m_isModern = isModern;
    call->m_registry = std::move(registry);
    call->m_questions = &questions;
    call->m_onOutcome = std::move(onOutcome);
    call->m_onEnd = std::move(onEnd);

    call->m_context = contextOf(call->request(), peer);
    call->m_context.cancellation = call->m_stop.get_token();
    call->m_context.answerer = call;
    call->connectNotifications();
    return call;
}

Call::~Call() = default;

void Call::attach(const Json &request, const Peer &peer, std::shared_ptr<Exchange> exchange)
{
    const Json &requestMeta = member(member(request, "params"), "_meta");
    m_idJson = idJsonOf(request);
    m_progressToken = idJsonOf(requestMeta, "progressToken");
    m_logThreshold = logSeverity(stringMember(requestMeta, meta::logLevel));
    m_session = peer.session;
    m_exchange = std::move(exchange);
}

void Call::connectNotifications()
{
    m_context.reportProgress = [weak = weak_from_this()](double progress,
                                                         std::optional<double> total,
                                                         std::string_view message) {
        const auto self = weak.lock();
        if (!self)
            return;
        std::unique_lock lock(self->m_mutex);
        const std::string token = self->m_progressToken;
        lock.unlock();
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
        std::unique_lock lock(self->m_mutex);
        const std::optional<int> threshold =
            self->m_isModern ? self->m_logThreshold : logSeverity(self->m_session->logLevel());
        lock.unlock();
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
    const Tool *tool = method() == "tools/call"
                           ? m_registry->tool(m_context, stringMember(params(), "name"))
                           : nullptr;
    return tool && !tool->isReadOnly;
}

std::string Call::idJson() const
{
    const std::scoped_lock lock(m_mutex);
    return m_idJson;
}

std::shared_ptr<ClientSession> Call::session() const
{
    const std::scoped_lock lock(m_mutex);
    return m_session;
}

bool Call::send(std::string message)
{
    std::unique_lock lock(m_mutex);
    const std::shared_ptr<Exchange> exchange = m_exchange;
    lock.unlock();
    if (exchange)
        exchange->notify(std::move(message));
    return exchange != nullptr;
}

void Call::notify(std::string_view method, std::string_view paramsJson)
{
    send(notificationMessage(method, paramsJson));
}

void Call::respond(std::unique_lock<std::mutex> lock, Parts members, std::string_view resultType)
{
    const std::shared_ptr<Exchange> exchange = std::move(m_exchange);
    if (!exchange)
        return;
    size_t size = 0;
    for (const std::string_view part : members)
        size += part.size();
    std::string message;
    message.reserve(size + m_idJson.size() + 400); // With room for an HTTP head.
    message.append(R"({"jsonrpc":"2.0","id":)").append(m_idJson).append(R"(,"result":{)");
    for (const std::string_view part : members)
        message += part;
    if (m_isModern) {
        JsonObjectText resultMeta;
        resultMeta.raw(meta::serverInfo, serverInfoJson());
        if (method() == "subscriptions/listen")
            resultMeta.raw(meta::subscriptionId, m_idJson);
        message.append(size > 0 ? "," : "")
            .append(R"("resultType":")")
            .append(resultType)
            .append(R"(","_meta":)")
            .append(resultMeta.finish());
    }
    lock.unlock();
    exchange->respond(std::move(message.append("}}")), 200);
}

void Call::respond(std::unique_lock<std::mutex> lock, const RpcError &error)
{
    const std::shared_ptr<Exchange> exchange = std::move(m_exchange);
    std::string message = errorMessage(m_idJson, error);
    lock.unlock();
    // To a legacy client, 404 means that its session has ended.
    if (exchange)
        exchange->respond(std::move(message), m_isModern ? error.httpStatus : 200);
}

void Call::succeed(std::initializer_list<std::string_view> members, std::string_view problem)
{
    noteOutcome(problem);
    if (std::unique_lock lock(m_mutex); !m_isParked) {
        respond(std::move(lock), members, "complete");
    } else if (!m_keptResponse) {
        std::string text;
        for (const std::string_view part : members)
            text += part;
        m_keptResponse = [this, text](auto held) { respond(std::move(held), {text}, "complete"); };
    }
    end();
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
    noteOutcome(error.message);
    if (std::unique_lock lock(m_mutex); !m_isParked)
        respond(std::move(lock), error);
    else if (!m_keptResponse)
        m_keptResponse = [this, error](auto held) { respond(std::move(held), error); };
    end();
}

void Call::abandon()
{
    std::unique_lock lock(m_mutex);
    const std::shared_ptr<Exchange> exchange = std::move(m_exchange);
    m_isParked = false;
    lock.unlock();
    if (exchange)
        exchange->abandon();
    interrupt();
}

bool Call::canAnswer(Question::Kind kind) const
{
    if (!m_isModern)
        return session()->canAnswer(kind);
    return mayRequireInput(method())
           && declares(member(member(params(), "_meta"), meta::clientCapabilities), kind);
}

bool Call::isBeingAsked(std::string_view key) const
{
    return m_questions->isOpen(*this, key);
}

Answerer::Withdraw Call::ask(std::vector<Question> questions, std::chrono::milliseconds patience,
                             OnAnswers onAnswers)
{
    return m_questions->ask(shared_from_this(), std::move(questions), patience,
                            std::move(onAnswers));
}

bool Call::park(std::string_view inputRequestsJson, std::string_view state)
{
    std::unique_lock lock(m_mutex);
    if (!m_exchange)
        return false;
    m_isParked = true;
    respond(std::move(lock),
            {R"("inputRequests":)", inputRequestsJson, R"(,"requestState":)", jsonString(state)},
            "input_required");
    return true;
}

bool Call::resume(const Json &request, const Peer &peer, std::shared_ptr<Exchange> exchange)
{
    std::unique_lock lock(m_mutex);
    if (!std::exchange(m_isParked, false))
        return false;
    attach(request, peer, std::move(exchange));
    if (const auto kept = std::exchange(m_keptResponse, {}))
        kept(std::move(lock));
    return true;
}

bool Call::isParked() const
{
    const std::scoped_lock lock(m_mutex);
    return m_isParked;
}

void Call::noteOutcome(std::string_view problem)
{
    if (!m_hasOutcome.exchange(true))
        m_onOutcome(*this, problem);
}

void Call::end()
{
    if (!m_hasEnded.exchange(true))
        m_onEnd(*this);
}

} // namespace countersign
