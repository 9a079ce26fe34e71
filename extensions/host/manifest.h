#pragma once

#include "mcp/base/json.h"

#include <QString>

#include <array>
#include <vector>

namespace countersign {

namespace grant {
inline constexpr std::string_view read = "db:read";
inline constexpr std::string_view write = "db:write";
inline constexpr std::string_view unattendedWrite = "db:write:unattended";
inline constexpr std::string_view sourceDsn = "connection:source-dsn";
inline constexpr std::array all = {read, write, unattendedWrite, sourceDsn};
} // namespace grant

enum class ExtensionKind { Native, Python, Yaml };

// What an extension's file says of itself. Read without running any of it.
struct ExtensionManifest {
    struct ToolListing {
        std::string name;
        std::string description; // These two once it runs.
        std::string inputSchemaJson;

        bool operator==(const ToolListing &) const = default;
    };

    std::string module; // The file's name, as settings.json has it.
    ExtensionKind kind = ExtensionKind::Native;
    QString path;
    std::string digest;
    std::string name;
    std::string version;
    std::string description;
    std::vector<std::string> scopes; // Those that it wants.
    std::string configSchemaJson;
    std::vector<ToolListing> tools;
    std::vector<std::string> resources;
    std::vector<std::string> prompts;
    std::vector<std::string> ownSources; // Databases that a YAML file describes itself.
    std::vector<std::string> notes;      // What is in the file and not supported.
    std::string problem;                 // Why it cannot be loaded; else empty.

    // From a plugin's metadata, or its equivalent.
    void fill(const Json &metadata);

    bool operator==(const ExtensionManifest &) const = default;
};

} // namespace countersign
