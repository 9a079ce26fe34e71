#include "mcp/protocol/message.h"

#include "mcp/base/text.h"
#include "mcp/protocol/revisions.h"

#include <QByteArray>
#include <nlohmann/json.hpp>

namespace countersign {
namespace {

tl::unexpected<RpcError> badRequest(RpcError::Code code, std::string message,
                                    std::string dataJson = {})
{
    return tl::unexpected(RpcError{code, std::move(message), 400, std::move(dataJson)});
}

const Json &metaOf(const Json &message)
{
    return member(member(message, "params"), "_meta");
}

std::string decodedHeader(const std::string &value)
{
    constexpr std::string_view prefix = "=?base64?";
    if (!value.starts_with(prefix) || !value.ends_with("?="))
        return value;
    return QByteArray::fromBase64(QByteArray::fromStdString(value).mid(prefix.size()).chopped(2))
        .toStdString();
}

RpcResult<> checkHeaders(const Json &message, const MirroredHeaders &headers)
{
    const auto mismatch = [](std::string_view header) {
        return badRequest(
            RpcError::HeaderMismatch,
            fmt::format("The {} header is missing, or differs from the body.", header));
    };
    const std::string_view method = stringMember(message, "method");
    if (headers.protocolVersion != stringMember(metaOf(message), meta::protocolVersion))
        return mismatch("MCP-Protocol-Version");
    if (headers.method != method)
        return mismatch("Mcp-Method");
    if (method != "tools/call" && method != "prompts/get" && method != "resources/read")
        return {};
    const std::string_view name =
        stringMember(member(message, "params"), method == "resources/read" ? "uri" : "name");
    if (!headers.name || decodedHeader(*headers.name) != name)
        return mismatch("Mcp-Name");
    return {};
}

} // namespace

RpcResult<Json> parseMessage(std::string_view text)
{
    Result<Json> message = parseJson(text);
    if (!message)
        return badRequest(RpcError::Unparsable, fmt::format("The message is not usable JSON: {}.",
                                                            message.error().message));
    return RpcResult<Json>(tl::in_place, std::move(*message));
}

std::string idJsonOf(const Json &message, std::string_view key)
{
    const Json &id = member(message, key);
    return id.is_string() || id.is_number_integer() ? toJsonText(id) : std::string();
}

bool isModern(const Json &message, const MirroredHeaders *headers)
{
    return !member(metaOf(message), meta::protocolVersion).is_null()
           || (headers && headers->protocolVersion
               && !contains(revision::legacy, *headers->protocolVersion));
}

RpcResult<> checkEnvelope(const Json &message)
{
    if (stringMember(message, "jsonrpc") != "2.0")
        return badRequest(RpcError::InvalidRequest,
                          R"(A message is an object with "jsonrpc": "2.0".)");
    if (!message.contains("method") && (message.contains("result") || message.contains("error")))
        return {};
    if (!member(message, "method").is_string())
        return badRequest(RpcError::InvalidRequest, "A request needs a method.");
    if (message.contains("id") && idJsonOf(message).empty())
        return badRequest(RpcError::InvalidRequest, "A request's id is a string or an integer.");
    if (const Json &params = member(message, "params"); !params.is_null() && !params.is_object())
        return badRequest(RpcError::InvalidRequest, "A request's params are an object.");
    return {};
}

RpcResult<> checkModernRequest(const Json &message, const MirroredHeaders *headers)
{
    const Json &requestMeta = metaOf(message);
    if (!member(requestMeta, meta::protocolVersion).is_string()
        || !member(requestMeta, meta::clientCapabilities).is_object()) {
        return badRequest(RpcError::InvalidParams,
                          fmt::format("params._meta needs {} and {}. With a handshake instead, "
                                      "these revisions are supported: {}.",
                                      meta::protocolVersion, meta::clientCapabilities,
                                      jsonArray(revision::legacy, jsonString)));
    }
    if (headers) {
        if (RpcResult<> mirrored = checkHeaders(message, *headers); !mirrored)
            return mirrored;
    }
    const std::string_view requested = stringMember(requestMeta, meta::protocolVersion);
    if (requested == revision::modern)
        return {};
    return badRequest(RpcError::UnsupportedVersion, "This protocol version is not supported.",
                      JsonObjectText()
                          .raw("supported", supportedVersionsJson())
                          .string("requested", requested)
                          .finish());
}

bool mayRequireInput(std::string_view method)
{
    return method == "tools/call" || method == "prompts/get" || method == "resources/read";
}

std::string_view capabilityFor(Question::Kind kind)
{
    constexpr std::string_view names[] = {"elicitation", "sampling", "roots"};
    return names[int(kind)];
}

bool declares(const Json &clientCapabilities, Question::Kind kind)
{
    const Json &declared = member(clientCapabilities, capabilityFor(kind));
    // Elicitation that names no mode means forms.
    return declared.is_object()
           && (kind != Question::Kind::Form || declared.contains("form")
               || !declared.contains("url"));
}

std::string supportedVersionsJson()
{
    return jsonArray(revision::legacy, jsonString).insert(1, jsonString(revision::modern) + ",");
}

} // namespace countersign
