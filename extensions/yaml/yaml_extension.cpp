#include "extensions/yaml/yaml_extension.h"

#include "extensions/host/discovery.h"
#include "extensions/host/exceptions.h"
#include "extensions/yaml/yaml_prompt.h"
#include "extensions/yaml/yaml_tool.h"
#include "mcp/base/text.h"
#include "mcp/database/dsn_syntax.h"

#include <countersign/extension.h>

namespace countersign {
namespace {

YamlNode::Variables variablesWithoutSecrets(const Settings &settings)
{
    std::vector<std::string> secrets{"COUNTERSIGN_TOKEN"};
    std::ranges::transform(settings.connections, std::back_inserter(secrets),
                           &ConnectionSettings::dsnEnv);
    std::ranges::transform(settings.clients, std::back_inserter(secrets),
                           &ClientSettings::tokenEnv);
    return [secrets](const std::string &name) {
        if (contains(secrets, name) || dsn_syntax::namesSecret(name))
            throw sdk::Error(
                fmt::format("the variable {} holds a secret, which agents must not see.", name));
        return environmentVariable(name);
    };
}

std::string firstComment(const QString &text)
{
    return text.startsWith('#') ? text.section('\n', 0, 0).mid(1).trimmed().toStdString()
                                : std::string();
}

class YamlExtension final : public sdk::Extension {
public:
    YamlExtension(const QString &path, const Settings &settings)
    {
        const QString text = readYamlText(path);
        m_description = firstComment(text);
        for (const ToolboxEntry &entry :
             readToolboxEntries(text, variablesWithoutSecrets(settings)))
            add(entry);
        if (m_tools.empty() && m_prompts.empty())
            throw sdk::Error("It defines no tool or prompt that can be used. "
                             + joined(m_notes, " "));
    }

    void registerWith(sdk::Server &server, const Json &) override
    {
        for (const sdk::Tool &tool : m_tools)
            server.addTool(tool);
        for (const sdk::Prompt &prompt : m_prompts)
            server.addPrompt(prompt);
    }

    void describeIn(ExtensionManifest &manifest) const
    {
        manifest.description = m_description;
        manifest.notes = m_notes;
        manifest.ownSources = m_sources;
        for (const sdk::Tool &tool : m_tools)
            manifest.tools.push_back({tool.name});
        std::ranges::transform(m_prompts, std::back_inserter(manifest.prompts), &sdk::Prompt::name);
        if (std::ranges::any_of(m_tools, &sdk::Tool::isReadOnly))
            manifest.scopes.emplace_back(grant::read);
        if (!std::ranges::all_of(m_tools, &sdk::Tool::isReadOnly))
            manifest.scopes.emplace_back(grant::write);
    }

private:
    void add(const ToolboxEntry &entry)
    {
        if (entry.kind == "source") {
            m_sources.push_back(entry.name);
        } else if (entry.kind == "prompt") {
            m_prompts.push_back(makeYamlPrompt(entry));
        } else if (entry.kind != "tool") {
            m_notes.push_back(entry.node.atLine(
                fmt::format("\"{}\" is not supported, and is ignored.", abbreviated(entry.kind))));
        } else if (const std::string why = whyUnsupported(entry); !why.empty()) {
            m_notes.push_back(why);
        } else {
            m_tools.push_back(makeYamlTool(entry));
            if (!entry.node["ui"].isNull())
                m_notes.push_back(entry.node["ui"].atLine("ui is not supported, and is ignored."));
        }
    }

    std::string m_description;
    std::vector<sdk::Tool> m_tools;
    std::vector<sdk::Prompt> m_prompts;
    std::vector<std::string> m_sources;
    std::vector<std::string> m_notes;
};

} // namespace

void readYamlManifest(ExtensionManifest &manifest, const Settings &settings)
{
    if (const Result<> read =
            catching([&] { YamlExtension(manifest.path, settings).describeIn(manifest); });
        !read)
        manifest.problem = read.error().message;
}

std::shared_ptr<sdk::Extension> makeYamlExtension(const ExtensionManifest &manifest,
                                                  const Settings &settings)
{
    auto extension = std::make_shared<YamlExtension>(manifest.path, settings);
    if (codeDigestOf(manifest.path) != manifest.digest)
        throw sdk::Error("The file changed while it was being read. Reload it.");
    return extension;
}

} // namespace countersign
