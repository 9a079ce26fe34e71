#pragma once

#include "mcp/settings/home.h"

#include <QStringList>

#include <vector>

namespace countersign {

namespace grant {
inline constexpr std::string_view read = "db:read";
inline constexpr std::string_view write = "db:write";
} // namespace grant

// What a plugin's file says of itself. Read without loading its code.
struct ExtensionManifest {
    std::string module; // The file's name, as settings.json has it.
    QString path;
    std::string name;
    std::string version;
    std::string description;
    std::vector<std::string> scopes;
    std::vector<std::string> tools;
    std::string problem; // Why it cannot be loaded; else empty.

    bool operator==(const ExtensionManifest &) const = default;
};

// The home's folder, then that of the extensions that come with Countersign.
[[nodiscard]] QStringList extensionFolders(const Home &home);
// Of two with one module name, that in the earlier folder counts.
[[nodiscard]] std::vector<ExtensionManifest> discoverExtensions(const QStringList &folders);
// Empty if there is no such extension.
[[nodiscard]] std::string extensionCodeDigest(const QStringList &folders,
                                              const std::string &module);

} // namespace countersign
