#include "mcp/transport/bridged_session.h"

#include "mcp/base/text.h"
#include "mcp/protocol/message.h"
#include "mcp/protocol/revisions.h"

#include <nlohmann/json.hpp>

namespace countersign {
namespace {

constexpr std::string_view handshakeId = "countersign-bridge-handshake";
constexpr std::string_view settingId = "countersign-bridge-setting";

struct ResponseHead {
    std::string id;
    bool isSuccess = false;
};

// Where the JSON value that starts `text` is followed by a comma, a colon or a closing bracket.
size_t endOfValue(std::string_view text)
{
    size_t depth = 0;
    bool isInString = false;
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '"')
            isInString = !isInString;
        else if (isInString)
            i += c == '\\' ? 1 : 0;
        else if (c == '{' || c == '[')
            ++depth;
        else if (depth == 0 && (c == ',' || c == ':' || c == '}' || c == ']'))
            return i;
        else if (c == '}' || c == ']')
            --depth;
    }
    return std::string_view::npos;
}

// The server starts every response in the same way, so no result needs parsing, however large.
std::optional<ResponseHead> headOf(std::string_view line)
{
    constexpr std::string_view opening = R"({"jsonrpc":"2.0","id":)";
    if (!line.starts_with(opening))
        return std::nullopt;
    line.remove_prefix(opening.size());
    const size_t end = endOfValue(line);
    if (end == std::string_view::npos)
        return std::nullopt;
    return ResponseHead{std::string(line.substr(0, end)),
                        line.substr(end).starts_with(R"(,"result")")};
}

} // namespace

bool BridgedSession::noteIfToolCall(std::string_view line)
{
    std::string_view key;
    std::string_view method;
    std::string_view idText;
    while (line.starts_with('{') || line.starts_with(',') || line.starts_with(':')) {
        const bool isKey = line.front() != ':';
        const size_t end = endOfValue(line.substr(1));
        if (end == std::string_view::npos)
            return false;
        const std::string_view part = trimmed(line.substr(1, end));
        line.remove_prefix(end + 1);
        if (isKey)
            key = part;
        else if (key == R"("method")")
            method = part;
        else if (key == R"("id")")
            idText = part;
    }
    if (method != R"("tools/call")")
        return false;
    // In the spelling that the response will have.
    const Json id = parseJson(idText).value_or(Json());
    if (!id.is_string() && !id.is_number_integer())
        return false;
    m_inFlight.try_emplace(toJsonText(id));
    return true;
}

void BridgedSession::noteFromClient(const Json &message, const std::string &line)
{
    if (message.is_array()) {
        for (const Json &part : message)
            noteFromClient(part, toJsonText(part));
        return;
    }
    const std::string_view method = stringMember(message, "method");
    const Json &params = member(message, "params");
    if (method == "notifications/cancelled") {
        m_inFlight.erase(idJsonOf(params, "requestId"));
        m_subscriptions.erase(idJsonOf(params, "requestId"));
    }
    const std::string id = idJsonOf(message);
    if (method.empty() || id.empty())
        return;
    if (method == "subscriptions/listen") {
        m_subscriptions[id] = {line};
        return;
    }
    std::optional<Setting> &setting = m_inFlight[id];
    const bool isRemoval = method == "resources/unsubscribe";
    const bool isWatch = isRemoval || method == "resources/subscribe";
    if (isWatch || method == "initialize" || method == "logging/setLevel") {
        Json request = message;
        request["id"] = method == "initialize" ? handshakeId : settingId;
        setting = {isWatch ? fmt::format("watch {}", stringMember(params, "uri"))
                           : std::string(method),
                   toJsonText(request), isRemoval};
    }
}

bool BridgedSession::passesFromServer(std::string_view line)
{
    if (const std::optional<ResponseHead> head = headOf(line))
        return passesResponse(head->id, head->isSuccess);
    if (line.starts_with('[')) {
        for (const Json &response : parseJson(line).value_or(Json()))
            std::ignore = passesResponse(idJsonOf(response), response.contains("result"));
    }
    return !line.starts_with(
               R"({"jsonrpc":"2.0","method":"notifications/subscriptions/acknowledged")")
           || passesAcknowledgement(line);
}

bool BridgedSession::passesResponse(const std::string &id, bool isSuccess)
{
    if (const auto request = m_inFlight.extract(id)) {
        if (const std::optional<Setting> &setting = request.mapped(); setting && isSuccess) {
            if (setting->isRemoval)
                m_settings.erase(setting->key);
            else
                m_settings[setting->key] = setting->request;
        }
        return true;
    }
    // A server that quits ends its subscriptions with a result. They go on with the next one.
    if (isSuccess && m_subscriptions.contains(id))
        return false;
    m_subscriptions.erase(id);
    const bool isHandshake = id == jsonString(handshakeId);
    if (isHandshake)
        m_serverRefusedReplay = !isSuccess;
    return !isHandshake && id != jsonString(settingId);
}

bool BridgedSession::passesAcknowledgement(std::string_view line)
{
    const Json message = parseJson(line).value_or(Json());
    const auto found = m_subscriptions.find(
        idJsonOf(member(member(message, "params"), "_meta"), meta::subscriptionId));
    return found == m_subscriptions.end() || !std::exchange(found->second.isAcknowledged, true);
}

std::vector<std::string> BridgedSession::loseServer()
{
    const RpcError error{
        RpcError::Internal,
        "Countersign quit before it answered. The call was not sent again. If it "
        "was a write, it may or may not have committed: read the rows to find out."};
    std::vector<std::string> errors;
    for (const auto &[id, setting] : std::exchange(m_inFlight, {}))
        errors.push_back(errorMessage(id, error));
    return errors;
}

std::string BridgedSession::replay()
{
    m_serverRefusedReplay = false;
    std::string lines;
    for (const auto &[key, request] : m_settings)
        lines.append(request).append("\n");
    for (const auto &[id, subscription] : m_subscriptions)
        lines.append(subscription.request).append("\n");
    return lines.append(notificationMessage(reconnectedMethod)).append("\n");
}

bool BridgedSession::expectsNotifications() const
{
    return !m_settings.empty() || !m_subscriptions.empty();
}

} // namespace countersign
