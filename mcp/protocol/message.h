#pragma once

#include "mcp/access/answerer.h"
#include "mcp/protocol/json_rpc.h"

#include <optional>

namespace countersign {

template <typename T = void>
using RpcResult = tl::expected<T, RpcError>;

[[nodiscard]] RpcResult<Json> parseMessage(std::string_view text);

// Empty unless the message has an id that is a string or an integer.
[[nodiscard]] std::string idJsonOf(const Json &message, std::string_view key = "id");

// What modern requests over HTTP repeat from their body.
struct MirroredHeaders {
    std::optional<std::string> protocolVersion;
    std::optional<std::string> method;
    std::optional<std::string> name;
};

// `headers` is null on transports that have none.
[[nodiscard]] bool isModern(const Json &message, const MirroredHeaders *headers);
[[nodiscard]] RpcResult<> checkEnvelope(const Json &message);
[[nodiscard]] RpcResult<> checkModernRequest(const Json &message, const MirroredHeaders *headers);

[[nodiscard]] std::string supportedVersionsJson();

// Whether a modern request of this method may be answered with `input_required`.
[[nodiscard]] bool mayRequireInput(std::string_view method);
[[nodiscard]] std::string_view capabilityFor(Question::Kind kind);
[[nodiscard]] bool declares(const Json &clientCapabilities, Question::Kind kind);

} // namespace countersign
