#include "tests/end_to_end/agent.h"

#include <QDir>

namespace countersign::testing {

QString program(const QString &name)
{
    return QDir::cleanPath(QCoreApplication::applicationDirPath() + "/../bin/" + name);
}

Agent::Agent(const QString &era, const QStringList &target, const QString &token, Forms forms)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("COUNTERSIGN_TOKEN", token);
    if (forms == Forms::Shows)
        environment.insert("CAN_SHOW_FORMS", "1");
    m_process.setProcessEnvironment(environment);
    m_process.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    m_process.start("node", QStringList{testFile("client/agent.js"), era} + target);
}

Agent::~Agent()
{
    m_process.closeWriteChannel();
    if (!m_process.waitForFinished(5000))
        kill();
}

std::string Agent::start(const std::string &method, const Json &params)
{
    std::string id = std::to_string(++m_lastId);
    m_process.write(
        (Json{{"id", id}, {"method", method}, {"params", params}}.dump() + "\n").c_str());
    m_process.waitForBytesWritten();
    return id;
}

std::string Agent::startTool(const std::string &tool, const Json &arguments)
{
    return start("callTool", {{"name", tool}, {"arguments", arguments}});
}

void Agent::cancel(const std::string &id)
{
    m_process.write((Json{{"id", id}, {"method", "cancel"}}.dump() + "\n").c_str());
    m_process.waitForBytesWritten();
}

std::string Agent::fillForm(const Json &answer)
{
    const Json form = waitFor("form");
    start("answer", answer);
    return std::string(stringMember(member(form, "result"), "message"));
}

Json Agent::waitFor(const std::string &id)
{
    for (;;) {
        const auto found = std::ranges::find_if(
            m_events, [&id](const Json &event) { return event.at("id") == id; });
        if (found != m_events.end()) {
            Json event = *found;
            m_events.erase(found);
            return event;
        }
        if (m_process.canReadLine())
            m_events.push_back(Json::parse(m_process.readLine().toStdString()));
        else if (!m_process.waitForReadyRead(40'000))
            return {{"error", "The client said nothing of " + id}};
    }
}

ToolReply Agent::reply(const std::string &id)
{
    return ToolReply::of(waitFor(id));
}

void Agent::kill()
{
    m_process.kill();
    m_process.waitForFinished();
}

} // namespace countersign::testing
