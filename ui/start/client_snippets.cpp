#include "ui/start/client_snippets.h"

#include "mcp/base/json.h"

namespace countersign::ui {
namespace {

QString quoted(const QString &text)
{
    return QString::fromStdString(jsonString(text.toStdString()));
}

QString serverEntry(const QString &listKey, const QStringList &members)
{
    return QString("{\n  \"%1\": {\n    \"countersign\": {\n      %2\n    }\n  }\n}")
        .arg(listKey, members.join(",\n      "));
}

} // namespace

QList<ClientSnippet> clientSnippets(const ServerAddress &server, const QString &token)
{
    const QString url = "\"url\": " + quoted(server.url);
    const QString headers =
        QString(R"("headers": {"Authorization": %1})").arg(quoted("Bearer " + token));
    return {
        {"Claude Code", "Run this in a terminal.",
         QString("claude mcp add --scope user --transport http countersign %1 \\\n  --header "
                 "\"Authorization: Bearer %2\"")
             .arg(server.url, token)},
        {"Claude Desktop",
         "Add this to claude_desktop_config.json (Settings, Developer, Edit Config), then restart "
         "Claude.",
         serverEntry("mcpServers",
                     {"\"command\": " + quoted(server.bridgeProgram),
                      QString(R"("args": ["--home", %1])").arg(quoted(server.home)),
                      QString(R"("env": {"COUNTERSIGN_TOKEN": %1})").arg(quoted(token))})},
        {"Cursor", "Add this to ~/.cursor/mcp.json.", serverEntry("mcpServers", {url, headers})},
        {"VS Code", "Run the command “MCP: Open User Configuration”, and add this.",
         serverEntry("servers", {R"("type": "http")", url, headers})},
        {"Other", "Any client that speaks Streamable HTTP needs this address and this header.",
         QString("%1\nAuthorization: Bearer %2").arg(server.url, token)}};
}

} // namespace countersign::ui
