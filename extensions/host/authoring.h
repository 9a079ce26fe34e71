#pragma once

#include "extensions/host/manifest.h"
#include "mcp/sql/statement.h"

// Puts extensions into a home's folder. Nothing here enables one, or overwrites a file.
namespace countersign {

// Each gives the path of the new file.
[[nodiscard]] Result<QString> installExtension(const QString &file, const QString &folder);

struct NewExtension {
    QString module;
    ExtensionKind kind = ExtensionKind::Python;
    QString connection; // These two for YAML.
    sql::Dialect dialect = sql::Dialect::Sqlite;
};

[[nodiscard]] Result<QString> createExtension(const NewExtension &wanted, const QString &folder);

} // namespace countersign
