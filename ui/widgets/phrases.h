#pragma once

#include "mcp/settings/settings.h"
#include "mcp/sql/statement.h"

#include <QString>

// Wording that several screens share.
namespace countersign::ui {

[[nodiscard]] QString titleOf(sql::Dialect dialect);
[[nodiscard]] QString titleOf(Environment environment);
[[nodiscard]] QString countText(long long count, const char *one, const char *many);
// In the person's time zone.
[[nodiscard]] QString localTime(Instant instant);
// With ~ for the user's home folder.
[[nodiscard]] QString shortPath(const QString &path);

} // namespace countersign::ui
