#pragma once

#include "mcp/approval/approver.h"

namespace countersign {

// All that the dialog shows, as plain text. Whatever came from an agent, an extension or a database
// is set off, so that it cannot pass for our own lines.
[[nodiscard]] std::string requestText(const ApprovalRequest &request, const Preview &preview,
                                      bool showsRows);
// For the agent, of a preview that cannot be approved. It holds no rows.
[[nodiscard]] std::string whyRefused(const Preview &preview);
// With line breaks and invisible characters shown by their codes.
[[nodiscard]] std::string oneLine(std::string_view text);

} // namespace countersign
