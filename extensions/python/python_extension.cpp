#include "extensions/python/python_extension.h"

#include "extensions/host/discovery.h"
#include "extensions/host/exceptions.h"
#include "extensions/host/hosted_call.h"
#include "extensions/python/python_process.h"
#include "extensions/python/python_requests.h"
#include "mcp/base/text.h"

#include <QProcess>
#include <countersign/extension.h>

namespace countersign {
namespace {

using std::chrono::seconds;
using Process = std::shared_ptr<PythonProcess>;

constexpr seconds startPatience{30};
constexpr seconds stopPatience{3};

bool isLast(const Json &message)
{
    return stringMember(message, "do") == "return" || stringMember(message, "do") == "raise";
}

// A plain handler cannot be interrupted, so one that goes on takes its process with it; but not
// other calls.
void cancel(const Process &process, PythonProcess::Conversation &conversation)
{
    process->send({{"cancel", conversation.id()}}, stopPatience);
    const Limits limits{.timeout = stopPatience};
    while (const auto message = conversation.receive(limits)) {
        if (isLast(*message))
            return;
        if (message->contains("request"))
            process->send(
                {{"answer", message->at("request")}, {"error", "The call was cancelled."}},
                stopPatience);
    }
    if (process->conversationCount() == 1)
        process->kill();
}

// Sends `opening`, does what the child asks for on the way, and gives what it returns.
Json converse(const Process &process, Json opening, seconds patience, HostedCall *call = nullptr)
{
    PythonProcess::Conversation conversation(process);
    opening["call"] = conversation.id();
    process->send(opening, patience);
    std::optional<PythonRequests> requests;
    if (call)
        requests.emplace(*call);
    for (;;) {
        Result<Json> message = conversation.receive(
            {call ? call->context().cancellation : std::stop_token(), patience});
        if (!message && call)
            call->closeDatabases();
        if (!message && message.error().code == Error::Code::Cancelled)
            cancel(process, conversation);
        else if (!message)
            process->kill();
        Json request = valueOrThrow(std::move(message));
        if (stringMember(request, "do") == "raise")
            throw sdk::Error(std::string(stringMember(request, "error")));
        if (isLast(request))
            return std::move(request["value"]);

        Result<Json> value = catching([&] { return requests.value().perform(request); });
        if (request.contains("request"))
            process->send({{"answer", request["request"]},
                           {value ? "value" : "error",
                            value ? std::move(*value) : Json(value.error().message)}},
                          patience);
    }
}

sdk::Reply toolReplyOf(Json value)
{
    sdk::Reply reply;
    reply.content = std::move(value.at("content").get_ref<Json::array_t &>());
    reply.isError = member(value, "isError") == true;
    if (!member(value, "structured").is_null())
        reply.structuredContent.emplace(std::move(value["structured"]));
    return reply;
}

Json resourceContentOf(const Json &value)
{
    if (value.contains("text"))
        return value["text"];
    const QByteArray bytes =
        QByteArray::fromBase64(QByteArray::fromStdString(value.value("base64", "")));
    return Json::binary({bytes.begin(), bytes.end()});
}

std::vector<sdk::Prompt::Argument> promptArgumentsOf(const Json &schema)
{
    std::vector<sdk::Prompt::Argument> arguments;
    for (const auto &property : member(schema, "properties").items())
        arguments.push_back({property.key(),
                             std::string(stringMember(property.value(), "description")),
                             contains(member(schema, "required"), property.key())});
    return arguments;
}

class PythonExtension final : public sdk::Extension {
public:
    PythonExtension(ExtensionManifest manifest, std::shared_ptr<ExtensionActivity> activity)
        : m_manifest(std::move(manifest)), m_activity(std::move(activity))
    {
    }

    void registerWith(sdk::Server &server, const Json &config) override
    {
        m_config = config;
        m_listings = startProcess();
        for (size_t target = 0; target < m_listings.size(); ++target)
            add(server, m_listings[target], target);
    }

    void setup(const Json &config) override
    {
        converse(m_process, {{"do", "setup"}, {"config", config}}, startPatience);
    }

    void teardown() override
    {
        const Process process = std::move(m_process);
        if (process && process->isAlive())
            converse(process, {{"do", "teardown"}}, stopPatience);
    }

private:
    Json startProcess()
    {
        // Or a crash would be a way to run code that nobody has confirmed.
        if (codeDigestOf(m_manifest.path) != m_manifest.digest)
            throw sdk::Error("The extension's code has changed since it was enabled. Reload it.");
        m_process = std::make_shared<PythonProcess>(m_manifest.path, m_activity);
        return converse(m_process, {{"do", "register"}, {"config", m_config}}, startPatience);
    }

    Process liveProcess()
    {
        const std::scoped_lock lock(m_restarting);
        if (m_process && m_process->isAlive())
            return m_process;
        m_activity->log("Starting its process again.");
        const Result<> restarted = catching([this] {
            if (startProcess() != m_listings)
                throw sdk::Error(
                    "The extension registered other things when it was started again. Reload it.");
            setup(m_config);
        });
        if (!restarted)
            m_process.reset();
        valueOrThrow(restarted);
        return m_process;
    }

    Json run(sdk::Call &call, Json opening)
    {
        HostedCall &hosted = HostedCall::of(call);
        opening["scopes"] = call.currentScopes();
        if (const auto user = call.currentUser())
            opening["user"] = *user;
        return converse(liveProcess(), std::move(opening),
                        seconds(hosted.connectionSettings().queryTimeoutSeconds), &hosted);
    }

    void add(sdk::Server &server, const Json &listing, size_t target)
    {
        const auto text = [&listing](std::string_view key) {
            return std::string(stringMember(listing, key));
        };
        const auto handle = [this, target](sdk::Call &call, const Json &arguments) {
            return run(call, {{"do", "handle"}, {"target", target}, {"arguments", arguments}});
        };
        sdk::Completer complete;
        if (listing.at("completes") == true) {
            complete = [this, target](sdk::Call &call, const std::string &argument,
                                      const std::string &typed) {
                return run(call, {{"do", "complete"},
                                  {"target", target},
                                  {"argument", argument},
                                  {"typed", typed}})
                    .get<std::vector<std::string>>();
            };
        }
        if (text("kind") == "tool") {
            server.addTool({text("name"),
                            text("description"),
                            listing.at("inputSchema"),
                            listing.at("outputSchema"),
                            listing.at("readOnly") == true,
                            listing.at("annotations"),
                            {},
                            [handle](sdk::Call &call, const Json &arguments) {
                                return toolReplyOf(handle(call, arguments));
                            }});
        } else if (text("kind") == "resource") {
            server.addResource({text("uri"), text("name"), text("description"), text("mimeType"),
                                [handle](sdk::Call &call, const Json &variables) {
                                    return resourceContentOf(handle(call, variables));
                                },
                                complete});
        } else {
            server.addPrompt({text("name"), text("description"),
                              promptArgumentsOf(listing.at("inputSchema")), handle, complete});
        }
    }

    const ExtensionManifest m_manifest;
    const std::shared_ptr<ExtensionActivity> m_activity;
    Json m_config;
    Json m_listings;
    std::mutex m_restarting;
    Process m_process;
};

Json inspect(const QString &path)
{
    QStringList command = pythonCommand() + QStringList{"inspect", path};
    QProcess python;
    python.setEnvironment(pythonEnvironment());
    python.setProgram(command.takeFirst());
    python.setArguments(command);
    python.start();
    if (!python.waitForFinished() || python.exitCode() != 0)
        throw sdk::Error(
            "Python could not read it. "
            + python.readAllStandardError().trimmed().split('\n').last().toStdString());
    Json metadata = valueOrThrow(parseJson(python.readAllStandardOutput().toStdString()));
    if (metadata.contains("problem"))
        throw sdk::Error(metadata.value("problem", ""));
    return metadata;
}

} // namespace

void readPythonManifest(ExtensionManifest &manifest)
{
    if (const Result<> read = catching([&manifest] { manifest.fill(inspect(manifest.path)); });
        !read)
        manifest.problem = read.error().message;
}

std::shared_ptr<sdk::Extension> makePythonExtension(const ExtensionManifest &manifest,
                                                    std::shared_ptr<ExtensionActivity> activity)
{
    return std::make_shared<PythonExtension>(manifest, std::move(activity));
}

} // namespace countersign
