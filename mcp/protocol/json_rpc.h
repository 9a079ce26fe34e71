#pragma once

#include <string>
#include <string_view>

namespace countersign {

inline constexpr size_t maxMessageBytes = 4 << 20;
// Our own notification, from a bridge that has reconnected: its client may have missed changes.
inline constexpr std::string_view reconnectedMethod = "notifications/countersign/reconnected";

struct RpcError {
    enum Code {
        Unparsable = -32700,
        InvalidRequest = -32600,
        UnknownMethod = -32601,
        InvalidParams = -32602,
        Internal = -32603,
        LegacyUnknownResource = -32002,
        HeaderMismatch = -32020,
        MissingCapability = -32021,
        UnsupportedVersion = -32022,
        Unauthorized = 401, // Ours, outside the reserved range.
        TooManyCalls = 429,
        ShuttingDown = 503,
    };

    Code code;
    std::string message;
    int httpStatus = 200;
    std::string dataJson;
};

[[nodiscard]] RpcError messageTooLarge();

// An empty `idJson` stands for an id that could not be read.
[[nodiscard]] std::string errorMessage(std::string_view idJson, const RpcError &error);
[[nodiscard]] std::string notificationMessage(std::string_view method,
                                              std::string_view paramsJson = {});

} // namespace countersign
