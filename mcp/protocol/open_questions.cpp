#include "mcp/protocol/open_questions.h"

#include "mcp/base/crypto.h"
#include "mcp/base/text.h"

#include <QMessageAuthenticationCode>
#include <nlohmann/json.hpp>

namespace countersign {

struct OpenQuestions::Asking {
    std::shared_ptr<Call> call;
    std::string id; // New each time that they are sent.
    size_t round = 0;
    bool wasSent = false;
    std::vector<Question> questions;
    std::vector<Json> answers; // Null where there is none yet.
    // Empty once they are withdrawn. A parked call stays, so that its client can collect the reply.
    Answerer::OnAnswers onAnswers;
    EventLoop::Timer timeout;
    std::optional<std::stop_callback<Task>> onCancel;

    [[nodiscard]] std::string requestId(size_t index) const
    {
        return fmt::format("{}-{}", id, index);
    }
    [[nodiscard]] bool isAnswered() const { return std::ranges::all_of(answers, &Json::is_object); }

    template <typename Visit>
    void forEachUnanswered(Visit visit)
    {
        for (size_t i = 0; i < questions.size(); ++i) {
            if (!answers[i].is_object())
                visit(i);
        }
    }
};

namespace {

JsonObjectText requestFor(const Question &question)
{
    constexpr std::string_view names[] = {"elicitation/create", "sampling/createMessage",
                                          "roots/list"};
    return std::move(JsonObjectText()
                         .string("method", names[int(question.kind)])
                         .raw("params", question.paramsJson));
}

tl::unexpected<Error> callIsGone()
{
    return fail(Error::Code::Cancelled, "The call ended before its client had answered.");
}

Result<> checkCapabilities(Call &call, const std::vector<Question> &questions)
{
    for (const Question &question : questions) {
        if (call.canAnswer(question.kind))
            continue;
        const std::string_view capability = capabilityFor(question.kind);
        const std::string message =
            fmt::format("This call needs a client with the capability {}.", capability);
        if (call.isModern())
            call.fail(
                {RpcError::MissingCapability, message, 400,
                 JsonObjectText()
                     .raw("requiredCapabilities", JsonObjectText().raw(capability, "{}").finish())
                     .finish()});
        return fail({Error::Code::Refused, message});
    }
    return {};
}

} // namespace

OpenQuestions::OpenQuestions(EventLoop &loop) : m_loop(loop), m_signingKey(randomHex(32)) {}

OpenQuestions::~OpenQuestions() = default;

Answerer::Withdraw OpenQuestions::ask(const std::shared_ptr<Call> &call,
                                      std::vector<Question> questions,
                                      std::chrono::milliseconds patience,
                                      Answerer::OnAnswers onAnswers)
{
    const Result<> capable = checkCapabilities(*call, questions);
    const std::scoped_lock lock(m_mutex);
    const Result<Entry> entry = capable.and_then([&] { return entryFor(call); });
    if (!entry) {
        m_loop.post([onAnswers, error = entry.error()] { onAnswers(fail(error)); });
        return [] {};
    }
    Asking &asking = **entry;
    ++asking.round;
    asking.answers.assign(questions.size(), Json());
    asking.questions = std::move(questions);
    asking.onAnswers = std::move(onAnswers);
    asking.wasSent = false;
    asking.timeout = m_loop.after(std::min<std::chrono::milliseconds>(patience, maxTimeToAnswer),
                                  later(*entry, std::bind_front(&OpenQuestions::expire, this)));
    const Task cancel =
        later(*entry, [this](const Entry &cancelled) { conclude(cancelled, callIsGone()); });
    asking.onCancel.emplace(call->context().cancellation, [this, cancel] { m_loop.post(cancel); });
    // A call that is parked already is asked when its client comes back.
    if (!call->isParked() && !send(asking))
        conclude(*entry, callIsGone());
    return later(*entry, std::bind_front(&OpenQuestions::withdraw, this));
}

Result<OpenQuestions::Entry> OpenQuestions::entryFor(const std::shared_ptr<Call> &call)
{
    if (call->hasEnded() || call->context().cancellation.stop_requested())
        return callIsGone();
    const auto parked = std::ranges::find(m_open, call, &Asking::call);
    if (call->isModern() && parked != m_open.end()) {
        if ((*parked)->onAnswers)
            return fail(Error::Code::Refused, "This call is waiting for another answer already.");
        return *parked;
    }
    const auto isClients = [&call](const Entry &other) {
        return other->call->context().caller->isSameAs(*call->context().caller);
    };
    if (size_t(std::ranges::count_if(m_open, isClients)) >= maxOpenQuestionsPerClient)
        expire(Entry(*std::ranges::find_if(m_open, isClients)));
    Entry added = m_open.emplace_back(std::make_shared<Asking>());
    added->call = call;
    return added;
}

bool OpenQuestions::send(Asking &asking) const
{
    Call &call = *asking.call;
    asking.id = randomHex(16);
    if (!call.isModern()) {
        asking.forEachUnanswered([&](size_t i) {
            asking.wasSent = call.send(requestFor(asking.questions[i])
                                           .string("jsonrpc", "2.0")
                                           .string("id", asking.requestId(i))
                                           .finish());
        });
        return asking.wasSent;
    }
    JsonObjectText requests;
    asking.forEachUnanswered([&](size_t i) {
        requests.raw(asking.questions[i].key, requestFor(asking.questions[i]).finish());
    });
    const CallContext &context = call.context();
    asking.wasSent = call.park(
        requests.finish(), stateFor(asking.id, call.request(), *context.caller, context.endpoint));
    return asking.wasSent;
}

bool OpenQuestions::isOpen(const Call &call, std::string_view key) const
{
    const std::scoped_lock lock(m_mutex);
    return std::ranges::any_of(m_open, [&](const Entry &asking) {
        const bool isSameAudience = call.isModern() ? asking->call.get() == &call
                                                    : asking->call->session() == call.session();
        return isSameAudience && asking->onAnswers
               && std::ranges::count(asking->questions, key, &Question::key) > 0;
    });
}

void OpenQuestions::takeResponse(const Json &response, const Peer &peer)
{
    const std::string_view id = stringMember(response, "id");
    const std::scoped_lock lock(m_mutex);
    const auto found = std::ranges::find_if(m_open, [&](const Entry &asking) {
        return !asking->call->isModern() && asking->call->session() == peer.session
               && id.starts_with(asking->id);
    });
    const Entry asking = found == m_open.end() ? nullptr : *found;
    if (!asking)
        return;
    const Json &result = member(response, "result");
    // An error settles its question too, which then needs no cancelling.
    asking->forEachUnanswered([&](size_t i) {
        if (asking->requestId(i) == id)
            asking->answers[i] = result.is_object() ? result : Json::object();
    });
    if (!result.is_object())
        conclude(asking, fail(Error::Code::Refused, "The client did not answer: {}",
                              utf8Prefix(stringMember(member(response, "error"), "message"), 200)));
    else if (asking->isAnswered())
        conclude(asking, asking->answers);
}

RpcResult<std::shared_ptr<Call>> OpenQuestions::resume(const Json &request, const Peer &peer,
                                                       const std::shared_ptr<Exchange> &exchange)
{
    const auto reject = [](std::string message) {
        return tl::unexpected(RpcError{RpcError::InvalidParams, std::move(message)});
    };
    const std::string_view state = stringMember(member(request, "params"), "requestState");
    const std::string id(state.substr(0, state.find('.')));
    if (!equalsInConstantTime(state, stateFor(id, request, *peer.caller, peer.endpoint)))
        return reject("This requestState was not given out for this client and these arguments, "
                      "or the server has restarted since. The answers were not used.");

    const std::scoped_lock lock(m_mutex);
    const auto found = std::ranges::find(m_open, id, &Asking::id);
    const Entry asking = found == m_open.end() ? nullptr : *found;
    if (!asking || !asking->call->context().caller->isSameAs(*peer.caller)
        || !asking->call->resume(request, peer, exchange))
        return reject("This requestState has expired, or was used already. The answers were not "
                      "used this time.");

    // If they were not sent, these are answers to questions that have been withdrawn since.
    if (asking->wasSent) {
        const Json &given = member(member(request, "params"), "inputResponses");
        asking->forEachUnanswered(
            [&](size_t i) { asking->answers[i] = member(given, asking->questions[i].key); });
    }
    if (asking->isAnswered() || !asking->onAnswers)
        conclude(asking, asking->answers);
    else if (!send(*asking))
        conclude(asking, callIsGone());
    return asking->call;
}

void OpenQuestions::endSession(const std::shared_ptr<ClientSession> &session)
{
    const std::scoped_lock lock(m_mutex);
    for (const Entry &asking : std::vector(m_open)) {
        if (asking->call->session() == session)
            conclude(asking, callIsGone());
    }
}

void OpenQuestions::conclude(const Entry &asking, Result<std::vector<Json>> outcome)
{
    Answerer::OnAnswers onAnswers = asking->onAnswers;
    withdraw(asking);
    if (onAnswers)
        m_loop.post([onAnswers, outcome = std::move(outcome)] { onAnswers(outcome); });
}

void OpenQuestions::withdraw(const Entry &asking)
{
    Call &call = *asking->call;
    asking->onAnswers = {};
    if (call.isParked())
        return;
    if (!call.isModern() && asking->wasSent) {
        asking->forEachUnanswered([&](size_t i) {
            const std::string message = notificationMessage(
                "notifications/cancelled",
                JsonObjectText().string("requestId", asking->requestId(i)).finish());
            if (!call.send(message))
                call.session()->notify(message);
        });
    }
    std::erase(m_open, asking);
}

void OpenQuestions::expire(const Entry &asking)
{
    conclude(asking, fail(Error::Code::TimedOut, "The client did not answer in time."));
    std::erase(m_open, asking);
    // Nobody can come for its reply now.
    if (asking->call->isParked())
        m_loop.post([call = asking->call] { call->abandon(); });
}

Task OpenQuestions::later(const Entry &asking, Step step)
{
    return [this, weak = std::weak_ptr(asking), round = asking->round, step = std::move(step)] {
        const Entry alive = weak.lock();
        const std::scoped_lock lock(m_mutex);
        if (contains(m_open, alive) && alive->round == round)
            step(alive);
    };
}

std::string OpenQuestions::stateFor(const std::string &id, const Json &request,
                                    const Caller &caller, std::string_view endpoint) const
{
    const Json &params = member(request, "params");
    const Json bound =
        Json::array({id, caller.name, caller.user.value_or(""), endpoint, member(request, "method"),
                     member(params, "name"), member(params, "uri"), member(params, "arguments")});
    const QByteArray signature = QMessageAuthenticationCode::hash(
        QByteArray::fromStdString(toJsonText(bound)), QByteArray::fromStdString(m_signingKey),
        QCryptographicHash::Sha256);
    return id + "." + signature.toHex().toStdString();
}

} // namespace countersign
