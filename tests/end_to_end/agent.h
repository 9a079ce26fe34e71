#pragma once

#include "tests/support/test_server.h"

#include <QProcess>

namespace countersign::testing {

// A program of build/bin.
[[nodiscard]] QString program(const QString &name);

// The official MCP client, in a process of its own: tests/client/agent.js.
class Agent {
public:
    enum class Forms { CannotShow, Shows };

    // `target` is a URL, or a program and its arguments.
    Agent(const QString &era, const QStringList &target, const QString &token,
          Forms forms = Forms::CannotShow);
    ~Agent();

    // `method` is one of the client's, such as listTools. Returns the id to wait for.
    std::string start(const std::string &method, const Json &params = Json::object());
    std::string startTool(const std::string &tool, const Json &arguments);
    void cancel(const std::string &id);
    // Waits for a form, gives `answer`, and returns the text that the form showed.
    std::string fillForm(const Json &answer);
    // With "result" or "error". The ids "connect" and "toolsChanged" come by themselves.
    [[nodiscard]] Json waitFor(const std::string &id);
    [[nodiscard]] ToolReply reply(const std::string &id);
    void kill();

private:
    QProcess m_process;
    int m_lastId = 0;
    std::vector<Json> m_events;
};

} // namespace countersign::testing
