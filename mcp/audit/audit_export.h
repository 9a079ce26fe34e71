#pragma once

#include "mcp/audit/audit_search.h"

namespace countersign {

enum class ExportFormat { JsonLines, Csv };

// Writes the matching entries to a file that only the user may read, whole or not at all. Returns
// their number.
[[nodiscard]] Result<long long> exportEntries(const AuditStore &store, const AuditFilter &filter,
                                              ExportFormat format, const QString &path,
                                              const std::stop_token &stop = {});

// In quotes, and with an apostrophe wherever a spreadsheet could see the start of a formula.
[[nodiscard]] std::string csvCell(std::string_view text);

} // namespace countersign
