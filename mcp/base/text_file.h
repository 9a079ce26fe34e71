#pragma once

#include "mcp/base/result.h"

#include <QString>

namespace countersign {

// A file that people edit: UTF-8, or what its byte order mark says; at most 4 MiB. An error is a
// clause about "it".
[[nodiscard]] Result<QString> readTextFile(const QString &path);

} // namespace countersign
