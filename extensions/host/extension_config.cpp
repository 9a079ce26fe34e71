#include "extensions/host/extension_config.h"

#include "mcp/database/engine.h"
#include "mcp/server/service.h"

#include <nlohmann/json.hpp>

namespace countersign {

Result<Json> ownConfig(const ExtensionManifest &manifest, const std::string &configJson)
{
    Json config = Json::parse(configJson);
    if (!manifest.configSchemaJson.empty()) {
        const Json schema = Json::parse(manifest.configSchemaJson);
        for (const auto &property : member(schema, "properties").items()) {
            if (property.value().contains("default"))
                config.emplace(property.key(), property.value()["default"]);
        }
        const Result<> valid = SchemaValidator::compile(schema).and_then(
            [&config](const SchemaValidator &validator) { return validator.validate(config); });
        if (!valid)
            return fail(Error::Code::Invalid, "Its config is not valid. {}", valid.error().message);
    }
    return Result<Json>(tl::in_place, std::move(config));
}

void addServerFacts(Json &config, Service &service, const Settings &settings,
                    const ExtensionSettings &extension, std::string_view transport)
{
    const CallContext asHost{
        .caller = std::make_shared<const Caller>(Caller{.scopes = {std::string(scope::read)}})};
    const Result<ConnectionFacts> only = service.database().facts(asHost, extension.connection);
    const auto smallest =
        std::ranges::min_element(settings.connections, {}, &ConnectionSettings::maxRows);
    config["dbms"] = only ? Json(engineName(only->dsn.dialect)) : Json();
    config["max_rows"] = (only                                     ? only->settings
                          : smallest != settings.connections.end() ? *smallest
                                                                   : ConnectionSettings())
                             .maxRows;
    config["transport"] = transport;
}

} // namespace countersign
