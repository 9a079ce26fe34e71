#include "tests/support/form_client.h"

#include "mcp/protocol/revisions.h"

namespace countersign::testing {

Json FormClient::call(Json params) const
{
    params["_meta"] = {{meta::protocolVersion, revision::modern},
                       {meta::clientCapabilities, {{"elicitation", Json::object()}}}};
    const Headers headers{{"MCP-Protocol-Version", qt(revision::modern).toUtf8()},
                          {"Mcp-Method", "tools/call"},
                          {"Mcp-Name", qt(stringMember(params, "name")).toUtf8()}};
    static int lastId = 0;
    const int id = ++lastId;
    Json response =
        post(headers, {{"id", id}, {"method", "tools/call"}, {"params", params}}).json();
    if (member(response, "id") != id)
        QTest::qFail("The response has another id than its request", __FILE__, __LINE__);
    return response;
}

Json FormClient::repeat(Json params, const Json &response, const Json &answer) const
{
    const Json &result = member(response, "result");
    params["requestState"] = stringMember(result, "requestState");
    for (const auto &question : member(result, "inputRequests").items())
        params["inputResponses"][question.key()] = answer;
    return call(std::move(params));
}

Headers FormClient::openSession(std::string_view revision) const
{
    const Json params{{"protocolVersion", revision},
                      {"capabilities", {{"elicitation", Json::object()}}}};
    return {{"Mcp-Session-Id", post({}, {{"id", 0}, {"method", "initialize"}, {"params", params}})
                                   .headers.value("mcp-session-id")}};
}

HttpResponse FormClient::post(const Headers &session, Json message) const
{
    return start(session, std::move(message))->receive();
}

std::unique_ptr<HttpClient> FormClient::start(const Headers &session, Json message) const
{
    Headers headers = session;
    headers.insert("Authorization", "Bearer " + token);
    message["jsonrpc"] = "2.0";
    auto http = std::make_unique<HttpClient>(port);
    http->send("POST", "/mcp", headers, QByteArray::fromStdString(message.dump()));
    return http;
}

Json formIn(const Json &response)
{
    const Json &questions = member(member(response, "result"), "inputRequests");
    return questions.size() == 1 ? member(questions.front(), "params") : Json();
}

Json acceptedForm(const Json &content)
{
    return {{"action", "accept"}, {"content", content}};
}

} // namespace countersign::testing
