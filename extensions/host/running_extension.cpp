#include "extensions/host/running_extension.h"

#include "extensions/host/hosted_call.h"

#include <QPluginLoader>
#include <QScopeGuard>

namespace countersign {
namespace {

template <typename Action>
Result<> catching(Action action)
{
    try {
        action();
        return {};
    } catch (const std::exception &error) {
        return fail(Error::Code::Invalid, "{}", error.what());
    } catch (...) {
        return fail(Error::Code::Invalid,
                    "The extension threw something that is not a std::exception.");
    }
}

class ToolCollector final : public sdk::Server {
public:
    explicit ToolCollector(std::vector<sdk::Tool> &tools) : m_tools(tools) {}

    void addTool(sdk::Tool tool) override
    {
        if (!tool.handler)
            throw sdk::Error("The tool " + tool.name + " has no handler.");
        m_tools.push_back(std::move(tool));
    }

private:
    std::vector<sdk::Tool> &m_tools;
};

} // namespace

Result<std::shared_ptr<RunningExtension>> RunningExtension::start(Service &service,
                                                                  const ExtensionManifest &manifest,
                                                                  const ExtensionSettings &settings)
{
    if (!manifest.problem.empty())
        return fail(Error::Code::Invalid, "{}", manifest.problem);
    // Never unloaded: a plugin may leave threads and static objects behind.
    QPluginLoader loader(manifest.path);
    std::shared_ptr<RunningExtension> running;
    RETURN_IF_FAILED(catching([&] {
        auto *extension = qobject_cast<sdk::Extension *>(loader.instance());
        if (!extension)
            throw sdk::Error(loader.isLoaded() ? "Its root object is no Extension."
                                               : loader.errorString().toStdString());
        running = std::make_shared<RunningExtension>(service, *extension, settings);
        const Json config = Json::parse(settings.config);
        ToolCollector collector(running->m_tools);
        extension->registerWith(collector, config);
        extension->setup(config);
    }));
    return running;
}

RunningExtension::RunningExtension(Service &service, sdk::Extension &extension,
                                   ExtensionSettings settings)
    : m_service(service), m_extension(extension), m_settings(std::move(settings))
{
}

RunningExtension::~RunningExtension() = default;

std::vector<std::string> RunningExtension::toolNames() const
{
    std::vector<std::string> names;
    std::ranges::transform(m_tools, std::back_inserter(names), &sdk::Tool::name);
    return names;
}

Provider RunningExtension::provider()
{
    return [self = shared_from_this()](Registry &registry) -> Result<> {
        for (const sdk::Tool &tool : self->m_tools) {
            Json schema = tool.inputSchema;
            if (self->m_settings.connection.empty())
                schema.merge_patch(
                    {{"properties",
                      {{"connection",
                        {{"type", "string"}, {"description", "Optional if there is only one"}}}}}});
            RETURN_IF_FAILED(registry.add(
                Tool{.name = tool.name,
                     .description = tool.description,
                     .inputSchemaJson = toJsonText(schema),
                     .isReadOnly = tool.isReadOnly,
                     .call = [self, &tool](const CallContext &context, const Json &arguments,
                                           const Tool::Reply &reply) {
                         reply(self->call(tool, context, arguments));
                     }}));
        }
        return {};
    };
}

ToolResult RunningExtension::call(const sdk::Tool &tool, const CallContext &context,
                                  const Json &arguments)
{
    {
        const std::scoped_lock lock(m_mutex);
        if (m_onDrained)
            return ToolResult::failure(
                {Error::Code::Refused, "This tool's extension has been switched off."});
        ++m_callsInFlight;
    }
    const auto leave = qScopeGuard([this] {
        const std::scoped_lock lock(m_mutex);
        if (--m_callsInFlight == 0 && m_onDrained)
            m_onDrained();
    });

    const bool isBound = !m_settings.connection.empty();
    HostedCall hosted(m_service, context, m_settings,
                      isBound ? m_settings.connection
                              : std::string(stringMember(arguments, "connection")));
    Json value;
    if (const Result<> ran = catching([&] { value = tool.handler(hosted, arguments); }); !ran)
        return ToolResult::failure(ran.error());
    return ToolResult::text(value.is_string() ? value.get<std::string>() : toJsonText(value));
}

void RunningExtension::retire(Task onDrained)
{
    const std::scoped_lock lock(m_mutex);
    m_onDrained = std::move(onDrained);
}

bool RunningExtension::isDrained() const
{
    const std::scoped_lock lock(m_mutex);
    return m_onDrained && m_callsInFlight == 0;
}

void RunningExtension::tearDown()
{
    if (const Result<> done = catching([this] { m_extension.teardown(); }); !done)
        qWarning("The teardown of %s failed: %s", m_settings.module.c_str(),
                 done.error().message.c_str());
}

} // namespace countersign
