#pragma once

#include "extensions/host/manifest.h"
#include "mcp/settings/home.h"

#include <QFileInfo>
#include <QMap>

#include <optional>

namespace countersign {

// Where the files that come with Countersign are.
[[nodiscard]] QString bundledFolder();
// The home's folder, then that of the extensions that come with Countersign.
[[nodiscard]] QStringList extensionFolders(const Home &home);

// Nothing for what is no extension.
[[nodiscard]] std::optional<ExtensionKind> extensionKindOf(const QFileInfo &file);
// By module name in lower case, as settings compare it. Of two with one name, the earlier counts.
[[nodiscard]] QMap<QString, QFileInfo> extensionFiles(const QStringList &folders);

// Of a file, or of all in a package. Empty if there is none.
[[nodiscard]] std::string codeDigestOf(const QString &path);
[[nodiscard]] std::string extensionCodeDigest(const QStringList &folders,
                                              const std::string &module);

} // namespace countersign
