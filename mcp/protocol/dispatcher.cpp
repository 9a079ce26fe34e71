#include "mcp/protocol/dispatcher.h"

#include "mcp/base/text.h"
#include "mcp/protocol/batch_exchange.h"
#include "mcp/protocol/methods.h"
#include "mcp/protocol/revisions.h"

#include <nlohmann/json.hpp>

#include <span>

namespace countersign {
namespace {

constexpr std::string_view changingLists[] = {"tools", "resources", "prompts"};
constexpr std::string_view resourceUpdated = "notifications/resources/updated";

void refuse(const Json &message, const RpcError &error, Exchange &exchange)
{
    exchange.respond(errorMessage(idJsonOf(message), error), error.httpStatus);
}

std::span<const Json> partsOf(const Json &message)
{
    if (!message.is_array())
        return {&message, 1};
    // A longer batch is refused anyway.
    const std::span<const Json> parts = message.get_ref<const Json::array_t &>();
    return parts.first(std::min(parts.size(), maxCallsInFlightPerClient));
}

bool isSubscribed(const Call &subscription, std::string_view list)
{
    return member(member(subscription.params(), "notifications"),
                  fmt::format("{}ListChanged", list))
           == true;
}

// Those of the resources that it names that exist, as far as the limits go.
std::vector<std::string_view> watchedBy(const Call &subscription)
{
    std::vector<std::string_view> watched;
    for (const Json &uri :
         member(member(subscription.params(), "notifications"), "resourceSubscriptions")) {
        if (!uri.is_string() || watched.size() == maxWatchedResources)
            break;
        const auto &text = uri.get_ref<const std::string &>();
        if (text.size() <= maxWatchedUriBytes
            && subscription.registry().resourceAt(subscription.context(), text))
            watched.push_back(text);
    }
    return watched;
}

JsonObjectText paramsFor(const Call &subscription)
{
    return std::move(JsonObjectText().raw(
        "_meta", JsonObjectText().raw(meta::subscriptionId, subscription.idJson()).finish()));
}

void announceTo(const ClientSession &session)
{
    for (const std::string_view list : changingLists)
        session.notify(notificationMessage(fmt::format("notifications/{}/list_changed", list)));
    for (const std::string &uri : session.watchedResources())
        session.notify(
            notificationMessage(resourceUpdated, JsonObjectText().string("uri", uri).finish()));
}

void announceTo(Call &subscription)
{
    for (const std::string_view list : changingLists) {
        if (isSubscribed(subscription, list))
            subscription.notify(fmt::format("notifications/{}/list_changed", list),
                                paramsFor(subscription).finish());
    }
    for (const std::string_view uri : watchedBy(subscription))
        subscription.notify(resourceUpdated, paramsFor(subscription).string("uri", uri).finish());
}

void runHandler(const Method &method, Call &call)
{
    try {
        method.handle(call);
    } catch (const std::exception &error) {
        call.fail({RpcError::Internal,
                   fmt::format("The call failed inside the server: {}", error.what())});
    }
}

} // namespace

Dispatcher::Dispatcher(EventLoop &loop, Observer observer)
    : m_loop(loop), m_observer(std::move(observer))
{
}

Dispatcher::Accepted Dispatcher::receive(Json message, const Peer &peer,
                                         const MirroredHeaders *headers,
                                         const std::shared_ptr<Exchange> &exchange)
{
    if (message.is_array() && peer.session->revision() == revision::withBatches)
        return receiveBatch(std::move(message), peer, exchange);
    if (const RpcResult<> envelope = checkEnvelope(message); !envelope) {
        refuse(message, envelope.error(), *exchange);
        return {};
    }
    const std::string_view method = stringMember(message, "method");
    if (!message.contains("method") || !message.contains("id")) {
        takeOneWay(message, peer);
        exchange->acknowledge();
        return {};
    }

    const bool modern = isModern(message, headers);
    RpcResult<> inEra = modern ? checkModernRequest(message, headers) : RpcResult<>();
    if (!modern && peer.session->revision().empty() && method != "initialize" && method != "ping")
        inEra = tl::unexpected(RpcError{RpcError::InvalidRequest, "Send initialize first.", 400});
    if (!inEra) {
        refuse(message, inEra.error(), *exchange);
        return {};
    }
    if (!modern || member(member(message, "params"), "requestState").is_null())
        return start(std::move(message), modern, peer, exchange);
    const auto resumed = m_questions.resume(message, peer, exchange);
    if (resumed)
        return {{}, {*resumed}};
    refuse(message, resumed.error(), *exchange);
    return {};
}

std::vector<std::string> Dispatcher::scopesFor(const Json &message, const Peer &peer) const
{
    std::vector<std::string> scopes;
    const auto registry = m_registry.get();
    for (const Json &request : partsOf(message)) {
        if (stringMember(request, "method") != "tools/call")
            continue;
        const Json &params = member(request, "params");
        const CallContext call = contextOf(request, peer);
        const Tool *tool = registry->tool(call, stringMember(params, "name"));
        if (!tool || !tool->scopesFor)
            continue;
        for (std::string &scope : tool->scopesFor(call, member(params, "arguments"))) {
            if (!contains(scopes, scope))
                scopes.push_back(std::move(scope));
        }
    }
    return scopes;
}

void Dispatcher::noteRefusal(const Json &message, const Peer &peer, std::string_view problem) const
{
    for (const Json &request : partsOf(message)) {
        if (const Method *method = findMethod(stringMember(request, "method"), true);
            method && method->runsHandler)
            m_observer(contextOf(request, peer), problem);
    }
}

void Dispatcher::takeOneWay(const Json &message, const Peer &peer)
{
    const std::string_view method = stringMember(message, "method");
    if (!message.contains("method"))
        m_questions.takeResponse(message, peer);
    else if (method == "notifications/cancelled")
        cancelRequest(message, peer);
    else if (method == reconnectedMethod)
        announceListChanges(peer.session);
}

Dispatcher::Accepted Dispatcher::receiveBatch(Json messages, const Peer &peer,
                                              const std::shared_ptr<Exchange> &exchange)
{
    if (messages.empty() || messages.size() > maxCallsInFlightPerClient) {
        refuse({},
               {RpcError::InvalidRequest,
                fmt::format("A batch holds 1 to {} messages.", maxCallsInFlightPerClient), 400},
               *exchange);
        return {};
    }
    const auto batch = std::make_shared<BatchExchange>(exchange, messages.size());
    Accepted all;
    for (Json &message : messages) {
        Accepted one =
            receive(message.is_array() ? Json() : std::move(message), peer, nullptr, batch);
        all.calls.insert(all.calls.end(), one.calls.begin(), one.calls.end());
        if (one.work)
            m_loop.post(std::move(one.work));
    }
    return all;
}

Dispatcher::Accepted Dispatcher::start(Json request, bool isModern, const Peer &peer,
                                       const std::shared_ptr<Exchange> &exchange)
{
    const auto call = Call::make(
        std::move(request), isModern, peer, m_registry.get(), exchange, m_questions,
        [this](const Call &done, std::string_view problem) { observe(done, problem); },
        [this](Call &ended) { release(ended); });
    const Method *method = findMethod(call->method(), isModern);
    const bool isSubscription = isModern && call->method() == "subscriptions/listen";
    if (!method && !isSubscription) {
        call->fail({RpcError::UnknownMethod,
                    fmt::format("There is no method \"{}\".", abbreviated(call->method())), 404});
        return {};
    }
    if (const RpcResult<> admitted = admit(call); !admitted) {
        call->fail(admitted.error());
        return {};
    }
    if (peer.session->takeEarlyCancel(call->idJson()))
        call->abandon();
    if (isSubscription)
        listen(call);
    else if (method->runsHandler)
        return {[method, call] { runHandler(*method, *call); }, {call}};
    else
        runHandler(*method, *call);
    return {{}, {call}};
}

RpcResult<> Dispatcher::admit(const std::shared_ptr<Call> &call)
{
    const std::scoped_lock lock(m_mutex);
    if (m_isClosed)
        return tl::unexpected(RpcError{RpcError::ShuttingDown,
                                       "Countersign is shutting down. The call did not run.", 503});
    const auto isSameClients = [&call](const auto &other) {
        return other->context().caller->isSameAs(*call->context().caller);
    };
    if (m_calls.size() >= maxCallsInFlightPerClient
        && size_t(std::ranges::count_if(m_calls, isSameClients)) >= maxCallsInFlightPerClient)
        return tl::unexpected(
            RpcError{RpcError::TooManyCalls,
                     fmt::format("This client has {} calls in flight, which is the limit.",
                                 maxCallsInFlightPerClient),
                     429});
    m_calls.push_back(call);
    if (call->method() == "initialize" && call->session()->revision().empty()) {
        std::erase_if(m_legacySessions, std::mem_fn(&std::weak_ptr<ClientSession>::expired));
        m_legacySessions.push_back(call->session());
    }
    return {};
}

void Dispatcher::observe(const Call &call, std::string_view problem) const
{
    if (const Method *method = findMethod(call.method(), call.isModern());
        method && method->runsHandler)
        m_observer(call.context(), problem);
}

void Dispatcher::release(Call &call)
{
    // Both are let go of after the lock.
    const std::shared_ptr<Call> self = call.shared_from_this();
    decltype(m_subscriptions)::node_type subscription;
    const std::scoped_lock lock(m_mutex);
    subscription = m_subscriptions.extract(&call);
    std::erase(m_calls, self);
    if (m_calls.empty())
        m_becameIdle.notify_all();
}

void Dispatcher::cancelRequest(const Json &notification, const Peer &peer) const
{
    const std::string id = idJsonOf(member(notification, "params"), "requestId");
    // Noted first: then either its request finds the note, or this finds its request.
    if (peer.transport == "http" && id.size() <= 128)
        peer.session->noteEarlyCancel(id);
    for (const auto &call : callsWhere([&](const Call &other) {
             return other.session() == peer.session && other.idJson() == id;
         })) {
        std::ignore = peer.session->takeEarlyCancel(id);
        call->abandon();
    }
}

void Dispatcher::listen(const std::shared_ptr<Call> &call)
{
    JsonObjectText honoured;
    for (const std::string_view list : changingLists) {
        if (isSubscribed(*call, list))
            honoured.boolean(fmt::format("{}ListChanged", list), true);
    }
    if (const auto watched = watchedBy(*call); !watched.empty())
        honoured.raw("resourceSubscriptions", jsonArray(watched, jsonString));
    const std::scoped_lock lock(m_mutex);
    call->notify("notifications/subscriptions/acknowledged",
                 paramsFor(*call).raw("notifications", honoured.finish()).finish());
    m_subscriptions[call.get()] = std::make_shared<std::stop_callback<Task>>(
        call->context().cancellation, [this, call] { m_loop.post([call] { call->succeed({}); }); });
}

void Dispatcher::setRegistry(Registry registry)
{
    m_registry.set(std::move(registry));
    announceListChanges();
}

void Dispatcher::announceListChanges(const std::shared_ptr<ClientSession> &only)
{
    std::unique_lock lock(m_mutex);
    const auto sessions = m_legacySessions;
    lock.unlock();
    for (const auto &weak : sessions) {
        if (const auto session = weak.lock(); session && (!only || session == only))
            announceTo(*session);
    }
    for (const auto &subscription : subscriptions()) {
        if (!only || subscription->session() == only)
            announceTo(*subscription);
    }
}

void Dispatcher::endSession(const std::shared_ptr<ClientSession> &session)
{
    m_questions.endSession(session);
}

void Dispatcher::close()
{
    m_isClosed = true;
    for (const auto &subscription : subscriptions())
        subscription->interrupt();
}

std::vector<std::shared_ptr<Call>> Dispatcher::subscriptions() const
{
    return callsWhere([this](const Call &call) { return m_subscriptions.contains(&call); });
}

std::vector<std::shared_ptr<Call>> Dispatcher::callsWhere(const CallFilter &filter) const
{
    std::vector<std::shared_ptr<Call>> matching;
    const std::scoped_lock lock(m_mutex);
    std::ranges::copy_if(m_calls, std::back_inserter(matching),
                         [&filter](const auto &call) { return filter(*call); });
    return matching;
}

bool Dispatcher::waitUntilIdle(std::chrono::milliseconds patience)
{
    std::unique_lock lock(m_mutex);
    return m_becameIdle.wait_for(lock, patience, [this] { return m_calls.empty(); });
}

} // namespace countersign
