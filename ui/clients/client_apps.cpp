#include "ui/clients/client_apps.h"

#include "mcp/base/json.h"

#include <QDir>
#include <QStandardPaths>

namespace countersign::ui {
namespace {

QString folderFrom(const char *variable, const QString &usual)
{
    const QString chosen = qEnvironmentVariable(variable);
    return QDir::isAbsolutePath(chosen) ? QDir::cleanPath(chosen) : usual;
}

ServerEntry entryFor(const ClientApp &app, const ServerAddress &server, const std::string &token)
{
    // What JSON writes for a text or a list is TOML too.
    const bool isToml = app.format == ClientApp::Format::Toml;
    const auto pair = [isToml](std::string_view key, std::string_view value) {
        return isToml ? fmt::format("{} = {}", key, value) : fmt::format("\"{}\": {}", key, value);
    };
    const auto table = [&pair](std::string_view key, std::string_view text) {
        return fmt::format("{{ {} }}", pair(key, jsonString(text)));
    };
    const bool usesHttp = app.wayTo(server) == server.url;
    ServerEntry entry;
    if (app.namesTheTransport)
        entry.push_back(pair("type", jsonString(usesHttp ? "http" : "stdio")));
    if (usesHttp) {
        entry.push_back(pair("url", jsonString(server.url)));
        entry.push_back(
            pair(isToml ? "http_headers" : "headers", table("Authorization", "Bearer " + token)));
    } else {
        entry.push_back(pair("command", jsonString(server.bridgeProgram)));
        entry.push_back(pair("args", fmt::format(R"(["--home", {}])", jsonString(server.home))));
        entry.push_back(pair("env", table("COUNTERSIGN_TOKEN", token)));
    }
    return entry;
}

} // namespace

const std::string &ClientApp::wayTo(const ServerAddress &server) const
{
    return speaksHttp && !server.url.empty() ? server.url : server.bridgeProgram;
}

Result<ConfigEdit> ClientApp::edit(std::string_view text, const ServerAddress &server,
                                   const std::string &token) const
{
    const ServerEntry entry = entryFor(*this, server, token);
    if (format == Format::Toml)
        return editToml(text, listKey, entry);
    return editJson(text, listKey, entry,
                    format == Format::Json ? JsonComments::Refused : JsonComments::Allowed);
}

std::vector<ClientApp> clientApps()
{
    using enum ClientApp::Format;
    const QString home = QDir::homePath();
    const QString config = QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation);
    const QString codex = folderFrom("CODEX_HOME", home + "/.codex");
    return {{.name = "Claude Code",
             .iconName = "terminal",
             .file = folderFrom("CLAUDE_CONFIG_DIR", home) + "/.claude.json",
             .folder = folderFrom("CLAUDE_CONFIG_DIR", home + "/.claude"),
             .format = Json,
             .listKey = "mcpServers",
             .namesTheTransport = true,
             .nextStep = "Start Claude Code again; /mcp then lists countersign."},
            {.name = "Claude Desktop",
             .iconName = "chat",
             .file = config + "/Claude/claude_desktop_config.json",
             .folder = config + "/Claude",
             .format = Json,
             .listKey = "mcpServers",
             .speaksHttp = false,
             .nextStep = "Quit Claude Desktop and start it again."},
            {.name = "Cursor",
             .iconName = "pointer",
             .file = home + "/.cursor/mcp.json",
             .folder = home + "/.cursor",
             .format = JsonWithComments,
             .listKey = "mcpServers",
             .nextStep = "Start Cursor again."},
            {.name = "VS Code",
             .iconName = "code",
             .file = config + "/Code/User/mcp.json",
             .folder = config + "/Code",
             .format = JsonWithComments,
             .listKey = "servers",
             .namesTheTransport = true,
             .nextStep = "In VS Code, run “MCP: List Servers” and start countersign."},
            {.name = "Codex",
             .iconName = "braces",
             .file = codex + "/config.toml",
             .folder = codex,
             .format = Toml,
             .listKey = "mcp_servers",
             .nextStep = "Start Codex again; /mcp then lists countersign."}};
}

} // namespace countersign::ui
