#include "mcp/approval/elicitation_approver.h"

#include "mcp/access/answerer.h"
#include "mcp/approval/request_text.h"
#include "mcp/base/text.h"
#include "mcp/preview/preview.h"

#include <nlohmann/json.hpp>

namespace countersign {
namespace {

// So that a client that answers too late still learns how the write ended.
constexpr std::chrono::minutes timeToCollect{1};

std::string checkboxJson(std::string_view title)
{
    return JsonObjectText()
        .string("type", "boolean")
        .string("title", title)
        .boolean("default", false)
        .finish();
}

std::string formSchemaJson(const Preview &preview)
{
    JsonObjectText fields;
    fields.raw("approve", checkboxJson("Approve this write"));
    if (preview.offersAnyRows)
        fields.raw("any_rows", checkboxJson("Approve whichever rows match"));
    if (!preview.nameToType.empty())
        fields.raw("name", JsonObjectText()
                               .string("type", "string")
                               .string("title", "To approve, type " + oneLine(preview.nameToType))
                               .finish());
    return JsonObjectText()
        .string("type", "object")
        .raw("properties", fields.finish())
        .raw("required", R"(["approve"])")
        .finish();
}

Decision decisionOf(const Json &answer, const Preview &preview)
{
    const Json &content = member(answer, "content");
    if (stringMember(answer, "action") != "accept" || member(content, "approve") != true)
        return Decision::deniedByPerson({});
    if (!preview.nameToType.empty() && trimmed(stringMember(content, "name")) != preview.nameToType)
        return {Decision::Kind::Denied, "The person did not type the name that approving takes."};
    return {.kind = Decision::Kind::Approved, .takesAnyRows = member(content, "any_rows") == true};
}

} // namespace

// One asking about one write. It is put to every call that waits, and the first answer counts.
class ElicitationApprover::Form : public std::enable_shared_from_this<Form> {
public:
    Form(std::shared_ptr<const ApprovalRequest> request, Decide decide)
        : m_request(std::move(request)), m_decide(std::move(decide))
    {
    }

    void open(std::shared_ptr<const Preview> preview)
    {
        if (preview->isRefused)
            return m_decide({Decision::Kind::Refused, whyRefused(*preview)});
        m_request->calls->watch([weak = weak_from_this(), preview](const auto &call) {
            if (const auto self = weak.lock())
                self->putTo(call, preview);
        });
    }

    void close()
    {
        const std::scoped_lock lock(m_mutex);
        m_isClosed = true;
        for (const Answerer::Withdraw &withdraw : std::exchange(m_withdrawals, {}))
            withdraw();
    }

private:
    void putTo(const WaitingCalls::Entry &call, const std::shared_ptr<const Preview> &preview)
    {
        const std::shared_ptr<Answerer> client = call.answerer.lock();
        const std::scoped_lock lock(m_mutex);
        if (m_isClosed || !client || client->isBeingAsked(m_request->id))
            return;
        const std::string params =
            JsonObjectText()
                .string("message",
                        requestText(*m_request, *preview, call.caller->hasScope(scope::read)))
                .raw("requestedSchema", formSchemaJson(*preview))
                .finish();
        const auto timeLeft = std::chrono::ceil<std::chrono::milliseconds>(
            m_request->deadline - std::chrono::steady_clock::now());
        m_withdrawals.push_back(
            client->ask({{m_request->id, Question::Kind::Form, params}}, timeLeft + timeToCollect,
                        [decide = m_decide, preview](const Result<std::vector<Json>> &answers) {
                            if (answers)
                                decide(decisionOf(answers->front(), *preview));
                            else if (answers.error().code == Error::Code::TimedOut)
                                decide({Decision::Kind::Expired, answers.error().message});
                            // That one call is gone. Whether the write is still wanted is for the
                            // desk to say.
                            else if (answers.error().code != Error::Code::Cancelled)
                                decide({Decision::Kind::Denied, answers.error().message});
                        }));
    }

    const std::shared_ptr<const ApprovalRequest> m_request;
    const Decide m_decide;
    std::mutex m_mutex;
    bool m_isClosed = false;
    std::vector<Answerer::Withdraw> m_withdrawals;
};

void ElicitationApprover::show(std::shared_ptr<const ApprovalRequest> request, Decide decide)
{
    if (!request->calls->canReachAPerson()) {
        return decide({Decision::Kind::Denied,
                       "This server asks for approval through the client, and this client cannot "
                       "show a form (MCP elicitation). Use one that can, or the Countersign "
                       "desktop app."});
    }
    const auto form = std::make_shared<Form>(request, std::move(decide));
    std::unique_lock lock(m_mutex);
    m_forms[request->id] = form;
    lock.unlock();
    if (!request->awaitsPreview)
        form->open(std::make_shared<const Preview>());
}

void ElicitationApprover::fillIn(const std::string &id, std::shared_ptr<const Preview> preview)
{
    std::unique_lock lock(m_mutex);
    const auto found = m_forms.find(id);
    if (found == m_forms.end())
        return;
    const std::shared_ptr<Form> form = found->second;
    lock.unlock();
    form->open(std::move(preview));
}

void ElicitationApprover::dismiss(const std::string &id)
{
    std::unique_lock lock(m_mutex);
    const auto dismissed = m_forms.extract(id);
    lock.unlock();
    if (dismissed)
        dismissed.mapped()->close();
}

} // namespace countersign
