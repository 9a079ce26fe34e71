#include "tests/support/test_server.h"

#include "mcp/audit/audit_store.h"
#include "mcp/base/crypto.h"
#include "mcp/base/text.h"
#include "mcp/protocol/revisions.h"

namespace countersign::testing {

void ScriptedApprover::show(std::shared_ptr<const ApprovalRequest> request, Decide decide)
{
    const std::scoped_lock lock(m_mutex);
    m_open.push_back(request->id);
    m_untaken.push_back({std::move(request), std::move(decide)});
    ++m_shown;
    m_changed.notify_all();
}

void ScriptedApprover::fillIn(const std::string &id, std::shared_ptr<const Preview> preview)
{
    const std::scoped_lock lock(m_mutex);
    for (Asked &asked : m_untaken) {
        if (asked.request->id == id)
            asked.preview = preview;
    }
    m_changed.notify_all();
}

void ScriptedApprover::dismiss(const std::string &id)
{
    const std::scoped_lock lock(m_mutex);
    std::erase(m_open, id);
}

bool ScriptedApprover::hasUntaken()
{
    const std::scoped_lock lock(m_mutex);
    return !m_untaken.empty();
}

size_t ScriptedApprover::openCount()
{
    const std::scoped_lock lock(m_mutex);
    return m_open.size();
}

ScriptedApprover::Asked ScriptedApprover::next()
{
    Asked asked{std::make_shared<ApprovalRequest>(), [](const Decision &) {},
                std::make_shared<Preview>()};
    const auto take = [&] {
        std::unique_lock lock(m_mutex);
        const auto isReady = [this] {
            return !m_untaken.empty()
                   && (!m_untaken.front().request->awaitsPreview || m_untaken.front().preview
                       || !contains(m_open, m_untaken.front().request->id));
        };
        if (!m_changed.wait_for(lock, std::chrono::milliseconds(20), isReady))
            return false;
        asked = m_untaken.front();
        m_untaken.pop_front();
        return true;
    };
    if (!QTest::qWaitFor(take, 15'000))
        QTest::qFail("Nobody was asked for approval", __FILE__, __LINE__);
    return asked;
}

PendingCall::PendingCall(int port, const QByteArray &target, const QByteArray &token,
                         const std::string &method, Json params)
    : m_http(std::make_unique<HttpClient>(port))
{
    params["_meta"][meta::protocolVersion] = revision::modern;
    params["_meta"][meta::clientCapabilities] = Json::object();
    const Headers headers{
        {"Authorization", "Bearer " + token},
        {"MCP-Protocol-Version", qt(revision::modern).toUtf8()},
        {"Mcp-Method", method.c_str()},
        {"Mcp-Name", qt(stringMember(params, params.contains("uri") ? "uri" : "name")).toUtf8()}};
    const Json message{
        {"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", std::move(params)}};
    m_http->send("POST", target, headers, QByteArray::fromStdString(message.dump()));
}

ToolReply ToolReply::of(const Json &message)
{
    const Json &result = member(message, "result");
    if (result.is_null())
        return {true, message.dump(), {{"error", "No result: " + message.dump()}}};
    const std::string text = result.at("content").at(0).value("text", "");
    return {result.value("isError", false), text, Json::parse(text, nullptr, false)};
}

TestServer::TestServer(const std::string &dsn, KeychainLookup keychain)
    : home(must(Home::open(folder.filePath("home")))),
      service(must(Service::open(home, {approver, std::move(keychain)}))),
      port(must(service->listenForHttp(0)))
{
    if (!dsn.empty())
        addConnection("db", dsn);
    addClient("agent", {"mcp:read", "mcp:write"});
    apply();
}

ConnectionSettings &TestServer::addConnection(const std::string &name, const std::string &dsn)
{
    const std::string variable = "TEST_DSN_" + sha256Hex(dsn).substr(0, 12);
    qputenv(variable.c_str(), dsn.c_str());
    return settings.connections.emplace_back(
        ConnectionSettings{.name = name, .dsnEnv = variable, .mode = QueryMode::ReadWrite});
}

ClientSettings &TestServer::addClient(const std::string &name, std::vector<std::string> scopes)
{
    return settings.clients.emplace_back(
        ClientSettings{.name = name, .tokenSha256 = sha256Hex(name), .scopes = std::move(scopes)});
}

PendingCall TestServer::start(const std::string &method, Json params) const
{
    return {port, target, token, method, std::move(params)};
}

PendingCall TestServer::startTool(const std::string &tool, Json arguments) const
{
    return start("tools/call", {{"name", tool}, {"arguments", std::move(arguments)}});
}

ToolReply TestServer::call(const std::string &tool, Json arguments) const
{
    return startTool(tool, std::move(arguments)).reply();
}

ToolReply TestServer::query(const std::string &sql, const Json &params) const
{
    return call("execute_query",
                params.is_null() ? Json{{"query", sql}} : Json{{"query", sql}, {"params", params}});
}

ToolReply TestServer::write(Json arguments)
{
    PendingCall pending = startTool("execute_write_query", std::move(arguments));
    approver.next().approve();
    return pending.reply();
}

std::vector<Json> TestServer::stopAndReadAuditLog()
{
    service.reset();
    std::vector<Json> entries;
    must(must(AuditStore::open(home.auditFile(), AuditStore::Access::Read))
             ->exportLines(
                 [&entries](std::string_view line) { entries.push_back(Json::parse(line)); }));
    return entries;
}

} // namespace countersign::testing
