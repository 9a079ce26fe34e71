#include "extensions/host/manifest.h"

#include "mcp/base/text.h"

#include <countersign/reply.h>

namespace countersign {
namespace {

std::vector<std::string> textsOf(const Json &metadata, std::string_view key)
{
    std::vector<std::string> texts;
    std::ranges::transform(member(metadata, key), std::back_inserter(texts), sdk::textOf);
    return texts;
}

} // namespace

void ExtensionManifest::fill(const Json &metadata)
{
    if (!stringMember(metadata, "name").empty())
        name = stringMember(metadata, "name");
    version = stringMember(metadata, "version");
    description = stringMember(metadata, "description");
    scopes = textsOf(metadata, "scopes");
    resources = textsOf(metadata, "resources");
    prompts = textsOf(metadata, "prompts");
    for (std::string &tool : textsOf(metadata, "tools"))
        tools.push_back({std::move(tool)});
    if (const Json &schema = member(metadata, "configSchema"); !schema.is_null())
        configSchemaJson = toJsonText(schema);
    for (const std::string &scope : scopes) {
        if (!contains(grant::all, scope))
            problem = fmt::format("It wants the scope \"{}\", which Countersign does not have.",
                                  abbreviated(scope));
    }
}

} // namespace countersign
