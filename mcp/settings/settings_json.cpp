#include "mcp/settings/settings_json.h"

#include "mcp/base/text.h"
#include "mcp/database/dsn.h"
#include "mcp/settings/oauth_json.h"
#include "mcp/settings/object_reader.h"

#include <QRegularExpression>
#include <nlohmann/json.hpp>

namespace countersign {
namespace {

constexpr int formatVersion = 1;

template <typename Owner>
struct NumberKey {
    const char *key;
    int Owner::*field;
    int least;
    int most;
};

constexpr NumberKey<Settings> topNumbers[] = {
    {"port", &Settings::port, 0, 65535},
    {"approval_wait_seconds", &Settings::approvalWaitSeconds, 0, 3600},
    {"approval_timeout_seconds", &Settings::approvalTimeoutSeconds, 1, 86400},
    {"audit_retention_days", &Settings::auditRetentionDays, 1, 36500}};

constexpr NumberKey<ConnectionSettings> connectionNumbers[] = {
    {"max_rows", &ConnectionSettings::maxRows, 1, 10'000'000},
    {"max_result_bytes", &ConnectionSettings::maxResultBytes, 1024, 1 << 30},
    {"query_timeout_seconds", &ConnectionSettings::queryTimeoutSeconds, 1, 86400},
    {"max_connections", &ConnectionSettings::maxConnections, 1, 256}};

template <typename Owner, size_t count>
void readNumbers(ObjectReader &reader, Owner &owner, const NumberKey<Owner> (&keys)[count])
{
    for (const auto &number : keys)
        reader.integer(number.key, owner.*number.field, number.least, number.most);
}

template <typename Owner, size_t count>
void writeNumbers(JsonObjectText &object, const Owner &owner, const NumberKey<Owner> (&keys)[count])
{
    const Owner defaults;
    for (const auto &number : keys) {
        if (owner.*number.field != defaults.*number.field)
            object.number(number.key, owner.*number.field);
    }
}

template <typename Item>
std::string readName(ObjectReader &reader, const char *key, const Settings &settings,
                     const Item *(Settings::*find)(std::string_view) const)
{
    std::string name;
    reader.require(key);
    reader.text(key, name);
    if (const Result<> valid = checkName(name); !valid)
        reader.reject(key, "is not valid. " + valid.error().message);
    else if ((settings.*find)(name))
        reader.reject(key, fmt::format("repeats \"{}\"", name));
    return name;
}

void readVariableName(ObjectReader &reader, const char *key, std::string &target)
{
    // One of our own tokens would pass for a name.
    static const QRegularExpression variableName("^(?!cs_[0-9a-f]{32})[A-Za-z_][A-Za-z0-9_]*$");
    reader.text(key, target);
    if (!target.empty() && !variableName.match(QString::fromStdString(target)).hasMatch())
        reader.reject(key, "must be the bare name of an environment variable, not its value");
}

void readScopes(ObjectReader &reader, std::vector<std::string> &scopes)
{
    static const QRegularExpression word(R"(\A[\w:./@#*+=-]{1,128}\z)");
    reader.textList("scopes", scopes);
    for (std::string &scope : scopes) {
        if (!word.match(QString::fromStdString(scope)).hasMatch())
            reader.reject("scopes", R"(must each be one word, as in ["mcp:read", "mcp:write"])");
        // Those that extensions check are theirs to spell.
        if (startsWithIgnoringCase(scope, "mcp:") || startsWithIgnoringCase(scope, "db:"))
            scope = lowered(scope);
    }
}

ConnectionSettings readConnection(ObjectReader &reader, const Settings &settings)
{
    ConnectionSettings connection{readName(reader, "name", settings, &Settings::connection)};
    reader.text("dsn", connection.dsn);
    readVariableName(reader, "dsn_env", connection.dsnEnv);
    reader.choice("query_mode", connection.mode,
                  {QueryMode::ReadOnly, QueryMode::ReadWrite, QueryMode::Admin});
    reader.choice("environment", connection.environment,
                  {Environment::Development, Environment::Staging, Environment::Production});
    readNumbers(reader, connection, connectionNumbers);
    if (connection.dsn.empty())
        return connection;

    const Result<Dsn> dsn = parseDsn(connection.dsn);
    if (!connection.dsnEnv.empty())
        reader.reject("dsn", "and dsn_env are both given; keep one");
    else if (!dsn)
        reader.reject("dsn", "is not valid. " + dsn.error().message);
    else if (!dsn->secrets().empty())
        reader.reject("dsn", "holds a password. Add the connection in the app, which uses the "
                             "keychain, or use dsn_env");
    return connection;
}

ClientSettings readClient(ObjectReader &reader, const Settings &settings)
{
    ClientSettings client{readName(reader, "name", settings, &Settings::client)};
    reader.text("token_sha256", client.tokenSha256);
    client.tokenSha256 = lowered(client.tokenSha256);
    readVariableName(reader, "token_env", client.tokenEnv);
    readScopes(reader, client.scopes);
    if (reader.has("connections"))
        reader.textList("connections", client.connections.emplace());
    reader.instant("expires", client.expiry);

    const bool isHash =
        client.tokenSha256.size() == 64
        && client.tokenSha256.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (client.tokenSha256.empty() == client.tokenEnv.empty())
        reader.reject("token_env", "or token_sha256 must be given, and not both");
    else if (client.tokenEnv.empty() && !isHash)
        reader.reject("token_sha256", "must be the token's SHA-256 hash: 64 hex digits");
    return client;
}

ExtensionSettings readExtension(ObjectReader &reader, const Settings &settings)
{
    ExtensionSettings extension{readName(reader, "module", settings, &Settings::extension)};
    reader.objectText("config", extension.config);
    readScopes(reader, extension.scopes);
    reader.text("connection", extension.connection);
    return extension;
}

void readSettings(ObjectReader &reader, Settings &settings)
{
    int version = formatVersion;
    reader.require("version");
    reader.integer("version", version, 1, 1000);
    readNumbers(reader, settings, topNumbers);
    reader.boolean("write_confirmation", settings.writeConfirmation);
    reader.object("oauth", [&](ObjectReader &oauth) { settings.oauth = readOAuth(oauth); });
    reader.eachObject("connections", [&](ObjectReader &item) {
        settings.connections.push_back(readConnection(item, settings));
    });
    reader.eachObject("clients", [&](ObjectReader &item) {
        settings.clients.push_back(readClient(item, settings));
    });
    reader.eachObject("extensions", [&](ObjectReader &item) {
        settings.extensions.push_back(readExtension(item, settings));
    });
}

std::string connectionJson(const ConnectionSettings &connection)
{
    JsonObjectText object;
    object.string("name", connection.name)
        .stringIfAny("dsn", connection.dsn)
        .stringIfAny("dsn_env", connection.dsnEnv)
        .string("query_mode", toString(connection.mode))
        .string("environment", toString(connection.environment));
    writeNumbers(object, connection, connectionNumbers);
    return object.finish();
}

std::string clientJson(const ClientSettings &client)
{
    JsonObjectText object;
    object.string("name", client.name)
        .stringIfAny("token_sha256", client.tokenSha256)
        .stringIfAny("token_env", client.tokenEnv)
        .raw("scopes", jsonArray(client.scopes, jsonString));
    if (client.connections)
        object.raw("connections", jsonArray(*client.connections, jsonString));
    if (client.expiry)
        object.string("expires", toString(*client.expiry));
    return object.finish();
}

std::string extensionJson(const ExtensionSettings &extension)
{
    JsonObjectText object;
    object.string("module", extension.module);
    if (extension.config != "{}")
        object.raw("config", extension.config);
    return object.raw("scopes", jsonArray(extension.scopes, jsonString))
        .stringIfAny("connection", extension.connection)
        .finish();
}

} // namespace

Result<Settings> settingsFromJson(std::string_view text)
{
    const Result<Json> json = parseJson(text);
    if (!json && json.error().message.starts_with("parse error"))
        return fail(Error::Code::Invalid,
                    "{}. JSON allows no comments, no comma before a closing bracket, and no quotes "
                    "but straight double ones",
                    json.error().message);
    RETURN_IF_FAILED(json);
    // Before its keys are judged, which a newer format may have more of.
    if (const Json &version = member(*json, "version");
        version.is_number() && version > formatVersion)
        return fail(Error::Code::Invalid,
                    "version is that of a newer Countersign; upgrade to use this file");
    Settings settings;
    RETURN_IF_FAILED(ObjectReader::read(
        *json, [&settings](ObjectReader &reader) { readSettings(reader, settings); }));
    return settings;
}

std::string settingsToJson(const Settings &settings)
{
    JsonObjectText object;
    object.number("version", formatVersion);
    writeNumbers(object, settings, topNumbers);
    if (!settings.writeConfirmation)
        object.boolean("write_confirmation", false);
    object.raw("connections", jsonArray(settings.connections, connectionJson))
        .raw("clients", jsonArray(settings.clients, clientJson))
        .raw("extensions", jsonArray(settings.extensions, extensionJson));
    if (settings.oauth)
        object.raw("oauth", oauthJson(*settings.oauth));
    const std::string text = object.finish();
    // An extension's config is any text until it has been loaded; loading says what is wrong.
    const auto tree = nlohmann::ordered_json::parse(text, nullptr, false);
    return tree.is_discarded() ? text : tree.dump(2) + "\n";
}

Result<> checkName(std::string_view name)
{
    // It appears in URLs, and is how a person tells requests apart: nothing invisible.
    static const QRegularExpression allowed(R"(\A[\p{L}\p{N}_][\p{L}\p{M}\p{N} _.@+()-]{0,63}\z)");
    if (allowed.match(QString::fromUtf8(QByteArrayView(name))).hasMatch())
        return {};
    return fail(Error::Code::Invalid, "A name has 1 to 64 letters, digits, spaces or _ . - @ + ( "
                                      "), and starts with a letter or digit.");
}

} // namespace countersign
