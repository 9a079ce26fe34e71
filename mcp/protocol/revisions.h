#pragma once

#include <array>
#include <string_view>

// MCP has two eras. Modern requests stand alone; legacy ones follow a handshake.
namespace countersign::revision {

inline constexpr std::string_view modern = "2026-07-28";
// Newest first.
inline constexpr std::array<std::string_view, 4> legacy = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                           "2024-11-05"};
inline constexpr std::string_view withBatches = "2025-03-26";

} // namespace countersign::revision

// Keys of `_meta` in the modern era.
namespace countersign::meta {

inline constexpr std::string_view protocolVersion = "io.modelcontextprotocol/protocolVersion";
inline constexpr std::string_view clientCapabilities = "io.modelcontextprotocol/clientCapabilities";
inline constexpr std::string_view logLevel = "io.modelcontextprotocol/logLevel";
inline constexpr std::string_view serverInfo = "io.modelcontextprotocol/serverInfo";
inline constexpr std::string_view subscriptionId = "io.modelcontextprotocol/subscriptionId";

} // namespace countersign::meta
