#include "mcp/protocol/json_rpc.h"

#include "mcp/base/json.h"

namespace countersign {

RpcError messageTooLarge()
{
    return {RpcError::InvalidRequest,
            fmt::format("The message is larger than the limit of {} MiB.", maxMessageBytes >> 20),
            413};
}

std::string errorMessage(std::string_view idJson, const RpcError &error)
{
    JsonObjectText body;
    body.number("code", error.code).string("message", error.message);
    if (!error.dataJson.empty())
        body.raw("data", error.dataJson);
    JsonObjectText message;
    message.string("jsonrpc", "2.0");
    if (!idJson.empty())
        message.raw("id", idJson);
    return message.raw("error", body.finish()).finish();
}

std::string notificationMessage(std::string_view method, std::string_view paramsJson)
{
    JsonObjectText message;
    message.string("jsonrpc", "2.0").string("method", method);
    if (!paramsJson.empty())
        message.raw("params", paramsJson);
    return message.finish();
}

} // namespace countersign
